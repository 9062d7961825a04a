// Barriers, fences, commit groups and mbarriers.
#include "analyzer/mlir/interpreter/wgmma_registers.h"
#include "analyzer/mlir/upstream/semantics.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint::ir {
namespace {

using sync::Unit;
using MbarrierRole = Context::MbarrierRole;

/// An event with no operands, for the lanes that reach it.
Behaviour acting(std::function<void(sync::Machine&, const sync::Actor&)> act) {
  return event({}, [act = std::move(act)](Context& context) {
    act(context.machine, context.actor());
    return Flow::Next;
  });
}

Behaviour numberedBarrier(mlir::Operation* op, sync::BarrierArrival::Kind kind, mlir::Value id,
                          mlir::Value threads) {
  const mlir::Value result = op->getNumResults() > 0 ? op->getResult(0) : nullptr;
  return event({id, threads}, [=](Context& context) {
    sync::BarrierTicket ticket = context.ticket();
    if (!ticket) {
      sync::BarrierArrival arrival{kind, static_cast<unsigned>(context.control(id))};
      if (threads)
        arrival.threads = context.control(threads);
      ticket = context.machine.barriers.arrive(context.actor(), arrival);
    }
    // What a barrier reduces is data, and the same in all its threads.
    if (result)
      context.set(0, dataValue(context, result.getType(), ticket->id));
    return kind == sync::BarrierArrival::Kind::Arrive ? Flow::Next : context.pass(ticket);
  });
}

Behaviour warpBarrier(mlir::Value mask) {
  return event(mask, [mask](Context& context) {
    if (context.control(mask) & context.agent.live & ~context.lanes())
      return context.passOver("divergence",
                              "lanes that this barrier names are at another instruction");
    context.machine.threads.syncLanes(context.actor());
    return Flow::Next;
  });
}

/// Whether the result of a test decides if a loop goes round again.
bool isPolled(mlir::Operation* op) {
  llvm::SmallVector<mlir::Operation*> pending(op->getUsers());
  for (unsigned step = 0; step < 16 && !pending.empty(); ++step) {
    mlir::Operation* user = pending.pop_back_val();
    const OpKind kind = kindOf(user);
    if (kind == OpKind::Condition ||
        (kind == OpKind::Yield && kindOf(user->getParentOp()) == OpKind::While) ||
        (kind == OpKind::CondBranch && llvm::is_contained(user->getSuccessors(), op->getBlock())))
      return true;
    llvm::append_range(pending, user->getUsers());
  }
  return false;
}

enum class MbarrierAct : std::uint8_t {
  Init,
  Inval,
  Arrive,
  ArriveExpecting,
  Expect,
  Complete,
  Wait,
  Test,
  CopyArrive
};

struct MbarrierForm {
  MbarrierAct act = MbarrierAct::Init;
  MbarrierOperand barrier;
  /// A count of arrivals or bytes, a parity, or a token.
  mlir::Value amount;
  mlir::Value predicate;
};

std::optional<MbarrierForm> mbarrierFormOf(mlir::Operation* op) {
  llvm::StringRef name = op->getName().getStringRef();
  const auto at = [&](unsigned index) { return optionalOperand(op, index); };
  using Act = MbarrierAct;
  if (name.consume_front("nvgpu.mbarrier."))
    return llvm::StringSwitch<std::optional<MbarrierForm>>(name)
        .Case("init", MbarrierForm{Act::Init, {at(0), at(2)}, at(1), at(3)})
        .Case("arrive", MbarrierForm{Act::Arrive, {at(0), at(1)}})
        .Case("arrive.nocomplete", MbarrierForm{Act::Arrive, {at(0), at(1)}, at(2)})
        .Case("arrive.expect_tx", MbarrierForm{Act::ArriveExpecting, {at(0), at(2)}, at(1), at(3)})
        .Case("test.wait", MbarrierForm{Act::Test, {at(0), at(2)}, at(1)})
        .Case("try_wait.parity", MbarrierForm{Act::Wait, {at(0), at(3)}, at(1)})
        .Default(std::nullopt);
  if (!name.consume_front("nvvm.mbarrier.") && name != "nvvm.cp.async.mbarrier.arrive")
    return std::nullopt;
  const auto act = llvm::StringSwitch<std::optional<Act>>(name)
                       .Case("init", Act::Init)
                       .Case("inval", Act::Inval)
                       .Case("expect_tx", Act::Expect)
                       .Case("complete_tx", Act::Complete)
                       .Case("try_wait.parity", Act::Wait)
                       .Cases({"test.wait", "try_wait"}, Act::Test)
                       .EndsWith(".expect_tx", Act::ArriveExpecting)
                       .StartsWith("arrive", Act::Arrive)
                       .StartsWith("nvvm.", Act::CopyArrive)
                       .Default(std::nullopt);
  const bool takesPredicate = act == Act::Init || act == Act::ArriveExpecting;
  return act ? std::optional(MbarrierForm{*act, {at(0)}, at(1), takesPredicate ? at(2) : nullptr})
             : std::nullopt;
}

/// Carries out one mbarrier operation for the lanes that name one barrier.
class MbarrierOperation {
public:
  MbarrierOperation(mlir::Operation* op, const MbarrierForm& form)
      : form_(form), blocks_(form.act == MbarrierAct::Wait || isPolled(op)),
        holdsPhase_(integerAttribute(op, "noinc").value_or(0) == 0) {
    arrival_.semantics = integerAttribute(op, "relaxed").value_or(0) ? sync::Semantics::Relaxed
                                                                     : sync::Semantics::Ordered;
    arrival_.clusterScope = op->hasAttr("scope") && enumAttribute(op, "scope") != "cta";
    arrival_.drop = op->getName().getStringRef().contains("_drop");
  }

  Flow operator()(Context& context, const sync::Actor& actor, sync::Address barrier) const {
    sync::Mbarriers& mbarriers = context.machine.mbarriers;
    const auto lanes = static_cast<std::uint32_t>(std::popcount(actor.lanes));
    const std::uint32_t amount = amountOf(context, actor);
    sync::MbarrierArrival arrival = arrival_;
    switch (form_.act) {
    case MbarrierAct::Init: mbarriers.init(actor, barrier, amount / lanes); break;
    case MbarrierAct::Inval: mbarriers.inval(actor, barrier); break;
    case MbarrierAct::Expect: mbarriers.expectBytes(actor, barrier, amount); break;
    case MbarrierAct::Complete: mbarriers.expectBytes(actor, barrier, -std::int64_t{amount}); break;
    case MbarrierAct::Arrive:
    case MbarrierAct::ArriveExpecting:
      arrival.count = form_.act == MbarrierAct::Arrive ? amount : lanes;
      arrival.expectedBytes = form_.act == MbarrierAct::Arrive ? 0 : amount;
      return context.setLanes(0, actor.lanes, {mbarriers.arrive(actor, barrier, arrival)});
    case MbarrierAct::CopyArrive:
      mbarriers.signalLater(
          actor, {.barrier = barrier,
                  .completion = context.machine.queues.everythingIssued(actor, Unit::CpAsync),
                  .arrivals = lanes,
                  .holdsPhase = holdsPhase_});
      break;
    case MbarrierAct::Wait:
    case MbarrierAct::Test: {
      const auto parity =
          static_cast<unsigned>(context[form_.amount][sync::firstLane(actor.lanes)].bits & 1);
      const bool passes = mbarriers.tryWait(actor, barrier, parity, arrival.semantics);
      return !passes && blocks_ ? context.awaitMbarrier(barrier)
                                : context.setLanes(0, actor.lanes, {passes ? 1 : 0});
    }
    }
    return Flow::Next;
  }

private:
  /// Of all the actor's lanes together; 1 for each if the operation states none.
  std::uint32_t amountOf(Context& context, const sync::Actor& actor) const {
    std::uint32_t sum = 0;
    for (const unsigned lane : sync::LanesOf(actor.lanes)) {
      const Scalar amount = form_.amount ? context[form_.amount][lane] : Scalar{1};
      context.steer(amount);
      sum += std::clamp<std::int64_t>(amount.bits, 0, largestCount);
    }
    return sum;
  }

  MbarrierForm form_;
  bool blocks_;
  bool holdsPhase_;
  sync::MbarrierArrival arrival_;
};

} // namespace

UpstreamSemantics::Answer UpstreamSemantics::barrier(mlir::Operation* op) {
  using Kind = sync::BarrierArrival::Kind;
  const llvm::StringRef name = op->getName().getStringRef();
  // `gpu.all_reduce` lowers to an exchange through shared memory, between two barriers.
  if (name == "gpu.barrier" || name == "nvvm.barrier0" || name == "gpu.all_reduce")
    return numberedBarrier(op, Kind::Sync, nullptr, nullptr);
  if (name == "nvvm.barrier")
    return numberedBarrier(op, op->getNumResults() > 0 ? Kind::Reduce : Kind::Sync,
                           optionalSegment(op, 0), optionalSegment(op, 1));
  if (name == "nvvm.barrier.arrive")
    return numberedBarrier(op, Kind::Arrive, op->getNumOperands() > 1 ? op->getOperand(0) : nullptr,
                           op->getOperands().back());
  if (name == "nvvm.bar.warp.sync")
    return warpBarrier(op->getOperand(0));
  if (name.starts_with("nvvm.cluster.arrive"))
    return acting(
        [isRelaxed = name.ends_with("relaxed")](sync::Machine& machine, const sync::Actor& actor) {
          machine.barriers.arriveAtCluster(actor, isRelaxed ? sync::Semantics::Relaxed
                                                            : sync::Semantics::Ordered);
        });
  if (name != "nvvm.cluster.wait")
    return std::nullopt;
  return event({}, [](Context& context) {
    return context.pass(context.ticket() ? context.ticket()
                                         : context.machine.barriers.clusterTicket(context.actor()));
  });
}

UpstreamSemantics::Answer UpstreamSemantics::fence(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "nvvm.fence.proxy" || name == "nvvm.fence.proxy.sync_restrict") {
    const std::string kind = enumAttribute(op, "kind");
    if (kind != "async" && kind != "async.shared" && enumAttribute(op, "order") != "release")
      return Behaviour();
    const auto scope =
        enumAttribute(op, "space") == "cta" ? sync::FenceScope::Cta : sync::FenceScope::Cluster;
    return acting([scope](sync::Machine& machine, const sync::Actor& actor) {
      machine.threads.proxyFence(actor, scope);
    });
  }
  if (name == "nvvm.fence.mbarrier.init")
    return acting([](sync::Machine& machine, const sync::Actor& actor) {
      machine.mbarriers.fenceInits(actor);
    });
  if (name != "nvvm.memory.barrier" && name != "nvvm.fence.sc.cluster" &&
      name != "nvvm.fence.sync_restrict" && name != "llvm.fence")
    return std::nullopt;
  return acting([](sync::Machine& machine, const sync::Actor& actor) {
    machine.threads.acquireFence(actor);
    machine.threads.releaseFence(actor);
  });
}

UpstreamSemantics::Answer UpstreamSemantics::groupOperation(mlir::Operation* op) {
  struct Form {
    Unit unit;
    /// The attribute that holds how many groups a wait leaves in flight; empty for a commit.
    llvm::StringRef keep;
  };
  const auto form = llvm::StringSwitch<std::optional<Form>>(op->getName().getStringRef())
                        .Cases({"nvgpu.device_async_create_group", "nvvm.cp.async.commit.group"},
                               Form{Unit::CpAsync})
                        .Case("nvgpu.device_async_wait", Form{Unit::CpAsync, "numGroups"})
                        .Case("nvvm.cp.async.wait.group", Form{Unit::CpAsync, "n"})
                        .Case("nvvm.cp.async.bulk.commit.group", Form{Unit::Bulk})
                        .Case("nvvm.cp.async.bulk.wait_group", Form{Unit::Bulk, "group"})
                        .Case("nvvm.wgmma.commit.group.sync.aligned", Form{Unit::Wgmma})
                        .Case("nvvm.wgmma.wait.group.sync.aligned", Form{Unit::Wgmma, "group"})
                        .Default(std::nullopt);
  if (!form)
    return std::nullopt;
  const bool waits = !form->keep.empty();
  const unsigned keep =
      sync::groupsInFlight(waits ? integerAttribute(op, form->keep).value_or(0) : 0);
  return event({}, [=, unit = form->unit](Context& context) {
    if (waits)
      context.machine.queues.wait(context.actor(), unit, keep);
    else
      context.machine.queues.commit(context.actor(), unit);
    if (unit == Unit::Wgmma)
      waits ? awaitWgmma(context, keep) : commitWgmma(context);
    return Flow::Next;
  });
}

UpstreamSemantics::Answer UpstreamSemantics::mbarrier(mlir::Operation* op) {
  const std::optional<MbarrierForm> form = mbarrierFormOf(op);
  if (!form)
    return std::nullopt;
  const bool waits = form->act == MbarrierAct::Wait || form->act == MbarrierAct::Test;
  const MbarrierRole role = form->act == MbarrierAct::Init    ? MbarrierRole::Init
                            : form->act == MbarrierAct::Inval ? MbarrierRole::Inval
                            : waits                           ? MbarrierRole::Wait
                                                              : MbarrierRole::Signal;
  Behaviour behaviour = event(
      {form->barrier.base, form->barrier.index, form->amount},
      [role, operand = form->barrier, operation = MbarrierOperation(op, *form)](Context& context) {
        return forEachMbarrier(context, operand, role,
                               [&](const sync::Actor& actor, sync::Address address) {
                                 return operation(context, actor, address);
                               });
      });
  behaviour.predicate = form->predicate;
  return behaviour;
}

} // namespace warplint::ir
