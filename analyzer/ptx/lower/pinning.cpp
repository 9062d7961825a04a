#include "analyzer/ptx/lower/pinning.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint::ptx {
namespace {

/// The instructions that can run after `start`, or before it, without passing either end.
std::vector<bool> reachable(const Kernel& kernel, InstructionId start, InstructionId end,
                            bool forward) {
  const FlowGraph& flow = kernel.flow;
  std::vector<bool> seen(kernel.function.instructions.size() + 1);
  std::vector<InstructionId> work{start};
  const auto visit = [&](InstructionId id) {
    if (id != start && id != end && !seen[id]) {
      seen[id] = true;
      work.push_back(id);
    }
  };
  while (!work.empty()) {
    const InstructionId id = work.back();
    work.pop_back();
    const Block& block = flow.blocks()[flow.blockOf(id)];
    if (forward ? id + 1 < block.end : id > block.begin) {
      visit(forward ? id + 1 : id - 1);
      continue;
    }
    for (const BlockId next : forward ? block.successors : block.predecessors)
      visit(forward ? flow.blocks()[next].begin : flow.blocks()[next].end - 1);
  }
  return seen;
}

bool pins(Op op) {
  return op == Op::Bra || op == Op::Brx || (isEvent(op) && op != Op::Ld && op != Op::Ldmatrix);
}

} // namespace

bool isPinned(const Kernel& kernel, InstructionId load, InstructionId release) {
  const std::vector<bool> afterLoad = reachable(kernel, load, release, true);
  const std::vector<bool> beforeRelease = reachable(kernel, release, load, false);
  llvm::DenseSet<InstructionId> visited{load};
  std::vector<InstructionId> work{load};
  bool pinned = false;
  while (!work.empty() && !pinned) {
    const InstructionId id = work.back();
    work.pop_back();
    kernel.function.forResultsOf(kernel.at(id), [&](RegisterId result) {
      for (const InstructionId use : kernel.facts.usesOf(result)) {
        pinned |= use == release;
        if (!afterLoad[use] || !beforeRelease[use] || !visited.insert(use).second)
          continue;
        pinned |= pins(kernel.at(use).op);
        work.push_back(use);
      }
    });
  }
  return pinned;
}

} // namespace warplint::ptx
