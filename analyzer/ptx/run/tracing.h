// Records, in a warp that is traced, how the values that inputs steer are computed, and the
// decisions that they make.
#pragma once

#include "analyzer/ptx/run/step.h"

namespace warplint::ptx {

/// As `compute` and `perform`.
void computeAndTrace(const Step& step);
void performAndTrace(Step& step);

/// `holding` are the lanes that the command's guard lets through.
void traceGuard(World& world, Warp& warp, const Strand& strand, const Command& command,
                LaneMask holding);
void traceSwitch(World& world, Warp& warp, const Strand& strand, const Command& command);
void traceAssertion(World& world, Warp& warp, const Strand& strand, const Command& command);

/// The term of a register in some lanes. A constant if no input steers it.
explore::TermId termOf(explore::Terms& terms, Warp& warp, Slot slot, LaneMask lanes);

} // namespace warplint::ptx
