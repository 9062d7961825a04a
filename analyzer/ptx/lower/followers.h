// Which instructions may come after others: in the same thread, or in a thread that it has
// signalled since.
#pragma once

#include "analyzer/ptx/lower/kernel.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warplint::ptx {

/// For each instruction: whether it is a leader, or may follow one. It errs towards yes, since any
/// signal is taken to reach any wait.
std::vector<bool> findFollowers(const Kernel& kernel,
                                llvm::function_ref<bool(InstructionId)> isLeader);

} // namespace warplint::ptx
