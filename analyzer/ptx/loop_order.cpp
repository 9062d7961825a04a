// A loop is a strongly connected component, and its header the block by which a search first enters
// it. Without the edges into its header, the components that remain are its inner loops.
#include "analyzer/ptx/loop_order.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Component = llvm::SmallVector<BlockId, 1>;

class LoopFinder {
public:
  LoopFinder(std::vector<Block>& blocks, std::vector<Loop>& loops)
      : blocks_(blocks), loops_(loops), number_(blocks.size()), lowest_(blocks.size()) {}

  std::vector<BlockId> run() {
    place(0, noIndex);
    return std::move(order_);
  }

private:
  static constexpr std::uint32_t unvisited = 0;
  static constexpr std::uint32_t finished = noIndex;

  /// Orders the blocks of `loop`, or of the whole function.
  void place(BlockId start, LoopId loop) {
    const std::vector<Component> components = findComponents(start, loop);
    const unsigned depth = loop == noIndex ? 0 : loops_[loop].depth + 1;
    for (const Component& component : llvm::reverse(components)) {
      const BlockId first = component.front();
      const bool cyclic =
          component.size() > 1 ||
          (llvm::is_contained(blocks_[first].successors, first) && follows(first, loop));
      if (!cyclic || depth == maxLoopDepth) {
        for (const BlockId block : component) {
          blocks_[block].position = order_.size();
          order_.push_back(block);
        }
        continue;
      }
      loops_.push_back({first, loop, depth});
      for (const BlockId block : component) {
        blocks_[block].loop = loops_.size() - 1;
        number_[block] = unvisited;
      }
      place(first, loops_.size() - 1);
    }
  }

  bool follows(BlockId target, LoopId loop) const {
    return blocks_[target].loop == loop && (loop == noIndex || target != loops_[loop].header);
  }

  /// Tarjan's algorithm, without recursion. The components come last first.
  std::vector<Component> findComponents(BlockId start, LoopId loop) {
    struct Frame {
      BlockId block;
      unsigned next;
      std::size_t stackSize;
    };
    std::vector<Component> components;
    std::vector<Frame> frames;
    std::vector<BlockId> stack;
    const auto enter = [&](BlockId block) {
      number_[block] = lowest_[block] = ++visits_;
      frames.push_back({block, 0, stack.size()});
      stack.push_back(block);
    };
    enter(start);
    while (!frames.empty()) {
      const Frame frame = frames.back();
      const auto& successors = blocks_[frame.block].successors;
      if (frame.next < successors.size()) {
        const BlockId target = successors[frame.next];
        if (follows(target, loop) && number_[target] == unvisited) {
          enter(target);
          continue;
        }
        if (follows(target, loop) && number_[target] != finished)
          lowest_[frame.block] = std::min(lowest_[frame.block], lowest_[target]);
        ++frames.back().next;
        continue;
      }
      frames.pop_back();
      if (lowest_[frame.block] != number_[frame.block])
        continue;
      components.emplace_back(stack.begin() + frame.stackSize, stack.end());
      stack.resize(frame.stackSize);
      for (const BlockId block : components.back())
        number_[block] = finished;
    }
    return components;
  }

  std::vector<Block>& blocks_;
  std::vector<Loop>& loops_;
  std::vector<std::uint32_t> number_;
  std::vector<std::uint32_t> lowest_;
  std::uint32_t visits_ = 0;
  std::vector<BlockId> order_;
};

} // namespace

std::vector<BlockId> orderBlocks(std::vector<Block>& blocks, std::vector<Loop>& loops) {
  return LoopFinder(blocks, loops).run();
}

} // namespace warplint::ptx
