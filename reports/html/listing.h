// Code on the page: the lines round a finding, and a fix as a patch.
#pragma once

#include "reports/files.h"
#include "reports/html/markup.h"
#include "warplint/report.h"

namespace warplint::reports::html {

/// The user's source beside the input, each with the finding's places marked and explained.
Markup listings(const Finding& finding, Files& files);

Markup patch(const Fix& fix, Files& files);

} // namespace warplint::reports::html
