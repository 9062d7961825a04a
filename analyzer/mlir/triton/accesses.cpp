// The operations that read and write shared and tensor memory.
#include "analyzer/mlir/interpreter/wgmma_registers.h"
#include "analyzer/mlir/model/layout.h"
#include "analyzer/mlir/triton/scratch.h"
#include "analyzer/mlir/triton/semantics.h"

namespace warplint::ir {
namespace {

using sync::Action;
using sync::Unit;
using Who = Crew::Who;

/// An event that needs every buffer and barrier of `roles`.
Behaviour eventOn(const Roles& roles, std::function<Flow(Context&)> run) {
  llvm::SmallVector<mlir::Value> needs(roles.sources.begin(), roles.sources.end());
  needs.append({roles.destination, roles.descriptor});
  for (const BarrierOperand& barrier : roles.barriers)
    needs.append({barrier.barrier, barrier.predicate});
  Behaviour behaviour = event(needs, std::move(run));
  behaviour.predicate = roles.predicate;
  return behaviour;
}

/// Before Hopper, and for small tiles on it, a dot's threads load its operands themselves.
bool isWgmma(mlir::Operation* op) {
  if (kindOf(op) == OpKind::WarpGroupDot)
    return true;
  const auto accumulator = mlir::dyn_cast<mlir::RankedTensorType>(op->getOperand(2).getType());
  const std::optional<Layout> layout =
      accumulator ? layoutOf(accumulator.getEncoding()) : std::nullopt;
  return layout && layout->integer("versionMajor") == 3;
}

/// Newer Tritons lower a poll, and an atomic that releases or acquires, with a barrier.
bool bringsBarrier(const Module& module, mlir::Operation* op) {
  const bool isRelaxed = llvm::is_contained(module.textOf(op)->words, "relaxed");
  return kindOf(op) == OpKind::Atomic &&
         (!isRelaxed || op->getName().getStringRef() == "tt.atomic_poll");
}

/// The tensor whose layout says which thread touches which element; null if there is none.
mlir::Type registersOf(mlir::Operation* op) {
  for (const mlir::TypeRange types :
       {mlir::TypeRange(op->getOperands()), mlir::TypeRange(op->getResults())})
    for (const mlir::Type type : types)
      if (mlir::isa<mlir::RankedTensorType>(type))
        return type;
  return nullptr;
}

/// Of each element that a copy brings. A padded row takes twice as many in its buffer.
std::int64_t copiedBits(const Roles& roles) {
  const std::optional<MemDesc> type = memDescOf(roles.destination.getType());
  return type ? elementBits(type->element) : 0;
}

} // namespace

Flow TritonSemantics::access(Context& context, Who who, const Scalar& buffer, sync::Traits traits,
                             sync::CompletionId completion) {
  if (!buffer.view)
    return context.passOver(exec::GapCode::UnknownAddress,
                            "it is not known which buffer this operation uses");
  context.steer(buffer);
  traits.space = views.allocationOf(buffer.view).space;
  const std::int64_t span = context.spanOf(buffer);
  if (!context.isInBounds(buffer, span))
    return context.leaveBounds(buffer, span, traits);
  if (!context.machine.config.checkOrder)
    return Flow::Next;
  const llvm::SmallVector<sync::Range> ranges = context.touch(buffer);
  unguardedReads_[context.agent.index].note(context, traits, ranges);
  const sync::Range hull{static_cast<sync::Address>(buffer.bits), static_cast<std::uint32_t>(span)};
  for (const sync::Actor& actor : crews_[context.agent.index].actors(context, who, hull)) {
    const bool isQueued = traits.unit != Unit::Thread && completion == sync::noCompletion;
    context.machine.memory.access(
        actor,
        {.traits = traits,
         .completion = isQueued ? context.machine.queues.issue(actor, traits.unit) : completion,
         .ranges = {ranges.data(), ranges.size()}});
  }
  return Flow::Next;
}

TritonSemantics::Reach TritonSemantics::reachOf(mlir::Operation* op, const Roles& roles) const {
  const mlir::Value buffer = roles.destination ? roles.destination : roles.sources.front();
  const std::optional<MemDesc> type = memDescOf(buffer.getType());
  const mlir::Type registers = registersOf(op);
  if (!cluster_.hasRemoteAccesses() || !type || type->inTensorMemory || !registers)
    return {};
  Reach reach{rankBitsOf(buffer), distributionOf(registers), integerAttribute(op, "axis")};
  reach.isUnknown = !reach.registers && reach.bits.splitting != 0;
  return reach;
}

llvm::SmallVector<Scalar, 2> TritonSemantics::partsReached(Context& context, const Scalar& buffer,
                                                           const Reach& reach) {
  if (reach.isUnknown)
    context.run.noteGap(context.site(), exec::GapCode::UnknownLayout,
                        "this layout is not known, and may reach into other CTAs");
  if (!buffer.view || !reach.registers)
    return {shareOf(views, buffer, context.cta())};
  return partsOf(views, buffer, reach.bits, *reach.registers, context.cta(), reach.axis);
}

Flow TritonSemantics::moveRegisters(Context& context, const Scalar& buffer, const Reach& reach,
                                    sync::Traits traits) {
  const bool isTensor = buffer.view && views.allocationOf(buffer.view).space == sync::Space::Tensor;
  const bool loads = traits.action == Action::Read;
  if (isTensor && hasTmemWaits_)
    traits.unit = loads ? Unit::TmemLoad : Unit::TmemStore;
  const Who who = isTensor ? Who::Owner : loads ? Who::Readers : Who::Writer;
  for (const Scalar& part : partsReached(context, buffer, reach))
    if (access(context, who, part, traits) != Flow::Next)
      return Flow::EndRun;
  // Until the waits became operations, a store to tensor memory was lowered with a barrier.
  if (isTensor && !loads && !hasTmemWaits_)
    crews_[context.agent.index].barrier(context);
  return Flow::Next;
}

Behaviour TritonSemantics::plainAccess(mlir::Operation* op, const Roles& roles) {
  const OpKind kind = flow.kindOf(op);
  sync::Traits traits{.action = roles.destination ? Action::Write : Action::Read};
  traits.dataDependent =
      kind == OpKind::LocalGather || kind == OpKind::LocalScatter || kind == OpKind::LocalAtomic;
  if (kind == OpKind::LocalAtomic) {
    traits.action = Action::Update;
    traits.strength = sync::Strength::Strong;
  }
  const mlir::Value buffer = roles.destination ? roles.destination : roles.sources.front();
  const bool loadsAnswer = op->getName().getStringRef() == "ttng.clc_load_result";
  return eventOn(roles, [=, this, reach = reachOf(op, roles)](Context& context) {
    if (loadsAnswer)
      context.set(0, {cancelAnswers_[ownShare(context, buffer).bits]});
    return moveRegisters(context, context[buffer], reach, traits);
  });
}

// An element that is masked off is filled with zeros, so the whole view is written.
Behaviour TritonSemantics::asyncCopy(const Roles& roles) {
  return event(roles.destination, [this, buffer = roles.destination](Context& context) {
    return access(context, Who::Writer, ownShare(context, buffer),
                  {.action = Action::Write, .unit = Unit::CpAsync});
  });
}

Flow TritonSemantics::copyInto(Context& context, const Scalar& part, const Roles& roles,
                               unsigned signalled, std::int64_t elementBits, Unit unit) {
  const sync::CompletionId copy = context.machine.newCopy();
  const Flow flow =
      withMbarriers(context, roles.barriers.front().barrier, Ctas{1} << signalled,
                    Context::MbarrierRole::Signal, [&](sync::Address barrier) {
                      sync::Signal signal{barrier, copy};
                      if (part.view)
                        signal.bytes =
                            boundedProduct(views[part.view].elementCount(), elementBits) / 8;
                      else
                        signal.unknownBytes = context.site();
                      context.machine.mbarriers.signalLater(context.actor(), signal);
                      return Flow::Next;
                    });
  if (flow != Flow::Next)
    return flow;
  useTensorMap(context, roles.descriptor, copy);
  return access(context, unit == Unit::Bulk ? Who::Elected : Who::Writer, part,
                {.action = Action::Write, .unit = unit}, copy);
}

Behaviour TritonSemantics::asyncStore(mlir::Operation* op, const Roles& roles) {
  const mlir::Value barrier = roles.barriers.front().barrier;
  return eventOn(roles, [=, this, reach = reachOf(op, roles), bits = copiedBits(roles),
                         sharers = cluster_.sharersOf(barrier)](Context& context) {
    const auto parts = partsReached(context, context[roles.destination], reach);
    const auto holderOf = [&](const Scalar& part) {
      return sync::rankOf(part.bits) % cluster_.size() & ~sharers;
    };
    Ctas holders = 0;
    for (const Scalar& part : parts)
      holders |= Ctas{1} << holderOf(part);
    Flow flow = awaitMbarriers(context, barrier, holders);
    for (const Scalar& part : parts)
      if (flow == Flow::Next)
        flow = copyInto(context, part, roles, holderOf(part), bits, Unit::StAsync);
    return flow;
  });
}

Behaviour TritonSemantics::tensorLoad(mlir::Operation* op, const Roles& roles) {
  const mlir::Value barrier = roles.barriers.front().barrier;
  const bool cancels = flow.kindOf(op) == OpKind::TryCancel;
  return eventOn(roles, [=, this, route = cluster_.routeOf(op, roles), bits = copiedBits(roles),
                         sharers = cluster_.sharersOf(barrier)](Context& context) {
    const Ctas targets = route.from(context.cta());
    Flow flow = awaitMbarriers(context, barrier, holdersOf(targets, sharers));
    for (const unsigned rank : sync::LanesOf(targets)) {
      if (flow != Flow::Next)
        break;
      const Scalar share = shareOf(views, context[roles.destination], rank);
      if (cancels)
        cancelAnswers_[share.bits] = ++cancelRequests_[rank];
      flow = copyInto(context, share, roles, rank & ~sharers, bits, Unit::Bulk);
    }
    return flow;
  });
}

Behaviour TritonSemantics::tensorStore(const Roles& roles) {
  return eventOn(roles, [this, roles](Context& context) {
    const sync::Actor actor = context.actor();
    const sync::CompletionId copy = context.machine.queues.issue(actor, Unit::Bulk);
    useTensorMap(context, roles.descriptor, copy);
    const Flow flow = access(context, Who::Elected, ownShare(context, roles.sources.front()),
                             {.unit = Unit::Bulk}, copy);
    context.machine.lifetimes.noteBulkRead(actor, copy);
    context.machine.queues.commit(actor, Unit::Bulk);
    return flow;
  });
}

Behaviour TritonSemantics::dot(mlir::Operation* op, const Roles& roles) {
  const Unit unit = isWgmma(op) ? Unit::Wgmma : Unit::Thread;
  if (unit == Unit::Thread && roles.sources.empty())
    return {};
  const bool isAsync = integerAttribute(op, "isAsync").value_or(0) != 0 ||
                       op->getName().getStringRef() == "ttng.dot_async";
  return eventOn(roles, [this, roles, unit, isAsync](Context& context) {
    for (const mlir::Value source : roles.sources)
      if (access(context, Who::Readers, ownShare(context, source), {.unit = unit}) != Flow::Next)
        return Flow::EndRun;
    if (unit == Unit::Thread)
      return Flow::Next;
    // The lowering of each dot commits a group, and waits for it unless the dot is asynchronous.
    context.set(0, issueWgmma(context));
    commitWgmma(context);
    for (const sync::Actor& actor : crews_[context.agent.index].actors(context, Who::Readers)) {
      context.machine.queues.commit(actor, unit);
      if (!isAsync)
        context.machine.queues.wait(actor, unit, 0);
    }
    if (!isAsync)
      awaitWgmma(context, 0);
    return Flow::Next;
  });
}

Behaviour TritonSemantics::tensorCoreOperation(mlir::Operation* op, const Roles& roles) {
  const bool isCopy = flow.kindOf(op) == OpKind::TmemCopy;
  // One of Triton's passes gives a bare MMA a barrier of its own, and waits on it. Gluon does not
  // run that pass, and leaves the commit to the author.
  const bool awaitsLowering =
      !hasMbarriers_ || module.chunk.beforePass == "triton-nvidia-mma-lowering";
  const bool isSynchronous =
      !isCopy && roles.barriers.empty() && !op->hasAttr("is_async") && awaitsLowering;
  // A synchronous MMA of a pair holds both CTAs, so each can stand for its own half.
  const Route worked = isSynchronous ? Route() : cluster_.tensorCoreRoute();
  const Behaviour behaviour =
      eventOn(roles, [=, this, route = cluster_.routeOf(op, roles)](Context& context) {
        for (const BarrierOperand& operand : roles.barriers)
          if (context.control(operand.predicate, 1))
            if (const Flow flow =
                    awaitMbarriers(context, operand.barrier, route.from(context.cta()));
                flow != Flow::Next)
              return flow;
        const auto touch = [&](mlir::Value buffer, Action action) {
          for (const unsigned rank : sync::LanesOf(worked.from(context.cta())))
            if (access(context, Who::Elected, shareOf(views, context[buffer], rank),
                       {.action = action, .unit = Unit::TensorCore, .tensorCopy = isCopy}) !=
                Flow::Next)
              return false;
          return true;
        };
        if (!llvm::all_of(roles.sources,
                          [&](mlir::Value source) { return touch(source, Action::Read); }) ||
            !touch(roles.destination, Action::Write))
          return Flow::EndRun;
        if (isSynchronous) {
          context.machine.queues.commit(context.actor(), Unit::TensorCore);
          context.machine.queues.wait(context.actor(), Unit::TensorCore, 0);
          crews_[context.agent.index].barrier(context);
        }
        return commitTensorCore(context, roles, route);
      });
  return cluster_.addsBarrierAt(op) ? afterClusterBarrier(behaviour) : behaviour;
}

Behaviour TritonSemantics::scratchBehaviour(mlir::Operation* op) {
  Behaviour values = scalarBehaviour(op);
  const std::optional<std::int64_t> offset = integerAttribute(op, "allocation.offset");
  if (isExplicit_ && bringsBarrier(module, op))
    values = event(values.needs, [this, run = values.run](Context& context) {
      crews_[context.agent.index].barrier(context);
      return run ? run(context) : Flow::Next;
    });
  if (cluster_.addsBarrierAt(op))
    values = afterClusterBarrier(values);
  if (!isExplicit_ || (hasOffsets_ && !offset))
    return values;
  const std::optional<Scratch> scratch = scratchOf(op);
  if (!scratch)
    return notModelled(op, exec::GapCode::UnknownLayout,
                       "has a layout that is not known, and may use scratch memory");
  if (!offset && !scratch->crossesWarps)
    return values;

  const std::int64_t size = integerAttribute(op, "allocation.size").value_or(scratch->bytes);
  const std::string name = "scratch of " + op->getName().getStringRef().str();
  const std::optional<unsigned> index = offset
                                            ? views.place(name, sync::Space::Shared, *offset, size)
                                            : views.allocate(name, sync::Space::Shared, size);
  if (!index)
    return notModelled(op, exec::GapCode::UnknownAddress, "has scratch memory that does not fit");
  const Scalar buffer = views.start(View::dense(*index, 8, size));
  return event(values.needs, [this, buffer, run = values.run,
                              crossesWarps = scratch->crossesWarps](Context& context) {
    if (context.ticket())
      return run(context);
    // With no barrier inside, each warp keeps to its own part of the scratch.
    const Scalar own = shareOf(views, buffer, context.cta());
    access(context, crossesWarps ? Who::Writer : Who::Owner, own, {.action = Action::Write});
    if (crossesWarps) {
      crews_[context.agent.index].barrier(context);
      access(context, Who::Readers, own, {});
    }
    return run ? run(context) : Flow::Next;
  });
}

} // namespace warplint::ir
