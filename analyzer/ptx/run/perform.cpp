#include "analyzer/ptx/run/effects.h"

namespace warplint::ptx {
namespace {

using sync::Unit;

void useGroups(const Step& step) {
  sync::Queues& queues = step.machine().queues;
  const sync::Actor actor = step.actor();
  const auto drain = [&](Unit unit) {
    queues.commit(actor, unit);
    queues.wait(actor, unit, 0);
  };
  const auto keep = [&] { return sync::groupsInFlight(step.scalar(0)); };
  std::optional<WgmmaRegisters>& registers = step.warp.wgmma;
  switch (step.command.op) {
  case Op::CpAsyncCommit: return queues.commit(actor, Unit::CpAsync);
  case Op::CpAsyncWait: return queues.wait(actor, Unit::CpAsync, keep());
  case Op::CpAsyncWaitAll: return drain(Unit::CpAsync);
  case Op::BulkCommit: return queues.commit(actor, Unit::Bulk);
  case Op::BulkWait: return queues.wait(actor, Unit::Bulk, keep());
  case Op::Tcgen05WaitLd: return drain(Unit::TmemLoad);
  case Op::Tcgen05WaitSt: return drain(Unit::TmemStore);
  case Op::WgmmaFence:
    if (registers)
      registers->fence();
    return;
  case Op::WgmmaCommit:
    if (registers)
      registers->commit();
    return queues.commit(actor, Unit::Wgmma);
  default:
    if (registers)
      registers->wait(keep());
    return queues.wait(actor, Unit::Wgmma, keep());
  }
}

void noteUnknown(const Step& step) {
  const std::string name(step.opcode.spelling);
  if (step.opcode.op == Op::Call)
    step.world.noteBlindSpot(
        step.command.site, exec::GapCode::UnknownCall,
        "this call cannot be followed, and may touch shared memory or synchronise");
  else
    step.world.noteBlindSpot(step.command.site, exec::GapCode::UnknownInstruction,
                             "'" + name +
                                 "' is not known, and may touch shared memory or synchronise");
  if (step.hasResult())
    computeOpaque(step);
}

void act(Step& step) {
  switch (step.command.op) {
  case Op::Ldmatrix:
  case Op::Stmatrix: return accessMatrixRows(step);
  case Op::WmmaLoad:
  case Op::WmmaStore: return accessWmmaTile(step);
  case Op::StBulk: return storeBulk(step);
  case Op::CpAsync: return copyAsync(step);
  case Op::TensormapReplace: return replaceMapField(step);
  case Op::Tcgen05Ld:
  case Op::Tcgen05St: return accessTensorMemory(step);
  case Op::Tcgen05Mma:
  case Op::Tcgen05Cp:
  case Op::Tcgen05Shift: return issueTensorCoreOp(step);
  case Op::Wgmma: return issueWgmma(step);
  case Op::Tcgen05FenceBefore:
  case Op::Tcgen05FenceAfter:
  case Op::Fence:
  case Op::ProxyFence:
  case Op::InitFence: return fence(step);
  case Op::TensormapFence: return fenceMap(step);
  case Op::BarSync:
  case Op::BarArrive:
  case Op::BarRed:
  case Op::ClusterArrive: return useBarrier(step);
  case Op::BarWarp: return syncWarp(step);
  case Op::ClusterWait: return waitAtCluster(step);
  case Op::MbarrierInit:
  case Op::MbarrierInval:
  case Op::MbarrierArrive:
  case Op::MbarrierArriveDrop:
  case Op::MbarrierExpect:
  case Op::MbarrierComplete: return useMbarrier(step);
  case Op::MbarrierWait: return waitOnMbarrier(step);
  case Op::CpAsyncArrive:
  case Op::Tcgen05Commit: return arriveWhenDone(step);
  case Op::StAsync:
  case Op::RedAsync: return storeAsync(step);
  case Op::BulkCopy:
  case Op::BulkTensor: return copyBulk(step);
  case Op::TryCancel: return tryCancel(step);
  case Op::TensormapPublish: return publishMap(step);
  case Op::Tcgen05Alloc: return allocateTensorMemory(step);
  case Op::Tcgen05Dealloc: return freeTensorMemory(step);
  case Op::SetMaxRegisters: return setMaxRegisters(step);
  case Op::Unknown: return noteUnknown(step);
  default: return useGroups(step);
  }
}

} // namespace

void perform(Step& step) {
  const Op op = step.command.op;
  if (step.hasDuty(Observes) && step.world.plan.observer(step))
    return;
  if (isLaneExchange(op))
    return exchangeLanes(step);
  if (isPlainMemory(op)) {
    loadOrStore(step);
  } else if (!step.hasDuty(Acts)) {
    if (step.hasDuty(Computes))
      writeThreadData(step);
  } else {
    // All the lanes of a warp run an aligned instruction together. A barrier has its own rules.
    const bool isAligned = step.has(Qualifier::Aligned) && !isSignalling(op);
    if (!isAligned || gatherLanes(step, sync::allLanes))
      act(step);
  }
  const bool onlyLooks = step.command.polls || op == Op::MbarrierWait || op == Op::Fence ||
                         op == Op::Ld || op == Op::BarWarp;
  step.warp.effects += !onlyLooks;
}

} // namespace warplint::ptx
