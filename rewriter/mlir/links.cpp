#include "rewriter/mlir/links.h"

#include "analyzer/mlir/model/types.h"
#include "rewriter/mlir/vocabulary.h"
#include "rewriter/ranking.h"

#include <mlir/IR/BuiltinTypes.h>

namespace warplint::mlirfix {
namespace {

constexpr std::size_t linksTried = 3;

/// Two fixed slots of one ring are two barriers.
bool mayMeet(const BarrierUse& first, const BarrierUse& second) {
  const auto a = constantOf(first.slot);
  const auto b = constantOf(second.slot);
  return !a || !b || a == b;
}

bool isAwaited(const ir::Module& module, const BarrierUse& signal) {
  return llvm::any_of(usesOfRing(module, signal, isMbarrierWait),
                      [&](const BarrierUse& wait) { return mayMeet(wait, signal); });
}

/// A view of the ring that the waiter's role makes and never uses; null if there is none.
mlir::Operation* orphanOf(const Link& link) {
  for (mlir::Operation* op : runBefore(link.waiter))
    if (op->getNumResults() == 1 && op->use_empty() && slotOf(op->getResult(0)) &&
        allocationOf(op->getResult(0)) == link.signal.ring)
      return op;
  return nullptr;
}

bool lacksWait(const ir::Module& module, const Link& link) {
  return !isAwaited(module, link.signal) || orphanOf(link);
}

/// Of two roles, either may be the one that failed to wait.
std::vector<Link> linksBetweenParties(const OpConflict& conflict) {
  const ir::Module& module = conflict.module;
  std::vector<Link> links;
  const auto add = [&](mlir::Operation* waiter, sync::Action action, mlir::Operation* awaited,
                       sync::Action awaitedAction) {
    const bool releases = action != sync::Action::Read && awaitedAction == sync::Action::Read;
    llvm::SmallPtrSet<mlir::Value, 4> rings;
    for (const BarrierUse& signal : completionOf(module, awaited))
      if (rings.insert(signal.ring).second)
        links.push_back({waiter, awaited, signal, releases});
  };
  const sync::Action later = conflict.hazard.at.action;
  const sync::Action earlier = conflict.hazard.other->action;
  add(conflict.at, later, conflict.other, earlier);
  if (inSeparateArms(conflict.at, conflict.other))
    add(conflict.other, earlier, conflict.at, later);
  rewriter::sortByKey(links, [&](const Link& link) { return !lacksWait(module, link); });
  links.resize(std::min(links.size(), linksTried));
  // A wait may belong in a branch, or in the trip before.
  for (Link& link : links)
    if (mlir::Operation* view = orphanOf(link); view && !isVisible(view->getResult(0), link.waiter))
      link.waiter = after(view);
  return links;
}

bool touchesSharedMemory(mlir::Operation* op) {
  const auto isShared = [](mlir::Type type) {
    const auto memref = llvm::dyn_cast<mlir::BaseMemRefType>(type);
    return ir::isMemDesc(type) || (memref && memref.getMemorySpace());
  };
  return !hasNoEffect(op) && llvm::any_of(op->getOperandTypes(), isShared);
}

std::vector<BarrierUse> signalsAfter(const ir::Module& module, mlir::Operation* op) {
  std::vector<BarrierUse> signals;
  for (; op; op = op->getNextNode())
    op->walk([&](mlir::Operation* inner) {
      if (isSignal(inner))
        llvm::append_range(signals, barrierUsesOf(module, inner));
    });
  return signals;
}

/// A role that never waits runs ahead, and ends phases faster than `stuck` can see them. It should
/// have waited, before its first access of each trip, for a signal of `stuck`'s role.
std::vector<Link> linksAgainstOverrun(const ir::Module& module, mlir::Operation* stuck) {
  const auto waits = barrierUsesOf(module, stuck);
  if (waits.empty())
    return {};
  const std::vector<BarrierUse> arrivals = usesOfRing(module, waits.front(), isSignal);
  const auto runner = llvm::find_if(arrivals, [&](const BarrierUse& arrival) {
    return mayMeet(arrival, waits.front()) && enclosingLoop(arrival.op) &&
           !enclosingLoop(arrival.op)->isAncestor(stuck);
  });
  if (runner == arrivals.end())
    return {};
  mlir::Operation* access = &enclosingLoop(runner->op)->getRegions().back().front().front();
  while (access->getNextNode() && !holds(access, touchesSharedMemory))
    access = access->getNextNode();

  std::vector<Link> links;
  for (const BarrierUse& signal : signalsAfter(module, stuck))
    if (links.empty() && !isAwaited(module, signal))
      links.push_back({access, signal.op, signal, /*waitsForRelease=*/isArrival(signal.op)});
  return links;
}

} // namespace

std::vector<Link> linksFor(const OpConflict& conflict) {
  if (conflict.hazard.pattern == sync::Pattern::Hang)
    return linksAgainstOverrun(conflict.module, conflict.at);
  return conflict.hazard.other ? linksBetweenParties(conflict) : std::vector<Link>();
}

} // namespace warplint::mlirfix
