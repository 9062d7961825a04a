// What Triton's operations do.
//
// An agent is a partition, and its operations cover whole views. At the `final` stage a partition
// is one warp of the sync machine: program order then stands for the barriers that Triton will add.
// At the `explicit` stage it is three (see crew.h), and only the barriers in the text order them.
#pragma once

#include "analyzer/mlir/interpreter/context.h"
#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/triton/crew.h"

#include <llvm/Support/VersionTuple.h>

namespace warplint::ir {

class TritonSemantics final : public Semantics {
public:
  TritonSemantics(const Module& module, mlir::Operation* kernel, IrStage stage,
                  const Options& options);

  Behaviour behaviourOf(mlir::Operation* op) override;
  Behaviour behaviourOf(mlir::Value argument) override;
  Agents agents() const override;
  sync::Config machineShape() const override;
  void startRun(const Run& run) override;
  void review(std::vector<sync::Hazard>& hazards) const override;
  void describe(exec::KernelAnalysis& analysis) const override;

private:
  // semantics.cpp
  Behaviour unknownBehaviour(mlir::Operation* op);

  // scalars.cpp
  Behaviour scalarBehaviour(mlir::Operation* op);
  std::optional<Behaviour> pointerBehaviour(mlir::Operation* op, mlir::Type pointee);

  // review.cpp
  bool isAddedLater(const sync::Hazard& hazard) const;
  bool keepsToOwnElements(const sync::Hazard& hazard) const;

  // buffers.cpp
  std::optional<Scalar> allocate(mlir::Value buffer, mlir::Operation* op);
  Behaviour allocation(mlir::Operation* op);
  Behaviour viewBehaviour(mlir::Operation* op);

  // accesses.cpp
  /// Has `who` access the view in `buffer`. `Next` unless the run must end.
  Flow access(Context& context, Crew::Who who, const Scalar& buffer, sync::Traits traits,
              sync::CompletionId completion = sync::noCompletion);
  Behaviour plainAccess(mlir::Operation* op, const Roles& roles);
  Flow storeRegisters(Context& context, const Scalar& buffer, sync::Traits traits);
  Behaviour asyncCopy(const Roles& roles);
  Behaviour tensorLoad(const Roles& roles);
  Behaviour tensorStore(const Roles& roles);
  Behaviour dot(mlir::Operation* op, const Roles& roles);
  Behaviour tensorCoreOperation(mlir::Operation* op, const Roles& roles);
  Behaviour scratchBehaviour(mlir::Operation* op);

  // synchronisation.cpp
  Behaviour synchronisation(mlir::Operation* op, const Roles& roles);
  Behaviour groupOperation(mlir::Operation* op);
  Behaviour mbarrierOperation(mlir::Operation* op, const Roles& roles);
  Behaviour tensorMapOperation(mlir::Operation* op);
  /// Calls `use` with the mbarrier's address, once it has been initialised.
  Flow withMbarrier(Context& context, mlir::Value barrier, Context::MbarrierRole role,
                    llvm::function_ref<Flow(sync::Address)> use);
  /// Has the mbarriers of `roles` signalled once all that the tensor core was given has finished.
  Flow commitTensorCore(Context& context, const Roles& roles);
  void useTensorMap(Context& context, mlir::Value descriptor, sync::CompletionId completion);

  const bool isExplicit_;
  const bool isStrict_;
  const Launch launch_;
  /// Of the Triton that wrote the input; empty if it is not known.
  const llvm::VersionTuple release_;
  /// Such as 90; 0 if it is not known.
  const unsigned capability_;
  unsigned workers_ = 0;
  /// The input says where buffers lie.
  bool hasOffsets_ = false;
  bool hasMbarriers_ = false;
  std::vector<Crew> crews_;
  /// The counters that scalar atomics add to, by address.
  std::map<std::int64_t, std::int64_t> counters_;
};

/// Marks an address as that of a tensor map in global memory.
constexpr std::int64_t globalMapBit = std::int64_t{1} << 62;

} // namespace warplint::ir
