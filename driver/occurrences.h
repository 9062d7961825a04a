// What a finding keeps of the occurrences that were merged into it.
#pragma once

#include "driver/causes.h"

#include <vector>

namespace warplint::driver {

/// See `Finding::occurrences`.
std::vector<Finding> occurrencesOf(const Cause& cause, const SourceText& source);

} // namespace warplint::driver
