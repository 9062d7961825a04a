// What the operations of the upstream GPU dialects do. An agent is a real warp, with real thread
// ids.
#pragma once

#include "analyzer/exec/copy_sizes.h"
#include "analyzer/exec/value_memory.h"
#include "analyzer/mlir/interpreter/context.h"
#include "analyzer/mlir/upstream/launch.h"

namespace warplint::ir {

/// Where each lane's access starts.
using LanePlace = std::function<Scalar(Context&, unsigned lane)>;

/// An operand that names an mbarrier: a pointer, or a group and an index into it.
struct MbarrierOperand {
  mlir::Value base;
  mlir::Value index;
};

/// An access in which each lane touches bytes of its own.
struct LaneAccess {
  sync::Traits traits;
  std::uint32_t size = 0;
  /// What a store writes, if that is known.
  mlir::Value stored;
  /// Only these lanes give addresses.
  sync::LaneMask lanes = sync::allLanes;
  /// Through a generic pointer: an address in no buffer is a global one.
  bool mayBeGlobal = false;
};

/// The operands of a bulk or tensor copy. Its size is that of its memref, `size`, or hidden in
/// `map`.
struct BulkForm {
  /// Those in shared memory.
  mlir::Value source;
  mlir::Value target;
  MbarrierOperand barrier;
  mlir::Value size;
  mlir::Value map;
  mlir::Value multicast;
  mlir::Value predicate;
};

class UpstreamSemantics final : public Semantics {
public:
  UpstreamSemantics(const Module& module, mlir::Operation* kernel, const Options& options);

  Behaviour behaviourOf(mlir::Operation* op) override;
  Behaviour behaviourOf(mlir::Value argument) override;
  Agents agents() const override;
  sync::Config machineShape() const override;
  void startRun(const Run& run) override;
  void endRun(const Run& run) override;
  void review(std::vector<sync::Hazard>& hazards) const override;
  void describe(exec::KernelAnalysis& analysis) const override;

private:
  /// Each part of the table answers for its own operations, and gives nothing for any other.
  using Answer = std::optional<Behaviour>;

  // semantics.cpp
  bool mayBeShared(mlir::Value value) const { return shared_.contains(value); }
  Behaviour unknownBehaviour(mlir::Operation* op);

  // threads.cpp: ids, and exchanges between lanes.
  Answer identity(mlir::Operation* op) const;
  Behaviour identity(llvm::StringRef quantity, unsigned axis) const;
  static Answer exchange(mlir::Operation* op);

  // addresses.cpp: buffers, views and pointers.
  /// Gives the start of the buffer that `identity` stands for, which is allocated when first met.
  Behaviour buffer(const void* identity, std::string name, View view);
  Answer allocation(mlir::Operation* op);
  static Answer memrefView(mlir::Operation* op);
  static Answer pointer(mlir::Operation* op);

  // accesses.cpp: loads, stores and atomics.
  Flow accessLanes(Context& context, const LanePlace& placeOf, LaneAccess access);
  /// The warp, or its one issuing lane, touches the whole view at `place`.
  Flow accessView(Context& context, const sync::Actor& actor, const Scalar& place,
                  const sync::Traits& traits, sync::CompletionId completion);
  Scalar valueAt(Context& context, const Scalar& place, mlir::Type type) const;
  Answer plainAccess(mlir::Operation* op);
  Answer vectorAccess(mlir::Operation* op);
  Answer matrixAccess(mlir::Operation* op);

  // copies.cpp: cp.async, bulk copies and wgmma.
  Answer asyncCopy(mlir::Operation* op);
  Flow accessBulk(Context& context, const BulkForm& form, const sync::Actor& actor, Scalar place,
                  sync::Action action, sync::CompletionId completion);
  Flow loadBulk(Context& context, const BulkForm& form, const sync::Actor& actor,
                sync::Address barrier);
  Answer bulkCopy(mlir::Operation* op);
  Answer warpgroupOperation(mlir::Operation* op);

  // synchronisation.cpp
  static Answer barrier(mlir::Operation* op);
  static Answer fence(mlir::Operation* op);
  static Answer groupOperation(mlir::Operation* op);
  static Answer mbarrier(mlir::Operation* op);

  const Launch launch_;
  const LaunchShape shape_;
  /// The values that may point into shared memory.
  llvm::DenseSet<mlir::Value> shared_;
  /// By symbol or defining operation; the null key is dynamic shared memory.
  std::map<const void*, unsigned> allocations_;
  exec::ValueMemory contents_;
  exec::CopySizes copySizes_;
  bool hasCopySizes_ = false;
};

// operands.cpp: what the parts of the table share.

/// Operand group number `index` of an operation with `operandSegmentSizes`.
mlir::ValueRange segment(mlir::Operation* op, unsigned index);
/// The one operand of such a group, or operand number `index`; null if there is none.
mlir::Value optionalSegment(mlir::Operation* op, unsigned index);
mlir::Value optionalOperand(mlir::Operation* op, unsigned index);
llvm::SmallVector<mlir::Value> valuesOf(mlir::Value first, mlir::ValueRange rest);

std::string textOf(mlir::Type type);
bool isSharedType(mlir::Type type);
/// The bytes of a scalar, vector or LLVM aggregate.
std::int64_t bytesOf(mlir::Type type);
std::int64_t fieldOffset(mlir::Type structure, unsigned field);

/// A memref of static shape, as the whole of its buffer.
View viewOf(mlir::MemRefType type);

/// An element of a memref; with no indices, what a pointer points to.
LanePlace elementPlace(mlir::Value base, mlir::ValueRange indices = {});
/// Stands for a value that is computed from `hash`, which comes from data.
Scalar dataValue(Context& context, mlir::Type type, std::uint64_t hash, Origins origins = {});

/// Calls `act` once for each mbarrier that some lanes name, when all of those exist. `act` gets
/// those lanes.
Flow forEachMbarrier(Context& context, const MbarrierOperand& operand, Context::MbarrierRole role,
                     llvm::function_ref<Flow(const sync::Actor&, sync::Address)> act);

} // namespace warplint::ir
