// An access or a release that stands just above the wait that it should follow.
#include "rewriter/mlir/conflict.h"
#include "rewriter/mlir/vocabulary.h"

namespace warplint::mlirfix {
namespace {

bool isWait(const ir::Module& module, mlir::Operation* op) {
  return isMbarrierWait(op) || (groupWaitOf(module, op) && !isAsyncAccess(op));
}

/// The wait that follows `op` with nothing between that has an effect or needs `op`.
mlir::Operation* waitJustBelow(const ir::Module& module, mlir::Operation* op) {
  for (mlir::Operation* next = op->getNextNode(); next; next = next->getNextNode()) {
    if (llvm::is_contained(op->getUsers(), next))
      return nullptr;
    if (isWait(module, next))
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

Candidates movesBelowWait(const Conflict& conflict) {
  Candidates candidates;
  for (mlir::Operation* early : {conflict.at, nextRelease(conflict.other)}) {
    mlir::Operation* wait = early ? waitJustBelow(conflict.module, early) : nullptr;
    if (!wait || !wait->getNextNode() || !conflict.module.textOf(early))
      continue;
    Editor editor(conflict.module, after(wait));
    editor.move(early);
    candidates.push_back(editor.finish("Move " + titleOf(early) + " below " + titleOf(wait)));
  }
  return candidates;
}

} // namespace warplint::mlirfix
