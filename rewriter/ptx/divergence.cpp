#include "rewriter/ptx/divergence.h"

#include "rewriter/ptx/merges.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {

Divergence::Divergence(const Body& body, Dim3 threads) : body_(body), uniformity_(body, threads) {
  for (const BlockId id : body.flow.order()) {
    const Block& block = body.block(id);
    const auto leavesLoop = [&](BlockId next) { return !body.flow.isInLoop(next, block.loop); };
    if (block.loop != noIndex && llvm::any_of(block.successors, leavesLoop) && splitsThreads(id))
      raggedExits_.push_back(id);
  }
}

Guards Divergence::guardsOf(BlockId block) const {
  Guards guards;
  std::vector<BlockId> below{block};
  for (BlockId above = body_.block(block).dominator; above != noIndex;
       above = body_.block(above).dominator) {
    const Block& branch = body_.block(above);
    const auto goesOn = [&](BlockId next) { return !onlyExits(body_, next); };
    const bool hasRejoined = llvm::is_contained(below, branch.postDominator);
    if (splitsThreads(above) && !hasRejoined && llvm::count_if(branch.successors, goesOn) > 1)
      guards.push_back(below.back());
    below.push_back(above);
  }
  for (const BlockId exit : raggedExits_)
    if (body_.flow.isInLoop(block, body_.block(exit).loop))
      guards.push_back(exit);
  llvm::sort(guards);
  return guards;
}

} // namespace warplint::rewriter::ptx
