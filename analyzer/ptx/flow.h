// The control flow of one function: blocks, loops, dominators and post-dominators.
#pragma once

#include "analyzer/ptx/module.h"

#include <llvm/ADT/SmallVector.h>

namespace warplint::ptx {

using BlockId = std::uint32_t;
using LoopId = std::uint32_t;

struct Block {
  /// Instructions [begin, end).
  InstructionId begin = 0;
  InstructionId end = 0;
  /// A branch's targets in order, then the block that it falls into. An edge into code that can
  /// only trap is left out: a failed assertion is no run to check.
  llvm::SmallVector<BlockId, 2> successors;
  llvm::SmallVector<BlockId, 2> predecessors;
  /// The innermost loop that holds it.
  LoopId loop = noIndex;
  /// Immediate; `noIndex` for the entry, the exit, and a block that cannot be reached.
  BlockId dominator = noIndex;
  BlockId postDominator = noIndex;
  /// Its place in `FlowGraph::order`; `noIndex` if it cannot be reached.
  std::uint32_t position = noIndex;
};

struct Loop {
  BlockId header = 0;
  LoopId parent = noIndex;
  /// 0 for an outermost loop.
  unsigned depth = 0;
};

class FlowGraph {
public:
  explicit FlowGraph(const Function& function);

  const std::vector<Block>& blocks() const { return blocks_; }
  const std::vector<Loop>& loops() const { return loops_; }
  /// An empty block, to which every `ret` and `exit` leads. The entry is block 0.
  BlockId exit() const { return blocks_.size() - 1; }
  /// The reachable blocks in control order: each loop in one piece with its header first, and
  /// every edge but a loop's back edge going forward.
  const std::vector<BlockId>& order() const { return order_; }

  /// The place just past the last instruction belongs to the exit.
  BlockId blockOf(InstructionId instruction) const { return blockOf_[instruction]; }
  bool dominates(BlockId first, BlockId second) const;
  bool postDominates(BlockId later, BlockId earlier) const;
  bool isInLoop(BlockId block, LoopId loop) const;

private:
  void findBlocks(const Function& function);
  void findEdges(const Function& function);
  void dropTrapEdges(const Function& function);
  void findDominators();
  void findPostDominators();

  std::vector<Block> blocks_;
  std::vector<Loop> loops_;
  std::vector<BlockId> order_;
  std::vector<BlockId> blockOf_;
};

} // namespace warplint::ptx
