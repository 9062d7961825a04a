// What Triton's operations do.
//
// An agent is a partition of one CTA, and its operations cover whole views. At the `final` stage a
// partition is one warp of the sync machine: program order then stands for the barriers that Triton
// will add. At the `explicit` stage it is three (see crew.h), and only the barriers in the text
// order them.
#pragma once

#include "analyzer/mlir/interpreter/context.h"
#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/triton/cluster.h"
#include "analyzer/mlir/triton/cluster_barrier.h"
#include "analyzer/mlir/triton/crew.h"
#include "analyzer/mlir/triton/unguarded_reads.h"

#include <llvm/Support/VersionTuple.h>

namespace warplint::ir {

class TritonSemantics final : public Semantics {
public:
  TritonSemantics(const Module& module, mlir::Operation* kernel, IrStage stage,
                  const Options& options);

  Behaviour behaviourOf(mlir::Operation* op) override;
  Behaviour behaviourOf(mlir::Value argument) override;
  Behaviour epilogue() override;
  Agents agents() const override;
  sync::Config machineShape() const override;
  void startRun(const Run& run) override;
  void review(std::vector<sync::Hazard>& hazards) const override;
  void describe(exec::KernelAnalysis& analysis) const override;
  /// What the text alone shows of global memory. It comes after `describe`.
  void checkGlobalMemory(exec::KernelAnalysis& analysis) const;

private:
  // semantics.cpp
  Behaviour unknownBehaviour(mlir::Operation* op);

  // scalars.cpp
  Behaviour scalarBehaviour(mlir::Operation* op);
  std::optional<Behaviour> cancellationQuery(mlir::Operation* op);
  std::optional<Behaviour> pointerBehaviour(mlir::Operation* op, mlir::Type pointee);

  // review.cpp
  bool isAddedLater(const sync::Hazard& hazard) const;
  bool keepsToOwnElements(const sync::Hazard& hazard) const;

  // buffers.cpp
  std::optional<Scalar> allocate(mlir::Value buffer, mlir::Operation* op);
  Behaviour allocation(mlir::Operation* op);
  Behaviour viewBehaviour(mlir::Operation* op);

  // accesses.cpp
  /// Which CTAs a load or store of registers touches.
  struct Reach {
    RankBits bits;
    /// Unset where each CTA keeps to its own share.
    std::optional<Distribution> registers;
    /// The dimension that a gather or a scatter indexes.
    std::optional<std::size_t> axis;
    /// It may touch other CTAs, and the layout that would tell is not known.
    bool isUnknown = false;
  };
  Reach reachOf(mlir::Operation* op, const Roles& roles) const;
  llvm::SmallVector<Scalar, 2> partsReached(Context& context, const Scalar& buffer,
                                            const Reach& reach);
  /// Has `who` access `part`, which lies in one CTA. `Next` unless the run must end.
  Flow access(Context& context, Crew::Who who, const Scalar& part, sync::Traits traits,
              sync::CompletionId completion = sync::noCompletion);
  /// What the running CTA holds of `buffer`.
  Scalar ownShare(Context& context, mlir::Value buffer) {
    return shareOf(views, context[buffer], context.cta());
  }
  Behaviour plainAccess(mlir::Operation* op, const Roles& roles);
  Flow moveRegisters(Context& context, const Scalar& buffer, const Reach& reach,
                     sync::Traits traits);
  Behaviour asyncCopy(const Roles& roles);
  /// Has `part` written by an operation of its own, which signals `barrier` in CTA `signalled`.
  Flow copyInto(Context& context, const Scalar& part, const Roles& roles, unsigned signalled,
                std::int64_t elementBits, sync::Unit unit);
  Behaviour asyncStore(mlir::Operation* op, const Roles& roles);
  Behaviour tensorLoad(mlir::Operation* op, const Roles& roles);
  Behaviour tensorStore(const Roles& roles);
  Behaviour dot(mlir::Operation* op, const Roles& roles);
  Behaviour tensorCoreOperation(mlir::Operation* op, const Roles& roles);
  Behaviour scratchBehaviour(mlir::Operation* op);

  // synchronisation.cpp
  Behaviour synchronisation(mlir::Operation* op, const Roles& roles);
  Behaviour groupOperation(mlir::Operation* op);
  Behaviour mbarrierOperation(mlir::Operation* op, const Roles& roles);
  Behaviour tensorMapOperation(mlir::Operation* op);
  Behaviour clusterOperation(mlir::Operation* op);
  /// `behaviour`, behind a cluster barrier that Triton adds.
  Behaviour afterClusterBarrier(Behaviour behaviour);
  /// Calls `use` with the address of the mbarrier in each of `holders`, once all are initialised.
  Flow withMbarriers(Context& context, mlir::Value barrier, Ctas holders,
                     Context::MbarrierRole role, llvm::function_ref<Flow(sync::Address)> use);
  /// Waits until an operation can signal the mbarrier in each of `holders`.
  Flow awaitMbarriers(Context& context, mlir::Value barrier, Ctas holders);
  /// Has the mbarriers of `roles` signalled once all that the tensor core was given has finished.
  Flow commitTensorCore(Context& context, const Roles& roles, const Route& route);
  void useTensorMap(Context& context, mlir::Value descriptor, sync::CompletionId completion);

  const bool isExplicit_;
  const bool isStrict_;
  const Launch launch_;
  /// Of the Triton that wrote the input; empty if it is not known.
  const llvm::VersionTuple release_;
  /// Such as 90; 0 if it is not known.
  const unsigned capability_;
  const Cluster cluster_;
  UnguardedPairs unguardedPairs_;
  unsigned workers_ = 0;
  /// The input says where buffers lie.
  bool hasOffsets_ = false;
  bool hasMbarriers_ = false;
  /// The text says where loads and stores of tensor memory finish.
  bool hasTmemWaits_ = false;

  // The state of a run.
  std::vector<Crew> crews_;
  std::vector<UnguardedReads> unguardedReads_;
  ClusterBarrier clusterBarrier_;
  /// The counters that scalar atomics add to, by address. One CTA adds for its whole cluster, so
  /// each keeps the same count.
  std::map<std::pair<unsigned, std::int64_t>, std::int64_t> counters_;
  /// How often each CTA has asked to cancel a launch, and the request that each answer is to.
  std::vector<std::int64_t> cancelRequests_;
  std::map<std::int64_t, std::int64_t> cancelAnswers_;
};

/// Marks an address as that of a tensor map in global memory.
constexpr std::int64_t globalMapBit = std::int64_t{1} << 62;

} // namespace warplint::ir
