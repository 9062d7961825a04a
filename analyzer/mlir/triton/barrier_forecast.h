// The two places where Triton's barrier pass leaves the warps of one partition unordered:
//  - between `tmem_load` and a later MMA into the same columns, until Triton 3.8;
//  - between `warp_group_dot_wait` and a store over that dot's operand, if a barrier stands between
//    the dot and the wait, since the pass takes the dot's read for finished there.
// A barrier that the pass adds for another reason mends either. So this follows the pass: it keeps
// the buffers touched since the last barrier, and foresees one where an access conflicts with them.
#pragma once

#include "analyzer/mlir/interpreter/data_flow.h"

namespace warplint::ir {

/// Pairs of a `tmem_load` or `warp_group_dot_wait`, and a write that it can reach with no barrier.
using UnguardedPairs = llvm::DenseSet<std::pair<sync::SiteId, sync::SiteId>>;

UnguardedPairs forecastUnguardedPairs(const Module& module, const DataFlow& flow,
                                      bool guardsTensorMemory);

} // namespace warplint::ir
