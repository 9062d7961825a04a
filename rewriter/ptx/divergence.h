// Which blocks only some threads of a CTA reach. It ranks the places for a barrier, and
// `convergence.h` judges the one that is chosen.
#pragma once

#include "rewriter/ptx/uniformity.h"

namespace warplint::rewriter::ptx {

/// Arms of branches on which threads may disagree, each named by a block. Sorted.
using Guards = std::vector<BlockId>;

class Divergence {
public:
  Divergence(const Body& body, Dim3 threads);

  /// The arms and loops that hold `block`. Threads that leave the kernel at once hold up no
  /// barrier, so an early return does not count.
  Guards guardsOf(BlockId block) const;

private:
  bool splitsThreads(BlockId id) const { return uniformity_.ofBranch(id).grain < ctaGrain; }

  const Body& body_;
  Uniformity uniformity_;
  /// The branches that leave a loop, and split threads.
  std::vector<BlockId> raggedExits_;
};

} // namespace warplint::rewriter::ptx
