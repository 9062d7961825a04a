#include "analyzer/ptx/flow.h"

#include "analyzer/ptx/loop_order.h"
#include "core/dominators.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Edges = std::vector<llvm::SmallVector<BlockId, 2>>;

bool endsBlock(Op op) {
  return op == Op::Bra || op == Op::Brx || op == Op::Ret || op == Op::Exit || op == Op::Trap;
}

std::vector<bool> reachedFrom(const Edges& edges, BlockId root) {
  std::vector<bool> reached(edges.size());
  reached[root] = true;
  for (llvm::SmallVector<BlockId> pending{root}; !pending.empty();)
    for (const BlockId target : edges[pending.pop_back_val()])
      if (!reached[target]) {
        reached[target] = true;
        pending.push_back(target);
      }
  return reached;
}

Edges edgesOf(const std::vector<Block>& blocks, llvm::SmallVector<BlockId, 2> Block::* direction) {
  Edges edges;
  edges.reserve(blocks.size());
  for (const Block& block : blocks)
    edges.push_back(block.*direction);
  return edges;
}

} // namespace

FlowGraph::FlowGraph(const Function& function) {
  findBlocks(function);
  findEdges(function);
  dropTrapEdges(function);
  order_ = orderBlocks(blocks_, loops_);
  for (Block& block : blocks_)
    block.predecessors.clear();
  for (const BlockId block : order_)
    for (const BlockId target : blocks_[block].successors)
      blocks_[target].predecessors.push_back(block);
  findDominators();
  findPostDominators();
}

void FlowGraph::findBlocks(const Function& function) {
  const std::size_t count = function.instructions.size();
  std::vector<bool> starts(count + 1);
  starts[0] = starts[count] = true;
  for (InstructionId id = 0; id < count; ++id) {
    const Instruction& instruction = function.instructions[id];
    if (endsBlock(instruction.op))
      starts[id + 1] = true;
    for (const Operand& target : function.targetsOf(instruction))
      starts[target.id] = true;
  }
  blockOf_.resize(count + 1);
  for (InstructionId id = 0; id <= count; ++id) {
    if (starts[id])
      blocks_.push_back({.begin = id});
    blocks_.back().end = std::min<InstructionId>(id + 1, count);
    blockOf_[id] = blocks_.size() - 1;
  }
}

void FlowGraph::findEdges(const Function& function) {
  for (BlockId id = 0; id < exit(); ++id) {
    Block& block = blocks_[id];
    const Instruction& last = function.instructions[block.end - 1];
    for (const Operand& target : function.targetsOf(last))
      block.successors.push_back(blockOf(target.id));
    if (last.op == Op::Ret || last.op == Op::Exit)
      block.successors.push_back(exit());
    if (!endsBlock(last.op) || last.guard != noIndex)
      block.successors.push_back(id + 1);
    for (const BlockId target : block.successors)
      blocks_[target].predecessors.push_back(id);
  }
}

void FlowGraph::dropTrapEdges(const Function& function) {
  // Code that synchronises on its way to a trap is still checked, as far as it goes.
  const auto isQuiet = [&](const Block& block) {
    return std::none_of(&function.instructions[block.begin], &function.instructions[block.end - 1],
                        [](const Instruction& instruction) { return isSyncEvent(instruction.op); });
  };
  std::vector<BlockId> doomed;
  for (BlockId id = 0; id < exit(); ++id)
    if (blocks_[id].successors.empty())
      doomed.push_back(id);
  while (!doomed.empty()) {
    const BlockId id = doomed.back();
    doomed.pop_back();
    if (!isQuiet(blocks_[id]))
      continue;
    for (const BlockId source : blocks_[id].predecessors) {
      auto& successors = blocks_[source].successors;
      const bool isTable = function.instructions[blocks_[source].end - 1].op == Op::Brx;
      if (isTable || successors.empty())
        continue;
      llvm::erase(successors, id);
      if (successors.empty())
        doomed.push_back(source);
    }
  }
  for (BlockId id = 0; id < exit(); ++id)
    if (blocks_[id].successors.empty())
      blocks_[id].successors.push_back(exit());
}

void FlowGraph::findDominators() {
  const auto dominators = immediateDominators(edgesOf(blocks_, &Block::successors), 0);
  for (BlockId id = 0; id < blocks_.size(); ++id)
    blocks_[id].dominator = dominators[id].value_or(noIndex);
}

void FlowGraph::findPostDominators() {
  Edges backward = edgesOf(blocks_, &Block::predecessors);
  // A loop that never ends gets an edge to the exit from its header.
  const std::vector<bool> reachesExit = reachedFrom(backward, exit());
  for (const Loop& loop : loops_)
    if (!reachesExit[loop.header] && loop.parent == noIndex)
      backward[exit()].push_back(loop.header);
  const auto dominators = immediateDominators(backward, exit());
  for (BlockId id = 0; id < blocks_.size(); ++id)
    blocks_[id].postDominator = dominators[id].value_or(noIndex);
}

bool FlowGraph::dominates(BlockId first, BlockId second) const {
  while (second != noIndex && second != first)
    second = blocks_[second].dominator;
  return second == first;
}

bool FlowGraph::postDominates(BlockId later, BlockId earlier) const {
  while (earlier != noIndex && earlier != later)
    earlier = blocks_[earlier].postDominator;
  return earlier == later;
}

bool FlowGraph::isInLoop(BlockId block, LoopId loop) const {
  LoopId inner = blocks_[block].loop;
  while (inner != noIndex && inner != loop)
    inner = loops_[inner].parent;
  return inner == loop;
}

} // namespace warplint::ptx
