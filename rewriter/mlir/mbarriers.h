// mbarriers, which mostly come as a ring of slots in one allocation.
#pragma once

#include "rewriter/mlir/editor.h"

namespace warplint::mlirfix {

/// An operation's use of one mbarrier.
struct BarrierUse {
  mlir::Operation* op = nullptr;
  /// The operand: a Triton view, an nvgpu group, or an NVVM pointer.
  mlir::Value barrier;
  /// The allocation that it is a part of.
  mlir::Value ring;
  /// Null where the operand is the whole ring, or comes through a loop.
  mlir::Value slot;
  /// What must be true for the operation to signal; null if it always does.
  mlir::Value predicate;
};

llvm::SmallVector<BarrierUse, 1> barrierUsesOf(const ir::Module& module, mlir::Operation* op);

/// Whether `op` arrives on the mbarriers that it uses, or completes bytes on them.
bool isSignal(mlir::Operation* op);

/// The uses of the same ring as `use` by the kernel's operations that pass `test`, in text order.
std::vector<BarrierUse> usesOfRing(const ir::Module& module, const BarrierUse& use,
                                   bool (*test)(mlir::Operation*));

/// The uses by which the end of `op` is made known: its own, and those of the arrivals after it.
llvm::SmallVector<BarrierUse, 1> completionOf(const ir::Module& module, mlir::Operation* op);

/// Follows a Triton buffer back through views, loops, branches and captures.
mlir::Value allocationOf(mlir::Value buffer);

/// The index that made a Triton view from its ring; null for any other value.
mlir::Value slotOf(mlir::Value view);

std::int64_t slotCountOf(const BarrierUse& use);

/// What one iteration of a loop hands to `value`, an iteration argument or a result; else null.
mlir::Value yieldedTo(mlir::Value value);

/// Spells waits on the ring of one signal, at the editor's place.
class WaitWriter {
public:
  WaitWriter(Editor& editor, const BarrierUse& signal) : editor_(editor), signal_(signal) {}

  mlir::Type slotType() const;
  mlir::Type parityType() const;

  /// How a wait names the signal's own barrier. Nothing if it cannot be reached from here.
  std::optional<std::string> sameBarrier();
  /// The same for a slot of the ring. In a partition, it adds the capture that this may need.
  std::optional<std::string> barrierAt(const std::string& slot);

  void wait(const std::string& barrier, const std::string& parity, mlir::Value predicate);

private:
  enum class Dialect { Triton, Nvgpu, Nvvm };
  Dialect dialect() const;
  std::optional<std::string> ringName();
  std::optional<std::string> captureRing();
  std::string withLiveOperands(const std::string& barrierType) const;

  Editor& editor_;
  const BarrierUse& signal_;
};

} // namespace warplint::mlirfix
