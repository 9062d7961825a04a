// Which blocks only some threads of a CTA reach. It is an estimate, and only ranks the places for a
// barrier: the second analysis runs real threads.
#pragma once

#include "rewriter/ptx/body.h"

namespace warplint::rewriter::ptx {

/// Arms of branches on which threads may disagree, each named by a block. Sorted.
using Guards = std::vector<BlockId>;

class Divergence {
public:
  explicit Divergence(const Body& body);

  /// The arms and loops that hold `block`. Threads that leave the kernel at once hold up no
  /// barrier, so an early return does not count.
  Guards guardsOf(BlockId block) const;

private:
  bool givesVaryingResult(const Instruction& instruction) const;
  bool splitsThreads(BlockId block) const;
  bool onlyExits(BlockId block) const;

  const Body& body_;
  /// For each register, whether its value may differ between threads.
  std::vector<bool> varying_;
  /// The branches that leave a loop, and split threads.
  std::vector<BlockId> raggedExits_;
};

} // namespace warplint::rewriter::ptx
