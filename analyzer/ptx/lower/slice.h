// The part of a kernel that must run: what synchronises or touches shared memory, what computes its
// operands, and the branches that control it. Most of a kernel is arithmetic on data, and is not.
#pragma once

#include "analyzer/ptx/lower/kernel.h"

namespace warplint::ptx {

enum class Purpose : std::uint8_t {
  /// A trial of the search, which only needs to know where the warps go.
  Explore,
  Check,
  /// A run of several blocks that checks global memory, and no other.
  Global,
};

/// Which values stored to shared memory are computed. Each level costs more, and a run asks for the
/// next when it needs it.
enum class Tracking : std::uint8_t {
  /// Those that come from no memory.
  Constants,
  /// Those that come from no floating point.
  Integers,
  /// All, to tell whether two stores are equal.
  Everything,
};

/// What an instruction of the slice does when it runs.
enum Duty : std::uint8_t {
  Computes = 1 << 0, ///< Its result is needed, or it is a branch that is followed.
  Acts = 1 << 1,     ///< It is an event of the sync machine.
  Stores = 1 << 2,   ///< The value that it stores is tracked.
  Clobbers = 1 << 3, ///< It overwrites tracked memory with data.
  Counts = 1 << 4,   ///< It is only noted as reached.
  Asserts = 1 << 5,  ///< It is a branch, and one of its ways can only trap.
  Follows = 1 << 6,  ///< A loaded value that was never written may pass through it.
  Observes = 1 << 7, ///< It is shown to `RunPlan::observer`.
};

/// A load whose value one `selp` may throw away. nvcc loads both objects behind a selected pointer.
struct Speculation {
  InstructionId load = 0;
  /// The lanes whose predicate equals this keep the value.
  bool keptWhen = true;
};

class Slice {
public:
  Slice(const Kernel& kernel, Purpose purpose, Tracking tracking, bool followsLoadedValues = false);

  /// A set of `Duty`s.
  std::uint8_t dutiesOf(InstructionId id) const { return duties_[id]; }
  bool needs(RegisterId id) const { return needed_[id]; }
  /// Whether a higher level of tracking would know more of shared memory.
  bool leavesIntegersUntracked() const { return leavesIntegers_; }
  /// The loads that act at this `selp`, and not in their own place.
  std::span<const Speculation> speculationsAt(InstructionId selp) const;
  bool isSpeculative(InstructionId load) const { return speculative_[load]; }

private:
  void findControllers();
  void close();
  void addAssertions();
  void addRoot(InstructionId id);
  void addGlobalRoots();
  void addDuty(InstructionId id, Duty duty);
  void addOperandsOfEvent(InstructionId id);
  void need(const Operand& operand);
  void need(RegisterId id);
  void needBase(const Operand& address);
  void addDefinition(InstructionId id);
  void trackStoresTo(Space space);
  /// In whichever space they are stored.
  void trackSharedPointers();
  void findSpeculation(InstructionId load);

  const Kernel& kernel_;
  Purpose purpose_;
  Tracking tracking_;
  std::vector<std::uint8_t> duties_;
  std::vector<bool> needed_;
  std::vector<RegisterId> work_;
  /// For each block: the blocks whose branches decide whether it runs.
  std::vector<llvm::SmallVector<BlockId, 2>> controllers_;
  std::vector<BlockId> blockWork_;
  std::vector<bool> blockNeeded_;
  bool tracksShared_ = false;
  bool tracksLocal_ = false;
  bool tracksPointers_ = false;
  bool leavesIntegers_ = false;
  std::map<InstructionId, llvm::SmallVector<Speculation, 2>> speculations_;
  std::vector<bool> speculative_;
};

} // namespace warplint::ptx
