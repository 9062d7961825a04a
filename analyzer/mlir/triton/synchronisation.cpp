// Barriers, fences, waits, mbarriers and tensor maps.
#include "analyzer/mlir/interpreter/unknowns.h"
#include "analyzer/mlir/interpreter/wgmma_registers.h"
#include "analyzer/mlir/triton/semantics.h"

namespace warplint::ir {
namespace {

using sync::Unit;
using Who = Crew::Who;
using MbarrierRole = Context::MbarrierRole;

/// `ttg.barrier` names the memories that it orders.
bool ordersSharedMemory(const Module& module, mlir::Operation* op) {
  const auto& words = module.textOf(op)->words;
  return words.empty() || llvm::is_contained(words, "local") || llvm::is_contained(words, "all");
}

} // namespace

Flow TritonSemantics::withMbarrier(Context& context, mlir::Value barrier, MbarrierRole role,
                                   llvm::function_ref<Flow(sync::Address)> use) {
  const Scalar place = context.uniform(barrier);
  context.steer(place);
  // With no barrier to act on, a signal can be left out, but nothing after a wait can be trusted.
  const auto lack = [&](const char* code, const char* message) {
    if (role == MbarrierRole::Wait)
      return context.giveUp(code, message);
    context.run.noteGap(context.site(), code, message);
    return Flow::Next;
  };
  if (!place.view)
    return lack("unknown-address", "it is not known which mbarrier this operation uses");
  if (!context.isInBounds(place, mbarrierBytes))
    return context.leaveBounds(place, mbarrierBytes, {.action = sync::Action::Update}) == Flow::Next
               ? lack("unknown-address", "this mbarrier lies outside its buffer")
               : Flow::EndRun;

  const auto address = static_cast<sync::Address>(place.bits);
  context.noteMbarrier(address, role);
  if (role == MbarrierRole::Init || role == MbarrierRole::Inval ||
      context.machine.mbarriers.exists(address))
    return use(address);
  if (views.allocationOf(place.view).isForeign)
    return lack("unknown-mbarrier", "this mbarrier is set up by a caller that is not in the input");
  if (workers_ > 0 || role == MbarrierRole::Wait)
    return context.awaitMbarrier(address);
  // No other partition could still initialise it.
  context.machine.mbarriers.reportHang(context.actor(), address);
  return Flow::Next;
}

Flow TritonSemantics::commitTensorCore(Context& context, const Roles& roles) {
  for (const BarrierOperand& operand : roles.barriers) {
    if (!context.control(operand.predicate, 1))
      continue;
    const Flow flow =
        withMbarrier(context, operand.barrier, MbarrierRole::Signal, [&](sync::Address barrier) {
          const sync::Actor actor = context.actor();
          const sync::CompletionId all =
              context.machine.queues.everythingIssued(actor, Unit::TensorCore);
          context.machine.mbarriers.signalLater(
              actor, {.barrier = barrier, .completion = all, .arrivals = 1, .releases = true});
          return Flow::Next;
        });
    if (flow != Flow::Next)
      return flow;
  }
  return Flow::Next;
}

Behaviour TritonSemantics::groupOperation(mlir::Operation* op) {
  const OpKind kind = flow.kindOf(op);
  const Unit unit = kind == OpKind::TmaStoreWait       ? Unit::Bulk
                    : kind == OpKind::WarpGroupDotWait ? Unit::Wgmma
                                                       : Unit::CpAsync;
  const std::optional<std::int64_t> keep =
      integerAttribute(op, unit == Unit::CpAsync ? "num" : "pendings");
  if (kind != OpKind::AsyncCommit && (!keep || *keep < 0))
    return notModelled(op, "unknown-operation", "does not say how many groups it leaves in flight");
  // A wait for dots hands its operands on.
  const Behaviour values = unit == Unit::Wgmma ? forwarding(op) : Behaviour();
  return event(values.needs, [this, unit, keep, forward = values.run](Context& context) {
    const Who who = unit == Unit::Bulk ? Who::Elected : Who::Readers;
    for (const sync::Actor& actor : crews_[context.agent.index].actors(context, who)) {
      if (keep)
        context.machine.queues.wait(actor, unit, sync::groupsInFlight(*keep));
      else
        context.machine.queues.commit(actor, unit);
    }
    if (unit != Unit::Wgmma)
      return Flow::Next;
    awaitWgmma(context, *keep);
    return forward(context);
  });
}

Behaviour TritonSemantics::mbarrierOperation(mlir::Operation* op, const Roles& roles) {
  const OpKind kind = flow.kindOf(op);
  const auto count = static_cast<std::uint32_t>(
      std::clamp<std::int64_t>(roles.count.value_or(1), 0, largestCount));
  const bool holdsPhase = !op->hasAttr("noIncrement");
  const std::uint32_t threads = warpsAt(op) * sync::warpSize;
  const auto act = [=, this](Context& context, sync::Address barrier) {
    sync::Mbarriers& mbarriers = context.machine.mbarriers;
    Crew& crew = crews_[context.agent.index];
    if (kind == OpKind::InitBarrier) {
      mbarriers.init(context.actor(), barrier, count);
    } else if (kind == OpKind::InvalBarrier) {
      mbarriers.inval(context.actor(), barrier);
    } else if (kind == OpKind::ExpectBytes) {
      mbarriers.arrive(context.actor(), barrier, {.expectedBytes = count});
    } else if (kind == OpKind::Arrive) {
      // One thread arrives for all, so the lowering puts a barrier first.
      crew.barrier(context);
      mbarriers.arrive(context.actor(), barrier, {.count = count});
    } else if (kind == OpKind::AsyncCopyArrive) {
      const auto copiers = crew.actors(context, Who::Readers);
      for (const sync::Actor& actor : copiers)
        mbarriers.signalLater(
            actor, {.barrier = barrier,
                    .completion = context.machine.queues.everythingIssued(actor, Unit::CpAsync),
                    .arrivals = threads / static_cast<std::uint32_t>(copiers.size()),
                    .holdsPhase = holdsPhase});
    } else {
      const auto parity = static_cast<unsigned>(context.control(roles.phase) & 1);
      for (const sync::Actor& actor : crew.actors(context, Who::Everyone))
        if (!mbarriers.tryWait(actor, barrier, parity))
          return context.awaitMbarrier(barrier);
    }
    return Flow::Next;
  };
  // To invalidate what was never initialised does no harm.
  const MbarrierRole role = kind == OpKind::InitBarrier    ? MbarrierRole::Init
                            : kind == OpKind::InvalBarrier ? MbarrierRole::Inval
                            : kind == OpKind::WaitBarrier  ? MbarrierRole::Wait
                                                           : MbarrierRole::Signal;
  const mlir::Value barrier = roles.barriers.front().barrier;
  Behaviour behaviour = event({barrier, roles.phase}, [=, this](Context& context) {
    return withMbarrier(context, barrier, role,
                        [&](sync::Address address) { return act(context, address); });
  });
  behaviour.predicate = roles.predicate;
  return behaviour;
}

Behaviour TritonSemantics::synchronisation(mlir::Operation* op, const Roles& roles) {
  switch (flow.kindOf(op)) {
  case OpKind::Barrier:
    if (!ordersSharedMemory(module, op))
      return {};
    [[fallthrough]];
  case OpKind::ClusterWait:
  case OpKind::ClusterBarrier:
    if (!isExplicit_)
      return {};
    return event({}, [this](Context& context) {
      crews_[context.agent.index].barrier(context);
      return Flow::Next;
    });
  case OpKind::ProxyFence:
    return event({}, [this](Context& context) {
      for (const sync::Actor& actor : crews_[context.agent.index].actors(context, Who::Everyone))
        context.machine.threads.proxyFence(actor);
      return Flow::Next;
    });
  case OpKind::MmaCommit: {
    Behaviour behaviour = event(roles.barriers.front().barrier, [this, roles](Context& context) {
      return commitTensorCore(context, roles);
    });
    behaviour.predicate = roles.predicate;
    return behaviour;
  }
  default: return {};
  }
}

void TritonSemantics::useTensorMap(Context& context, mlir::Value descriptor,
                                   sync::CompletionId completion) {
  if (const std::int64_t address = descriptor ? context.uniform(descriptor).bits : 0;
      address & globalMapBit)
    context.machine.tensorMaps.use(context.actor(), address & ~globalMapBit, completion);
}

Behaviour TritonSemantics::tensorMapOperation(mlir::Operation* op) {
  const OpKind kind = flow.kindOf(op);
  if (kind == OpKind::TensorMapCast)
    return forwarding(op);
  if (kind == OpKind::GlobalScratch) {
    const Scalar address{globalAddress((1 << 12) + flow.siteOf(op) % (1 << 20)) | globalMapBit};
    return computation({}, [address](Context& context) { return context.set(0, address); });
  }
  const mlir::Value map = op->getOperand(0);
  return event(map, [this, kind, map](Context& context) {
    const std::int64_t address = context.control(map) & ~globalMapBit;
    sync::TensorMaps& maps = context.machine.tensorMaps;
    if (kind == OpKind::TensorMapCreate) {
      maps.edit(context.actor(), address);
      maps.release(context.actor());
    } else {
      // One warp acquires, and the lowering adds a barrier for the rest.
      maps.acquire(context.actor(), address);
      crews_[context.agent.index].barrier(context);
    }
    return Flow::Next;
  });
}

} // namespace warplint::ir
