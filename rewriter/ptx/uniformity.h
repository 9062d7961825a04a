// Which threads provably hold the same value in a register, whatever the kernel's inputs are.
//
// 1. Each register starts as the same in all threads.
// 2. An instruction gives its result what its sources have in common. Shifts, masks and comparisons
//    of the thread's index give a value that whole warps share.
// 3. Where the two ways of a branch meet again, a register that either has written is no more
//    uniform than the branch. Nor is one that leaves a loop whose exit the branch decides.
// 4. Repeat until nothing changes.
#pragma once

#include "rewriter/ptx/body.h"

#include <llvm/ADT/DenseMap.h>

namespace warplint::rewriter::ptx {

/// A grain of g stands for aligned groups of 2^g threads, in the order that forms warps.
using Grain = unsigned;
constexpr Grain warpGrain = 5;
constexpr Grain ctaGrain = 10;
constexpr Grain clusterGrain = 11;

struct Agreement {
  /// The threads of each such group hold one value.
  Grain grain = clusterGrain;
  /// Shifted right by k bits, the value has a grain of `grain + k`, up to this.
  Grain coarsest = clusterGrain;
  /// How many of its low bits are known to be 0.
  unsigned zeros = clusterGrain;
  /// It may differ between two launches of one shape, so no run shows all that it can be.
  bool followsInput = false;

  bool operator==(const Agreement&) const = default;
};

class Uniformity {
public:
  Uniformity(const Body& body, Dim3 threads);

  /// On whether an instruction runs, and where it jumps if it is a branch.
  const Agreement& ofCondition(InstructionId id) const { return conditions_[id]; }
  /// On the way out of a block.
  Agreement ofBranch(BlockId id) const;

private:
  bool visit(BlockId block);
  const Agreement& of(RegisterId id) const;
  Agreement ofOperand(const Operand& operand) const;
  Agreement ofSpecial(std::string_view name) const;
  Agreement ofSources(InstructionId id) const;
  Agreement ofComputation(InstructionId id) const;
  Agreement ofResult(InstructionId id) const;
  bool lower(RegisterId id, const Agreement& agreement);

  const Body& body_;
  Dim3 threads_;
  /// What holds of a register anywhere.
  std::vector<Agreement> registers_;
  /// What holds of those that the block being visited has written so far.
  llvm::DenseMap<RegisterId, Agreement> written_;
  std::vector<Agreement> conditions_;
};

} // namespace warplint::rewriter::ptx
