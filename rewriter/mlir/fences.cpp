// Proxy fences, tensor-map fences, and the fences of wgmma and `mbarrier.init`.
#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/vocabulary.h"

#include <llvm/ADT/SetVector.h>

namespace warplint::mlirfix {
namespace {

using ir::OpKind;

std::string proxyFence(const OpConflict& conflict) {
  if (conflict.isTriton())
    return tritonName(conflict.module, "ttng.fence_async_shared") +
           (conflict.sites.firstIsRemote() ? " {bCluster = true}" : " {bCluster = false}");
  return std::string("nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = ") +
         (conflict.sites.firstIsRemote() ? "#nvvm.shared_space<cluster>}"
                                         : "#nvvm.shared_space<cta>}");
}

bool endsGenericAccesses(mlir::Operation* op) {
  return isBarrier(op) || isArrival(op) || isAsyncAccess(op) || ir::kindOf(op) == OpKind::Call ||
         ir::kindOf(op) == OpKind::WarpSpecialize;
}

/// The last place after `access` before its thread hands on, or itself uses, what it has touched.
/// One fence there serves all the accesses before it, and runs in no loop but theirs.
Place beforeRelease(mlir::Operation* access) {
  for (mlir::Operation* op = access;; op = controlParent(op)) {
    for (mlir::Operation* next = op->getNextNode(); next; next = next->getNextNode())
      if (holds(next, endsGenericAccesses))
        return next;
    mlir::Operation* parent = controlParent(op);
    if (!parent || (isLoop(parent) && holds(parent, endsGenericAccesses)))
      return &op->getBlock()->back();
  }
}

/// A `cp.async` is done only at a wait, so its fence follows the last wait before the reader.
mlir::Operation* lastCopyWait(const OpConflict& conflict) {
  for (mlir::Operation* op : runBefore(conflict.at)) {
    const auto wait = groupWaitOf(conflict.module, op);
    if (wait && wait->unit == sync::Unit::CpAsync)
      return op;
  }
  return nullptr;
}

/// The pointer that a Triton tensor descriptor was cast from, if it is one.
mlir::Operation* castOfDescriptor(const OpConflict& conflict) {
  const mlir::Value descriptor = ir::rolesOf(conflict.module, conflict.at).descriptor;
  mlir::Operation* source = descriptor ? descriptor.getDefiningOp() : nullptr;
  return source && ir::kindOf(source) == OpKind::TensorMapCast ? source : nullptr;
}

} // namespace

Candidates proxyFences(const OpConflict& conflict) {
  mlir::Operation* done =
      conflict.otherUnit() == sync::Unit::CpAsync ? lastCopyWait(conflict) : conflict.other;
  llvm::SmallSetVector<Place, 4> places;
  if (done)
    places.insert(beforeRelease(done));
  places.insert(hoisted(conflict.at, conflict.other));
  places.insert(after(conflict.other));
  places.insert(conflict.at);

  Candidates candidates;
  for (const Place place : places)
    candidates.push_back(insertion(conflict.module, place, {proxyFence(conflict)}));
  return candidates;
}

Candidates tensorMapAcquires(const OpConflict& conflict) {
  const ir::Module& module = conflict.module;
  const bool wasWritten = ir::kindOf(conflict.other) == OpKind::TensorMapCreate;
  mlir::Operation* source = wasWritten ? conflict.other : castOfDescriptor(conflict);
  if (!source)
    return {};
  const bool isExperimental = mentions(module, "tt.experimental_tensormap") ||
                              mentions(module, "tt.reinterpret_tensor_descriptor");
  const mlir::Value map = source->getOperand(0);
  const std::string fence = (isExperimental ? "tt.experimental_" : "ttng.") +
                            std::string("tensormap_fenceproxy_acquire ") + module.nameOf(map) +
                            " : " + spell(map.getType());
  return {insertion(module, after(source), {fence})};
}

Candidates explicitFences(const OpConflict& conflict, Remedy remedy) {
  if (conflict.isTriton())
    return {};
  const ir::Module& module = conflict.module;
  switch (remedy) {
  case Remedy::WgmmaFence: return {insertion(module, conflict.at, {"nvvm.wgmma.fence.aligned"})};
  case Remedy::InitFence:
    return {insertion(module, beforeRelease(conflict.other), {"nvvm.fence.mbarrier.init"})};
  default: return {};
  }
}

} // namespace warplint::mlirfix
