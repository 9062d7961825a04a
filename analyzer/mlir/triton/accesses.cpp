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

} // namespace

Flow TritonSemantics::access(Context& context, Who who, const Scalar& buffer, sync::Traits traits,
                             sync::CompletionId completion) {
  if (!buffer.view)
    return context.passOver("unknown-address", "it is not known which buffer this operation uses");
  context.steer(buffer);
  traits.space = views.allocationOf(buffer.view).space;
  const std::int64_t span = context.spanOf(buffer);
  if (!context.isInBounds(buffer, span))
    return context.leaveBounds(buffer, span, traits);
  if (!context.machine.config.checkOrder)
    return Flow::Next;
  const llvm::SmallVector<sync::Range> ranges = context.touch(buffer);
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

Flow TritonSemantics::storeRegisters(Context& context, const Scalar& buffer, sync::Traits traits) {
  if (!buffer.view || views.allocationOf(buffer.view).space == sync::Space::Shared)
    return access(context, Who::Writer, buffer, traits);
  // The lowering of a store to tensor memory brings its own wait and barrier.
  const Flow flow = access(context, Who::Owner, buffer, traits);
  crews_[context.agent.index].barrier(context);
  return flow;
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
  return eventOn(roles, [this, roles, traits, kind](Context& context) {
    if (roles.destination)
      return storeRegisters(context, context.uniform(roles.destination), traits);
    return access(context, kind == OpKind::TmemLoad ? Who::Owner : Who::Readers,
                  context.uniform(roles.sources.front()), traits);
  });
}

// An element that is masked off is filled with zeros, so the whole view is written.
Behaviour TritonSemantics::asyncCopy(const Roles& roles) {
  return event(roles.destination, [this, buffer = roles.destination](Context& context) {
    return access(context, Who::Writer, context.uniform(buffer),
                  {.action = Action::Write, .unit = Unit::CpAsync});
  });
}

Behaviour TritonSemantics::tensorLoad(const Roles& roles) {
  // A padded row takes twice the bytes that the copy brings.
  const std::optional<MemDesc> type = memDescOf(roles.destination.getType());
  const std::int64_t bits = type ? elementBits(type->element) : 0;
  return eventOn(roles, [this, roles, bits](Context& context) {
    const Scalar buffer = context.uniform(roles.destination);
    const sync::CompletionId copy = context.machine.newCopy();
    const Flow flow =
        withMbarrier(context, roles.barriers.front().barrier, Context::MbarrierRole::Signal,
                     [&](sync::Address barrier) {
                       sync::Signal signal{barrier, copy};
                       if (buffer.view)
                         signal.bytes = boundedProduct(views[buffer.view].elementCount(), bits) / 8;
                       else
                         signal.unknownBytes = context.site();
                       context.machine.mbarriers.signalLater(context.actor(), signal);
                       return Flow::Next;
                     });
    if (flow != Flow::Next)
      return flow;
    useTensorMap(context, roles.descriptor, copy);
    return access(context, Who::Elected, buffer, {.action = Action::Write, .unit = Unit::Bulk},
                  copy);
  });
}

Behaviour TritonSemantics::tensorStore(const Roles& roles) {
  return eventOn(roles, [this, roles](Context& context) {
    const sync::Actor actor = context.actor();
    const sync::CompletionId copy = context.machine.queues.issue(actor, Unit::Bulk);
    useTensorMap(context, roles.descriptor, copy);
    const Flow flow = access(context, Who::Elected, context.uniform(roles.sources.front()),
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
      if (access(context, Who::Readers, context.uniform(source), {.unit = unit}) != Flow::Next)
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
  return eventOn(roles, [this, roles, isCopy, isSynchronous](Context& context) {
    for (const BarrierOperand& operand : roles.barriers)
      if (context.control(operand.predicate, 1))
        if (const Flow flow = withMbarrier(context, operand.barrier, Context::MbarrierRole::Signal,
                                           [](sync::Address) { return Flow::Next; });
            flow != Flow::Next)
          return flow;
    sync::Traits traits{.unit = Unit::TensorCore, .tensorCopy = isCopy};
    for (const mlir::Value source : roles.sources)
      if (access(context, Who::Elected, context.uniform(source), traits) != Flow::Next)
        return Flow::EndRun;
    traits.action = Action::Write;
    if (access(context, Who::Elected, context.uniform(roles.destination), traits) != Flow::Next)
      return Flow::EndRun;
    if (isSynchronous) {
      context.machine.queues.commit(context.actor(), Unit::TensorCore);
      context.machine.queues.wait(context.actor(), Unit::TensorCore, 0);
      crews_[context.agent.index].barrier(context);
    }
    return commitTensorCore(context, roles);
  });
}

Behaviour TritonSemantics::scratchBehaviour(mlir::Operation* op) {
  Behaviour values = scalarBehaviour(op);
  const std::optional<std::int64_t> offset = integerAttribute(op, "allocation.offset");
  if (isExplicit_ && bringsBarrier(module, op))
    values = event(values.needs, [this, run = values.run](Context& context) {
      crews_[context.agent.index].barrier(context);
      return run ? run(context) : Flow::Next;
    });
  if (!isExplicit_ || (hasOffsets_ && !offset))
    return values;
  const std::optional<Scratch> scratch = scratchOf(op);
  if (!scratch)
    return notModelled(op, "unknown-layout",
                       "has a layout that is not known, and may use scratch memory");
  if (!offset && !scratch->crossesWarps)
    return values;

  const std::int64_t size = integerAttribute(op, "allocation.size").value_or(scratch->bytes);
  const std::string name = "scratch of " + op->getName().getStringRef().str();
  const std::optional<unsigned> index = offset
                                            ? views.place(name, sync::Space::Shared, *offset, size)
                                            : views.allocate(name, sync::Space::Shared, size);
  if (!index)
    return notModelled(op, "unknown-address", "has scratch memory that does not fit");
  const Scalar buffer = views.start(View::dense(*index, 8, size));
  return event(values.needs, [this, buffer, run = values.run,
                              crossesWarps = scratch->crossesWarps](Context& context) {
    // With no barrier inside, each warp keeps to its own part of the scratch.
    access(context, crossesWarps ? Who::Writer : Who::Owner, buffer, {.action = Action::Write});
    if (crossesWarps) {
      crews_[context.agent.index].barrier(context);
      access(context, Who::Readers, buffer, {});
    }
    return run ? run(context) : Flow::Next;
  });
}

} // namespace warplint::ir
