// Finds the loops of a flow graph, reducible or not, and the order that keeps each in one piece.
#pragma once

#include "analyzer/ptx/flow.h"

namespace warplint::ptx {

/// Loops nested deeper than this are merged into their parent.
constexpr unsigned maxLoopDepth = 12;

/// Sets each block's `loop` and `position`, fills `loops`, and returns the order.
std::vector<BlockId> orderBlocks(std::vector<Block>& blocks, std::vector<Loop>& loops);

} // namespace warplint::ptx
