#include "analyzer/mlir/triton/cluster_barrier.h"

namespace warplint::ir {
namespace {

sync::BarrierTicket newRound(const Context& context) {
  auto round = std::make_shared<sync::BarrierRound>();
  round->opener = context.actor();
  round->lanes.resize(context.machine.config.warps());
  return round;
}

} // namespace

void ClusterBarrier::arrive(Context& context, sync::Semantics semantics) {
  const Agents& agents = context.run.layout;
  sync::BarrierTicket& round = open_[context.agent.index % agents.perCta];
  if (!round)
    round = newRound(context);
  arrivals_[context.agent.index] = round;
  sync::Actor actor = context.actor();
  for (unsigned member = 0; member < agents.warpsPerAgent; ++member, ++actor.warp) {
    round->lanes[actor.warp] = actor.lanes;
    context.machine.threads.release(actor, semantics, round->clock);
    context.machine.threads.step(actor, sync::SyncEvent::Kind::Arrive);
  }
  if (llvm::count(round->lanes, actor.lanes) == agents.ctas * agents.warpsPerAgent)
    std::exchange(round, nullptr)->released = true;
}

Flow ClusterBarrier::wait(Context& context) {
  sync::BarrierTicket& round = arrivals_[context.agent.index];
  // With no arrival before it, a wait never ends.
  if (!round)
    round = newRound(context);
  if (context.pass(round) != Flow::Next)
    return Flow::Blocked;
  sync::Actor actor = context.actor();
  for (unsigned member = 1; member < context.run.layout.warpsPerAgent; ++member) {
    ++actor.warp;
    context.machine.barriers.pass(actor, round);
  }
  round = nullptr;
  return Flow::Next;
}

Flow ClusterBarrier::meet(Context& context, sync::Semantics semantics) {
  if (!context.ticket())
    arrive(context, semantics);
  return wait(context);
}

} // namespace warplint::ir
