// Drops the hazards that Triton's own lowering mends, and marks those that rest on a guess.
#include "analyzer/mlir/global/grid_dependency.h"
#include "analyzer/mlir/global/round_trips.h"
#include "analyzer/mlir/triton/scratch.h"
#include "analyzer/mlir/triton/semantics.h"

namespace warplint::ir {
namespace {

constexpr unsigned firstWithProxies = 90;
/// On the way to PTX, Triton itself fences a tensor load that overwrites what its own partition has
/// touched; and later, any asynchronous read of what its partition has written.
constexpr llvm::VersionTuple firstToFenceLoads(3, 5);
constexpr llvm::VersionTuple firstToFenceReads(3, 7, 1);

/// The registers that a plain access loads or stores.
mlir::Type registersOf(const Module& module, mlir::Operation* op) {
  const OpKind kind = kindOf(op);
  if (kind == OpKind::LocalLoad)
    return op->getNumResults() > 0 ? op->getResult(0).getType() : nullptr;
  if (kind == OpKind::AsyncCopy)
    return op->getOperand(0).getType();
  const mlir::Value stored = rolesOf(module, op).stored;
  return stored ? stored.getType() : nullptr;
}

} // namespace

bool TritonSemantics::isAddedLater(const sync::Hazard& hazard) const {
  if (hazard.pattern == sync::Pattern::AccessBeforeStart)
    return cluster_.addsBarrierAtEntry();
  if (isExplicit_ || hazard.fault != sync::Fault::ProxyFence ||
      hazard.other->warp != hazard.at.warp)
    return false;
  if (hazard.at.action != sync::Action::Write)
    return release_ >= firstToFenceReads;
  return release_.empty() ? !isStrict_ : release_ >= firstToFenceLoads;
}

/// Whether each thread may touch, in the second access, only what it touched in the first.
bool TritonSemantics::keepsToOwnElements(const sync::Hazard& hazard) const {
  if (!hazard.other || hazard.pattern != sync::Pattern::Unordered ||
      hazard.at.warp != hazard.other->warp || hazard.at.cta != hazard.other->cta)
    return false;
  mlir::Operation* first = flow.operations()[hazard.other->site];
  mlir::Operation* second = flow.operations()[hazard.at.site];
  const auto bufferOf = [&](mlir::Operation* op) {
    const Roles roles = rolesOf(module, op);
    return roles.destination ? roles.destination : roles.sources.front();
  };
  const mlir::Type from = registersOf(module, first);
  const mlir::Type to = registersOf(module, second);
  return from && to && haveSameOwners(from, to) &&
         bufferOf(first).getType() == bufferOf(second).getType();
}

void TritonSemantics::checkGlobalMemory(exec::KernelAnalysis& analysis) const {
  constexpr unsigned firstWithDependentLaunch = 90;
  const bool canWait = capability_ == 0 || capability_ >= firstWithDependentLaunch;
  checkGridDependency(module, flow, launch_.dependent && canWait, analysis);
  checkRoundTrips(module, flow, analysis);
  const auto atomic = llvm::find_if(
      flow.operations(), [&](mlir::Operation* op) { return flow.kindOf(op) == OpKind::Atomic; });
  if (atomic != flow.operations().end())
    analysis.assumptions.push_back(
        {"global-unchecked", "order between blocks is not checked in Triton IR; its PTX shows it",
         module.siteOf(*atomic).range});
}

void TritonSemantics::review(std::vector<sync::Hazard>& hazards) const {
  const auto nameByPartition = [size = agents().warpsPerAgent](sync::Party& party) {
    party.warp /= size;
  };
  for (sync::Hazard& hazard : hazards) {
    nameByPartition(hazard.at);
    if (hazard.other)
      nameByPartition(*hazard.other);
    llvm::for_each(hazard.timeline, nameByPartition);
    for (sync::StuckWait& wait : hazard.waits)
      nameByPartition(wait.waiter);
    // Two CTAs store one element in one operation only if both hold it.
    if (hazard.pattern == sync::Pattern::MaybeSameValueStores && hazard.at.cta != hazard.other->cta)
      hazard.pattern = sync::Pattern::SameValueStores;
    if (isExplicit_ && keepsToOwnElements(hazard))
      hazard.guesses.emplace_back(
          "that threads share elements, though both operations have one layout");
  }
  llvm::erase_if(hazards, [&](const sync::Hazard& hazard) {
    const bool hasNoProxies = capability_ != 0 && capability_ < firstWithProxies;
    // Triton IR has no way to spell a tcgen05 fence.
    return isAddedLater(hazard) || (hasNoProxies && hazard.fault == sync::Fault::ProxyFence) ||
           hazard.pattern == sync::Pattern::NoTcgen05Fence ||
           (!isStrict_ && hazard.level() == sync::Level::Strict);
  });
}

} // namespace warplint::ir
