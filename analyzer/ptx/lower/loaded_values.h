// Finds the instructions through which a value that is loaded from shared or tensor memory can
// pass. Most lie outside the slice, and run only to follow a value that nothing had written.
#pragma once

#include "analyzer/ptx/lower/kernel.h"
#include "analyzer/ptx/module.h"

#include <vector>

namespace warplint::ptx {

/// The loads, all that use or overwrite what comes of them, and the branches on it that decide
/// whether anything is stored or signalled.
std::vector<InstructionId> findFlowOfLoadedValues(const Kernel& kernel);

} // namespace warplint::ptx
