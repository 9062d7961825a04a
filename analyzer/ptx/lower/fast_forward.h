// What may be left out in the middle of a very long loop, where accesses are not judged.
#pragma once

#include "analyzer/ptx/lower/code.h"

namespace warplint::ptx {

/// For each command: the first at or after it that must run all the same. Those are the branches,
/// the synchronisation, whatever one trip hands to the next, and what computes their operands.
std::vector<Pc> findFastForwardPath(const Kernel& kernel, const Code& code);

} // namespace warplint::ptx
