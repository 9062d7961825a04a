// The names by which a kernel's arguments can be pinned.
#pragma once

#include "warplint/options.h"
#include "warplint/source.h"

#include <set>

namespace warplint::driver {

/// Each `PinnedParam::name` that stands for an argument of a selected kernel. This reads `source`
/// and runs nothing. None for a text that cannot be read.
std::set<std::string> pinnableNames(const SourceText& source, const Options& options);

} // namespace warplint::driver
