#include "analyzer/mlir/triton/semantics.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/model/release.h"

namespace warplint::ir {
namespace {

/// A CTA has 16 barriers, and Triton needs one for each partition.
constexpr unsigned mostWorkers = 15;
constexpr llvm::VersionTuple firstToGuardTensorMemory(3, 8);

/// Such as 90; 0 if neither the module nor the options say.
unsigned capabilityOf(mlir::Operation* kernel, const Options& options) {
  const auto stated =
      mlir::dyn_cast_if_present<mlir::StringAttr>(moduleAttribute(kernel, "ttg.target"));
  llvm::StringRef target = stated ? stated.getValue() : llvm::StringRef(options.target);
  unsigned number = 0;
  const bool isNvidia = target.consume_front(stated ? "cuda:" : "sm_");
  return isNvidia && !target.consumeInteger(10, number) ? number : 0;
}

bool holdsBuffer(mlir::Type type) {
  const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(type);
  return opaque && opaque.getTypeData().contains("memdesc");
}

/// Whether `roles` has the buffers that an operation of this kind acts on.
bool isComplete(OpKind kind, const Roles& roles) {
  const bool reads = !roles.sources.empty();
  const bool writes = static_cast<bool>(roles.destination);
  if (kind >= OpKind::AsyncCopyArrive && kind != OpKind::TmaStoreWait &&
      kind != OpKind::WarpGroupDotWait && kind <= OpKind::WaitBarrier)
    return !roles.barriers.empty();
  switch (kind) {
  case OpKind::LocalLoad:
  case OpKind::LocalGather:
  case OpKind::TmemLoad:
  case OpKind::TmaStore: return reads;
  case OpKind::AsyncSharedStore:
  case OpKind::TmaLoad:
  case OpKind::TryCancel: return writes && !roles.barriers.empty();
  case OpKind::Dot:
  case OpKind::WarpGroupDot: return true;
  default: return writes || kind < OpKind::LocalLoad || kind > OpKind::TryCancel;
  }
}

} // namespace

TritonSemantics::TritonSemantics(const Module& module, mlir::Operation* kernel, IrStage stage,
                                 const Options& options)
    : Semantics(module, kernel), isExplicit_(stage == IrStage::Explicit), isStrict_(options.strict),
      launch_(exec::launchFor(symbolOf(kernel), options)), release_(releaseOf(module, options)),
      capability_(capabilityOf(kernel, options)), cluster_(module, flow, release_) {
  if (!isExplicit_)
    unguardedPairs_ = forecastUnguardedPairs(module, flow, release_ >= firstToGuardTensorMemory);
  for (mlir::Operation* op : flow.operations()) {
    if (flow.kindOf(op) == OpKind::WarpSpecialize)
      workers_ = std::max<std::size_t>(workers_, partitionsOf(op).size());
    hasMbarriers_ |= flow.kindOf(op) == OpKind::InitBarrier;
    hasTmemWaits_ |= isExplicit_ && flow.kindOf(op) == OpKind::TmemWait;
    hasOffsets_ |= op->hasAttr("allocation.offset");
  }
  workers_ = std::min(workers_, mostWorkers);
}

Behaviour TritonSemantics::behaviourOf(mlir::Operation* op) {
  const OpKind kind = flow.kindOf(op);
  if (kind == OpKind::Unknown || mayBypassTheCompiler(module, op))
    return unknownBehaviour(op);
  if (kind < OpKind::ConvertLayout)
    return scalarBehaviour(op);
  if (kind < OpKind::LocalAlloc)
    return scratchBehaviour(op);
  const Roles roles = rolesOf(module, op);
  if (!isComplete(kind, roles))
    return notModelled(op, exec::GapCode::UnknownOperation, "has operands that are not understood");
  switch (kind) {
  case OpKind::LocalAlloc:
  case OpKind::TmemAlloc: return allocation(op);
  case OpKind::LocalDealloc: return {};
  case OpKind::AsyncCopy: return asyncCopy(roles);
  case OpKind::AsyncSharedStore: return asyncStore(op, roles);
  case OpKind::TryCancel:
  case OpKind::TmaLoad: return tensorLoad(op, roles);
  case OpKind::TmaStore: return tensorStore(roles);
  case OpKind::Dot:
  case OpKind::WarpGroupDot: return dot(op, roles);
  case OpKind::Mma:
  case OpKind::TmemCopy: return tensorCoreOperation(op, roles);
  case OpKind::AsyncCommit:
  case OpKind::AsyncWait:
  case OpKind::TmaStoreWait:
  case OpKind::WarpGroupDotWait: return groupOperation(op);
  default: break;
  }
  if (kind < OpKind::LocalLoad)
    return viewBehaviour(op);
  if (kind < OpKind::Barrier)
    return plainAccess(op, roles);
  if (kind >= OpKind::GlobalScratch)
    return tensorMapOperation(op);
  return roles.barriers.empty() || kind == OpKind::MmaCommit ? synchronisation(op, roles)
                                                             : mbarrierOperation(op, roles);
}

Behaviour TritonSemantics::unknownBehaviour(mlir::Operation* op) {
  if (op->getNumSuccessors() > 0)
    return unknownBranch();
  bool touchesBuffer = mayBypassTheCompiler(module, op);
  op->walk([&](mlir::Operation* inner) {
    const OpKind kind = kindOf(inner);
    touchesBuffer |= llvm::any_of(inner->getOperandTypes(), holdsBuffer) ||
                     (kind >= OpKind::LocalAlloc && kind != OpKind::Dot && inner != op) ||
                     (kind == OpKind::Call && inner != op) || inner->getNumSuccessors() > 0;
  });
  return touchesBuffer ? notModelled(op) : scalarBehaviour(op);
}

Behaviour TritonSemantics::epilogue() {
  if (cluster_.statedSize() != cluster_.size())
    return event({}, [](Context& context) {
      return context.giveUp(exec::GapCode::Limit,
                            "'ttg.num-ctas' must be 1, 2, 4, 8 or 16; one CTA was run");
    });
  return !isExplicit_ && cluster_.addsBarrierAtExit() ? afterClusterBarrier({}) : Behaviour();
}

Agents TritonSemantics::agents() const {
  return {cluster_.size(), 1 + workers_, isExplicit_ ? Crew::explicitSize : 1};
}

sync::Config TritonSemantics::machineShape() const {
  return {.ctas = cluster_.size(),
          .threadsPerCta = agents().perCta * agents().warpsPerAgent * sync::warpSize,
          .warpgroups = false};
}

void TritonSemantics::startRun(const Run&) {
  crews_.assign(agents().count(), Crew(agents().warpsPerAgent));
  unguardedReads_.assign(agents().count(), UnguardedReads(unguardedPairs_));
  clusterBarrier_ = ClusterBarrier(agents());
  cancelRequests_.assign(cluster_.size(), 0);
  cancelAnswers_.clear();
  counters_.clear();
}

void TritonSemantics::describe(exec::KernelAnalysis& analysis) const {
  analysis.cluster = {cluster_.size()};
  analysis.threads = {warpsAt(kernel) * sync::warpSize};
  analysis.launch = std::to_string(warpsAt(kernel)) + " warps";
  analysis.warpNames = {workers_ > 0 ? "the default partition" : "all warps"};
  for (unsigned worker = 0; worker < workers_; ++worker)
    analysis.warpNames.push_back("partition " + std::to_string(worker));
  if (workers_ > 0)
    analysis.launch +=
        " and " + std::to_string(workers_) + " worker partition" + (workers_ > 1 ? "s" : "");
  if (cluster_.size() > 1)
    analysis.launch += ", in each of " + std::to_string(cluster_.size()) + " CTAs";
}

} // namespace warplint::ir
