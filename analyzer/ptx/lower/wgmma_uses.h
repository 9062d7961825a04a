// Finds the uses of the registers that wgmma works on. Most lie outside the slice, but the register
// rules need them all.
#pragma once

#include "analyzer/ptx/lower/code.h"

namespace warplint::ptx {

class WgmmaUses {
public:
  explicit WgmmaUses(const Kernel& kernel);

  bool empty() const { return watched_.empty(); }
  void addTouchesOf(InstructionId id, std::vector<Touch>& touches) const;
  /// Those of all the code between a block and its post-dominator.
  void addTouchesAfter(BlockId branch, std::vector<Touch>& touches) const;

private:
  bool isCopy(InstructionId id) const;
  bool movesZero(InstructionId id, unsigned depth = 0) const;

  const Kernel& kernel_;
  std::vector<bool> watched_;
};

} // namespace warplint::ptx
