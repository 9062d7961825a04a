// Remarks on a run that are no findings. They go to standard error, and change no exit status.
#pragma once

#include "warplint/options.h"

#include <set>

namespace warplint::tools {

/// Writes "warplint: note: TEXT".
void printNote(const std::string& text);

/// Tells of each `--param` in `flags` whose name is not among the `pinnable` ones.
void noteUnusedPins(const Launch& flags, const std::set<std::string>& pinnable);

} // namespace warplint::tools
