// The registers whose value depends on which way a thread has left a block.
#pragma once

#include "rewriter/ptx/body.h"

#include <llvm/ADT/BitVector.h>

#include <map>
#include <set>
#include <vector>

namespace warplint::rewriter::ptx {

/// Whether a thread that comes to this block leaves the kernel and does nothing else.
bool onlyExits(const Body& body, BlockId id);

class Merges {
public:
  explicit Merges(const Body& body);

  std::vector<RegisterId> after(BlockId branch);

private:
  /// The blocks between `branch` and its post-dominator, in control order.
  std::vector<BlockId> regionOf(BlockId branch) const;
  /// The blocks to which two ways of `branch` lead that have not met before.
  std::set<BlockId> joinsOf(BlockId branch, const std::vector<BlockId>& region) const;
  /// The outermost loop that threads may leave in different trips because of `branch`.
  LoopId loopLeftAt(BlockId branch) const;
  const llvm::BitVector& blocksNeeding(RegisterId id);

  const Body& body_;
  /// For each register, the instructions that read it.
  std::vector<llvm::SmallVector<InstructionId, 2>> uses_;
  /// For each register asked about, the blocks at whose start it is live.
  std::map<RegisterId, llvm::BitVector> live_;
};

} // namespace warplint::rewriter::ptx
