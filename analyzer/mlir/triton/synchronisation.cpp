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

Flow TritonSemantics::withMbarriers(Context& context, mlir::Value barrier, Ctas holders,
                                    MbarrierRole role,
                                    llvm::function_ref<Flow(sync::Address)> use) {
  if (!holders)
    return Flow::Next;
  const Scalar place = ownShare(context, barrier);
  context.steer(place);
  // With no barrier to act on, a signal can be left out, but nothing after a wait can be trusted.
  const auto lack = [&](exec::GapCode code, const char* message) {
    if (role == MbarrierRole::Wait)
      return context.giveUp(code, message);
    context.run.noteGap(context.site(), code, message);
    return Flow::Next;
  };
  if (!place.view)
    return lack(exec::GapCode::UnknownAddress,
                "it is not known which mbarrier this operation uses");
  if (!context.isInBounds(place, mbarrierBytes))
    return context.leaveBounds(place, mbarrierBytes, {.action = sync::Action::Update}) == Flow::Next
               ? lack(exec::GapCode::UnknownAddress, "this mbarrier lies outside its buffer")
               : Flow::EndRun;

  const auto offset = static_cast<sync::Address>(place.bits);
  context.noteMbarrier(offset, role);
  for (const unsigned rank : sync::LanesOf(holders)) {
    const sync::Address address = sync::inCta(rank, offset);
    if (role == MbarrierRole::Init || role == MbarrierRole::Inval ||
        context.machine.mbarriers.exists(address))
      continue;
    if (views.allocationOf(place.view).isForeign)
      return lack(exec::GapCode::UnknownMbarrier,
                  "this mbarrier is set up by a caller that is not in the input");
    if (workers_ > 0 || rank != context.cta() || role == MbarrierRole::Wait)
      return context.awaitMbarrier(address);
    // Nobody else could still initialise it.
    context.machine.mbarriers.reportHang(context.actor(), address);
    return Flow::Next;
  }
  for (const unsigned rank : sync::LanesOf(holders))
    if (const Flow flow = use(sync::inCta(rank, offset)); flow != Flow::Next)
      return flow;
  return Flow::Next;
}

Flow TritonSemantics::awaitMbarriers(Context& context, mlir::Value barrier, Ctas holders) {
  return withMbarriers(context, barrier, holders, MbarrierRole::Signal,
                       [](sync::Address) { return Flow::Next; });
}

Flow TritonSemantics::commitTensorCore(Context& context, const Roles& roles, const Route& route) {
  const sync::Actor actor = context.actor();
  const auto signal = [&](sync::Address barrier) {
    const sync::CompletionId all = context.machine.queues.everythingIssued(actor, Unit::TensorCore);
    context.machine.mbarriers.signalLater(
        actor, {.barrier = barrier, .completion = all, .arrivals = 1, .releases = true});
    return Flow::Next;
  };
  for (const BarrierOperand& operand : roles.barriers)
    if (context.control(operand.predicate, 1))
      if (const Flow flow = withMbarriers(context, operand.barrier, route.from(context.cta()),
                                          MbarrierRole::Signal, signal);
          flow != Flow::Next)
        return flow;
  return Flow::Next;
}

Behaviour TritonSemantics::afterClusterBarrier(Behaviour behaviour) {
  if (behaviour.role == Behaviour::Role::Value)
    behaviour.role = Behaviour::Role::Check;
  behaviour.run = [this, run = std::move(behaviour.run)](Context& context) {
    const Flow flow = clusterBarrier_.meet(context, sync::Semantics::Ordered);
    return flow == Flow::Next && run ? run(context) : flow;
  };
  return behaviour;
}

Behaviour TritonSemantics::clusterOperation(mlir::Operation* op) {
  const OpKind kind = flow.kindOf(op);
  if (cluster_.size() == 1 && (!isExplicit_ || kind == OpKind::ClusterArrive))
    return {};
  const sync::Semantics semantics = integerAttribute(op, "relaxed").value_or(0) != 0
                                        ? sync::Semantics::Relaxed
                                        : sync::Semantics::Ordered;
  return event({}, [this, kind, semantics](Context& context) {
    if (kind == OpKind::ClusterArrive) {
      clusterBarrier_.arrive(context, semantics);
      return Flow::Next;
    }
    if (!context.ticket())
      crews_[context.agent.index].barrier(context);
    if (cluster_.size() == 1)
      return Flow::Next;
    return kind == OpKind::ClusterWait ? clusterBarrier_.wait(context)
                                       : clusterBarrier_.meet(context, semantics);
  });
}

Behaviour TritonSemantics::groupOperation(mlir::Operation* op) {
  const OpKind kind = flow.kindOf(op);
  const Unit unit = kind == OpKind::TmaStoreWait       ? Unit::Bulk
                    : kind == OpKind::WarpGroupDotWait ? Unit::Wgmma
                                                       : Unit::CpAsync;
  const std::optional<std::int64_t> keep =
      integerAttribute(op, unit == Unit::CpAsync ? "num" : "pendings");
  if (kind != OpKind::AsyncCommit && (!keep || *keep < 0))
    return notModelled(op, exec::GapCode::UnknownOperation,
                       "does not say how many groups it leaves in flight");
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
    unguardedReads_[context.agent.index].noteWait(context);
    return forward(context);
  });
}

Behaviour TritonSemantics::mbarrierOperation(mlir::Operation* op, const Roles& roles) {
  const OpKind kind = flow.kindOf(op);
  const auto count = static_cast<std::uint32_t>(
      std::clamp<std::int64_t>(roles.count.value_or(1), 0, largestCount));
  const bool holdsPhase = !op->hasAttr("noIncrement");
  const std::uint32_t threads = warpsAt(op) * sync::warpSize;
  const mlir::Value barrier = roles.barriers.front().barrier;
  const unsigned sharers = cluster_.sharersOf(barrier);
  const auto act = [=, this](Context& context, sync::Address address) {
    sync::Mbarriers& mbarriers = context.machine.mbarriers;
    Crew& crew = crews_[context.agent.index];
    if (kind == OpKind::InitBarrier) {
      mbarriers.init(context.actor(), address, count << std::popcount(sharers));
    } else if (kind == OpKind::InvalBarrier) {
      mbarriers.inval(context.actor(), address);
    } else if (kind == OpKind::ExpectBytes) {
      mbarriers.arrive(context.actor(), address, {.expectedBytes = count});
    } else if (kind == OpKind::Arrive) {
      // One thread arrives for all, so the lowering puts a barrier first.
      crew.barrier(context);
      mbarriers.arrive(context.actor(), address, {.count = count});
    } else if (kind == OpKind::AsyncCopyArrive) {
      const auto copiers = crew.actors(context, Who::Readers);
      for (const sync::Actor& actor : copiers)
        mbarriers.signalLater(
            actor, {.barrier = address,
                    .completion = context.machine.queues.everythingIssued(actor, Unit::CpAsync),
                    .arrivals = threads / static_cast<std::uint32_t>(copiers.size()),
                    .holdsPhase = holdsPhase});
    } else {
      const auto parity = static_cast<unsigned>(context.control(roles.phase) & 1);
      for (const sync::Actor& actor : crew.actors(context, Who::Everyone))
        if (!mbarriers.tryWait(actor, address, parity))
          return context.awaitMbarrier(address);
    }
    return Flow::Next;
  };
  // To invalidate what was never initialised does no harm.
  const MbarrierRole role = kind == OpKind::InitBarrier    ? MbarrierRole::Init
                            : kind == OpKind::InvalBarrier ? MbarrierRole::Inval
                            : kind == OpKind::WaitBarrier  ? MbarrierRole::Wait
                                                           : MbarrierRole::Signal;
  // Of the CTAs that share an mbarrier, all signal it, and only the one that holds it does the
  // rest.
  const Route route = role == MbarrierRole::Signal ? cluster_.routeOf(op, roles) : Route{sharers};
  const bool publishes =
      kind == OpKind::InitBarrier && !isExplicit_ && cluster_.addsBarrierAfterInit();
  Behaviour behaviour = event({barrier, roles.phase}, [=, this](Context& context) {
    if (publishes && context.ticket())
      return clusterBarrier_.wait(context);
    const Flow flow =
        withMbarriers(context, barrier, holdersOf(route.from(context.cta()), sharers), role,
                      [&](sync::Address address) { return act(context, address); });
    if (!publishes || flow != Flow::Next)
      return flow;
    context.machine.mbarriers.fenceInits(context.actor());
    return clusterBarrier_.meet(context, sync::Semantics::Relaxed);
  });
  behaviour.predicate = roles.predicate;
  return behaviour;
}

Behaviour TritonSemantics::synchronisation(mlir::Operation* op, const Roles& roles) {
  switch (flow.kindOf(op)) {
  case OpKind::Barrier:
    if (!isExplicit_ || !ordersSharedMemory(module, op))
      return {};
    return event({}, [this](Context& context) {
      crews_[context.agent.index].barrier(context);
      return Flow::Next;
    });
  case OpKind::ClusterArrive:
  case OpKind::ClusterWait:
  case OpKind::ClusterBarrier: return clusterOperation(op);
  case OpKind::InitFence:
    return event({}, [](Context& context) {
      context.machine.mbarriers.fenceInits(context.actor());
      return Flow::Next;
    });
  case OpKind::TmemWait: {
    if (!hasTmemWaits_)
      return {};
    const bool loads =
        llvm::is_contained(module.textOf(op)->words, "load") || enumAttribute(op, "kind") == "load";
    return event({}, [this, unit = loads ? Unit::TmemLoad : Unit::TmemStore](Context& context) {
      for (const sync::Actor& actor : crews_[context.agent.index].actors(context, Who::Owner)) {
        context.machine.queues.commit(actor, unit);
        context.machine.queues.wait(actor, unit, 0);
      }
      return Flow::Next;
    });
  }
  case OpKind::ProxyFence:
    return event({}, [this, isWide = integerAttribute(op, "bCluster").value_or(0) !=
                                     0](Context& context) {
      for (const sync::Actor& actor : crews_[context.agent.index].actors(context, Who::Everyone))
        context.machine.threads.proxyFence(actor, isWide ? sync::FenceScope::Cluster
                                                         : sync::FenceScope::Cta);
      return Flow::Next;
    });
  case OpKind::MmaCommit: {
    Behaviour behaviour =
        event(roles.barriers.front().barrier,
              [this, roles, route = cluster_.routeOf(op, roles)](Context& context) {
                return commitTensorCore(context, roles, route);
              });
    behaviour.predicate = roles.predicate;
    return behaviour;
  }
  default: return {};
  }
}

void TritonSemantics::useTensorMap(Context& context, mlir::Value descriptor,
                                   sync::CompletionId completion) {
  if (const std::int64_t address = descriptor ? context[descriptor].bits : 0;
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
