// Whether a load has surely ended by some later instruction, because its value has been used.
#pragma once

#include "analyzer/ptx/lower/kernel.h"

namespace warplint::ptx {

/// A load is pinned if, on a path from it to `release`, its value reaches a store, a wgmma or a
/// branch. Arithmetic alone does not pin: ptxas may sink it below the release.
bool isPinned(const Kernel& kernel, InstructionId load, InstructionId release);

} // namespace warplint::ptx
