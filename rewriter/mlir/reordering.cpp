// An access or a release that stands just above the wait that it should follow.
#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/mbarriers.h"
#include "rewriter/mlir/vocabulary.h"

namespace warplint::mlirfix {
namespace {

/// Whether `op` is a wait that can tell of the end of the earlier party.
bool isWait(const OpConflict& conflict, mlir::Operation* op) {
  const ir::Module& module = conflict.module;
  if (const auto wait = groupWaitOf(module, op))
    return wait->unit == conflict.otherUnit() && !isAsyncAccess(op);
  if (!isMbarrierWait(op))
    return false;
  const auto signals = completionOf(module, conflict.other);
  return llvm::any_of(barrierUsesOf(module, op), [&](const BarrierUse& wait) {
    return std::ranges::count(signals, wait.ring, &BarrierUse::ring) > 0;
  });
}

/// The wait that follows `op` with nothing between that has an effect or needs `op`.
mlir::Operation* waitJustBelow(const OpConflict& conflict, mlir::Operation* op) {
  for (mlir::Operation* next = op->getNextNode(); next; next = next->getNextNode()) {
    if (llvm::is_contained(op->getUsers(), next))
      return nullptr;
    if (isWait(conflict, next))
      return next;
    if (!hasNoEffect(next))
      return nullptr;
  }
  return nullptr;
}

mlir::Operation* nextRelease(mlir::Operation* op) {
  while (op && !isArrival(op) && !isBarrier(op))
    op = op->getNextNode();
  return op;
}

} // namespace

Candidates movesBelowWait(const OpConflict& conflict) {
  Candidates candidates;
  // A copy that signals must stay with its `expect`.
  mlir::Operation* access =
      barrierUsesOf(conflict.module, conflict.at).empty() ? conflict.at : nullptr;
  for (mlir::Operation* early : {access, nextRelease(conflict.other)}) {
    mlir::Operation* wait = early ? waitJustBelow(conflict, early) : nullptr;
    if (!wait || !wait->getNextNode() || !conflict.module.textOf(early))
      continue;
    Editor editor(conflict.module, after(wait));
    editor.move(early);
    candidates.push_back(editor.finish("Move " + titleOf(early) + " below " + titleOf(wait)));
  }
  return candidates;
}

} // namespace warplint::mlirfix
