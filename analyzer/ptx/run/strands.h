// Which lanes of a warp run next, and which warp is earlier in the program.
#pragma once

#include "analyzer/ptx/run/world.h"

namespace warplint::ptx {

/// Orders places in a run: for each enclosing loop its entry and trip, then the command.
using Position = std::array<std::uint32_t, 2 * sync::Trips::maxDepth + 1>;

Position positionOf(const World& world, const Strand& strand);

/// Joins the strands that are at the same command, and returns the earliest that may run. Lanes
/// that are ahead of others blocked on memory are held back, so that the warp comes together again
/// as it does on the hardware. Null if none may run.
Strand* pickStrand(const World& world, Warp& warp);

/// Unblocks the strands whose wait is over. Returns whether there was one.
bool wakeStrands(const World& world, Warp& warp);

} // namespace warplint::ptx
