// Arrival, thread and byte counts that do not fit. Such a fix is unsafe: the count may be right,
// and an arrival or a copy missing.
#pragma once

#include "rewriter/conflict.h"
#include "rewriter/ptx/body.h"

namespace warplint::rewriter::ptx {

std::vector<Fix> proposeCounts(const Code& code, const Conflict& conflict);

} // namespace warplint::rewriter::ptx
