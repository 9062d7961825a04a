#include "analyzer/mlir/global/grid_dependency.h"

#include "analyzer/mlir/interpreter/semantics.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::ir {
namespace {

using sync::Pattern;

/// Before Triton 3.9 it is inline assembly.
bool isGridWait(const Module& module, mlir::Operation* op) {
  return op->getName().getStringRef() == "tt.grid_dependency_wait" ||
         assemblyOf(module, op).contains("griddepcontrol.wait");
}

bool isLoop(mlir::Operation* op) {
  return kindOf(op) == OpKind::For || kindOf(op) == OpKind::While;
}

/// Whether one thread can run `second` after `first`. Both are in one function.
bool mayPrecede(mlir::Operation* first, mlir::Operation* second) {
  mlir::Operation* later = nullptr;
  while (!(later = first->getParentRegion()->findAncestorOpInRegion(*second)))
    first = first->getParentOp();
  for (mlir::Operation* scope = first == later ? first : first->getParentOp(); scope;
       scope = scope->getParentOp())
    if (isLoop(scope))
      return true;
  return (first->getBlock() == later->getBlock() && first->isBeforeInBlock(later)) ||
         first->getBlock()->isReachable(later->getBlock());
}

/// Which operations a wait may precede: in their own partition, or in one that has signalled it.
class Waits {
public:
  Waits(const Module& module, const DataFlow& flow) : flow_(flow) {
    for (mlir::Operation* op : flow.operations())
      if (isGridWait(module, op))
        add(op);
    for (std::size_t known = 0; std::exchange(known, waits_.size()) < waits_.size();)
      for (mlir::Operation* op : flow.operations())
        if (flow.kindOf(op) == OpKind::WaitBarrier && isBesideAWait(op))
          add(op);
  }

  bool empty() const { return waits_.empty(); }
  mlir::Operation* first() const { return waits_.front(); }

  bool precede(mlir::Operation* op) const {
    return anyInSameFunction(
        op, [](mlir::Operation* wait, mlir::Operation* other) { return mayPrecede(wait, other); });
  }
  bool follow(mlir::Operation* op) const {
    return anyInSameFunction(
        op, [](mlir::Operation* wait, mlir::Operation* other) { return mayPrecede(other, wait); });
  }

private:
  static mlir::Operation* functionOf(mlir::Operation* op) {
    while (kindOf(op) != OpKind::Function)
      op = op->getParentOp();
    return op;
  }

  /// `op`, and each call that leads to it.
  llvm::SetVector<mlir::Operation*> withCallers(mlir::Operation* op) const {
    llvm::SetVector<mlir::Operation*> found;
    found.insert(op);
    for (std::size_t index = 0; index < found.size(); ++index)
      found.insert_range(flow_.callsOf(functionOf(found[index])));
    return found;
  }

  void add(mlir::Operation* wait) { waits_.insert_range(withCallers(wait)); }

  bool anyInSameFunction(mlir::Operation* op,
                         bool (*holds)(mlir::Operation*, mlir::Operation*)) const {
    for (mlir::Operation* other : withCallers(op))
      for (mlir::Operation* wait : waits_)
        if (functionOf(wait) == functionOf(other) && holds(wait, other))
          return true;
    return false;
  }

  /// Another partition of its `ttg.warp_specialize` has a wait.
  bool isBesideAWait(mlir::Operation* op) const {
    for (mlir::Region* region = op->getParentRegion(); region; region = region->getParentRegion()) {
      mlir::Operation* scope = region->getParentOp();
      const auto isBeside = [&](mlir::Operation* wait) {
        return scope->isProperAncestor(wait) && !region->isAncestor(wait->getParentRegion());
      };
      if (scope->getName().getStringRef().starts_with("ttg.warp_specialize") &&
          llvm::any_of(waits_, isBeside))
        return true;
    }
    return false;
  }

  const DataFlow& flow_;
  llvm::SetVector<mlir::Operation*> waits_;
};

} // namespace

void checkGridDependency(const Module& module, const DataFlow& flow, bool isDependent,
                         exec::KernelAnalysis& analysis) {
  const Waits waits(module, flow);
  if (waits.empty() && !isDependent)
    return;
  std::vector<GlobalAccess> early;
  llvm::DenseMap<mlir::Value, GlobalAccess> firstLate;
  for (const GlobalAccess& access : globalAccessesOf(flow)) {
    if (!waits.precede(access.op))
      early.push_back(access);
    else if (access.buffer)
      firstLate.try_emplace(access.buffer, access);
  }

  // One hazard stands for all the early accesses to a buffer, and its timeline lists them.
  llvm::MapVector<std::pair<mlir::Value, unsigned>, sync::Hazard> hazards;
  const auto partyOf = [&](const GlobalAccess& access) {
    return partyAt(module, flow, access.op, access.action, analysis);
  };
  const auto report = [&](const GlobalAccess& access, mlir::Value buffer,
                          Pattern pattern) -> sync::Hazard& {
    const sync::Hazard first{sync::Fault::GridDependency, pattern, partyOf(access)};
    sync::Hazard& hazard =
        hazards.insert({{buffer, static_cast<unsigned>(pattern)}, first}).first->second;
    hazard.timeline.push_back(first.at);
    return hazard;
  };
  llvm::DenseSet<mlir::Value> prefetched;
  for (const GlobalAccess& access : early) {
    const auto late = firstLate.find(access.buffer);
    if (waits.empty())
      report(access, nullptr, Pattern::NoGridWait);
    else if (access.action != sync::Action::Read)
      report(access, access.buffer,
             waits.follow(access.op) ? Pattern::StoreBeforeGridWait : Pattern::PathWithoutGridWait);
    else if (late != firstLate.end())
      report(access, access.buffer, Pattern::LoadBeforeGridWait).other = partyOf(late->second);
    else if (prefetched.insert(access.buffer).second)
      analysis.assumptions.push_back(
          {"early-load",
           "the kernel ahead does not write what this reads before griddepcontrol.wait",
           module.siteOf(access.op).range});
  }
  for (sync::Hazard& hazard : llvm::make_second_range(hazards))
    analysis.hazards.push_back({std::move(hazard)});
  if (!waits.empty())
    analysis.assumptions.push_back(
        {"grid-dependency",
         "where one path to an access passes griddepcontrol.wait, the others need no wait",
         module.siteOf(waits.first()).range});
}

} // namespace warplint::ir
