// Judges code that the search found no arguments for.
//
// Much of it is dead for reasons of arithmetic, as a prefetch in the remainder of an unrolled loop
// is. A run in which its condition is made to hold settles it either way: if that run is clean, the
// code is right whether or not it can be reached. If not, nothing is learnt, and it stays
// unchecked.
#pragma once

#include "analyzer/ptx/check/coverage.h"
#include "analyzer/ptx/check/evidence.h"

namespace warplint::ptx {

/// Adds the clean forced runs to `coverage`, and returns how many there were. `broadest` are the
/// cheapest arguments that reach as much as any.
unsigned forceUnreachedCode(Session& session, const Code& code, const std::vector<CheckedRun>& runs,
                            const exec::Assignment& broadest, Coverage& coverage);

} // namespace warplint::ptx
