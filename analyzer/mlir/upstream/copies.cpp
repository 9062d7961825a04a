// Asynchronous work: cp.async, bulk and tensor copies, and wgmma.
#include "analyzer/exec/footprint.h"
#include "analyzer/mlir/interpreter/wgmma_registers.h"
#include "analyzer/mlir/upstream/semantics.h"

namespace warplint::ir {
namespace {

using sync::Action;
using sync::Unit;

/// Of each 64 rows of an accumulator, warp w of the warpgroup has those from 16 w on.
constexpr unsigned rowsOfWarp = 16;

unsigned warpInWarpgroup(const Context& context) {
  return context.agent.index % context.machine.config.warpsPerCta() % 4;
}

std::optional<BulkForm> bulkFormOf(mlir::Operation* op) {
  llvm::StringRef name = op->getName().getStringRef();
  const auto operand = [&](unsigned index) { return op->getOperand(index); };
  const auto optional = [&](unsigned group) { return optionalSegment(op, group); };
  if (name == "nvgpu.tma.async.load")
    return BulkForm{.target = operand(0),
                    .barrier = {operand(1), optional(4)},
                    .multicast = optional(5),
                    .predicate = optional(6)};
  if (name == "nvgpu.tma.async.store")
    return BulkForm{.source = operand(0), .predicate = optional(3)};
  if (!name.consume_front("nvvm.cp.async.bulk."))
    return std::nullopt;
  if (name == "shared.cluster.global")
    return BulkForm{.target = operand(0),
                    .barrier = {operand(2)},
                    .size = operand(3),
                    .multicast = optional(4)};
  if (name == "shared.cluster.shared.cta")
    return BulkForm{
        .source = operand(1), .target = operand(0), .barrier = {operand(2)}, .size = operand(3)};
  if (name == "global.shared.cta")
    return BulkForm{.source = operand(1), .size = operand(2)};
  if (name == "tensor.shared.cluster.global")
    return BulkForm{.target = operand(0),
                    .barrier = {optional(3)},
                    .map = operand(1),
                    .multicast = optional(5),
                    .predicate = optional(7)};
  if (name == "tensor.global.shared.cta" || name == "tensor.reduce")
    return BulkForm{.source = operand(1), .map = operand(0), .predicate = optional(4)};
  return std::nullopt;
}

/// The part of A or B that one warp's `nvvm.wgmma.mma_async` reads.
exec::MatrixTile tileOf(mlir::Operation* op, bool isA) {
  std::string shape;
  llvm::raw_string_ostream(shape) << op->getAttr("shape");
  unsigned columns = 8;
  llvm::StringRef(shape).split(" n = ").second.split(',').first.getAsInteger(10, columns);
  const std::string type = enumAttribute(op, isA ? "typeA" : "typeB");
  return {.rows = isA ? rowsOfWarp : columns,
          .elementBytes = type == "tf32"          ? 4U
                          : type.ends_with("f16") ? 2U
                                                  : 1U,
          .transposed = enumAttribute(op, isA ? "layoutA" : "layoutB") == (isA ? "col" : "row")};
}

Behaviour wgmma(mlir::Operation* op) {
  const llvm::SmallVector<mlir::Value> descriptors(op->getOperands().drop_front());
  const std::array tiles{tileOf(op, /*isA=*/true), tileOf(op, /*isA=*/false)};
  mlir::Operation* writer = op->getOperand(0).getDefiningOp();
  const bool isFresh =
      writer && writer->getName() != op->getName() && !isControlFlow(kindOf(writer));
  return event(descriptors, [=](Context& context) {
    const sync::Actor actor = context.actor();
    sync::Machine& machine = context.machine;
    if (!context.agent.wgmma.isFenced && (isFresh || context.agent.wgmma.issued.empty()))
      machine.log.report(sync::Fault::WgmmaFence, sync::Pattern::RegistersNotFenced,
                         machine.log.party(actor, Action::Update, Unit::Wgmma));
    const sync::CompletionId completion = machine.queues.issue(actor, Unit::Wgmma);
    for (const auto [index, descriptor] : llvm::enumerate(descriptors)) {
      exec::MatrixTile tile = tiles[index];
      tile.firstRow = index == 0 ? warpInWarpgroup(context) * rowsOfWarp : 0;
      const Origins origins = context.uniform(descriptor).origins;
      auto ranges =
          exec::footprintOf(context.control(descriptor), exec::DescriptorFormat::Wgmma, tile);
      if (!ranges || origins.fromData || origins.fromInput)
        return context.passOver("unknown-address", "it is not known which bytes this wgmma reads");
      for (sync::Range& range : *ranges)
        range.address = sync::inCta(context.cta(), range.address);
      machine.memory.access(
          actor, {.traits = {.unit = Unit::Wgmma}, .completion = completion, .ranges = *ranges});
    }
    return context.set(0, issueWgmma(context));
  });
}

} // namespace

UpstreamSemantics::Answer UpstreamSemantics::asyncCopy(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name != "nvgpu.device_async_copy" && name != "nvvm.cp.async.shared.global")
    return std::nullopt;
  const mlir::Value target = op->getOperand(0);
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(target.getType());
  const mlir::ValueRange indices = segment(op, 1);
  const std::int64_t size =
      memref ? integerAttribute(op, "dstElements").value_or(0) * memref.getElementTypeBitWidth() / 8
             : integerAttribute(op, "size").value_or(0);
  const LaneAccess access{{.action = Action::Write, .unit = Unit::CpAsync},
                          static_cast<std::uint32_t>(size)};
  return event(valuesOf(target, indices),
               [this, access, placeOf = elementPlace(target, indices)](Context& context) {
                 return accessLanes(context, placeOf, access);
               });
}

Flow UpstreamSemantics::accessBulk(Context& context, const BulkForm& form, const sync::Actor& actor,
                                   Scalar place, Action action, sync::CompletionId completion) {
  const unsigned lane = sync::firstLane(actor.lanes);
  const auto touch = [&](std::int64_t offset, std::int64_t size, bool isGuess) {
    const ViewId view = views.intern(View::dense(views[place.view].allocation, 8, size));
    return accessView(context, actor, {place.bits + offset, place.origins, view},
                      {.action = action, .unit = Unit::Bulk, .guessed = isGuess}, completion);
  };
  if (!place.view || (!form.size && !form.map))
    return accessView(context, actor, place, {.action = action, .unit = Unit::Bulk}, completion);
  if (form.size) {
    place.origins |= context[form.size][lane].origins;
    return touch(0, context[form.size][lane].bits, /*isGuess=*/false);
  }
  // The size is in the opaque tensor map.
  const sync::SizeId map = context[form.map][lane].bits;
  const Allocation& allocation = views.allocationOf(place.view);
  if (!context.isInBounds(place, exec::smallestCopy) || !hasCopySizes_) {
    if (context.isInBounds(place, exec::smallestCopy))
      copySizes_.noteCopy(map, place.bits, allocation.address + allocation.size);
    return touch(0, exec::smallestCopy, /*isGuess=*/false);
  }
  const exec::CopySize size = copySizes_.sizeOf(map);
  const std::uint32_t likely =
      action == Action::Write ? size.likely
                              : context.machine.memory.stagedBytes(place.bits, size.room).inAll;
  const Flow flow = touch(0, size.certain, /*isGuess=*/false);
  const bool hasRest = likely > size.certain && context.isInBounds(place, likely);
  return flow == Flow::Next && hasRest
             ? touch(size.certain, likely - size.certain, /*isGuess=*/true)
             : flow;
}

Flow UpstreamSemantics::loadBulk(Context& context, const BulkForm& form, const sync::Actor& actor,
                                 sync::Address barrier) {
  const unsigned lane = sync::firstLane(actor.lanes);
  Scalar place = elementPlace(form.target)(context, lane);
  sync::Signal signal{barrier};
  if (form.map || !place.view)
    signal.unknownBytes = form.map ? context[form.map][lane].bits : context.site();
  else
    signal.bytes =
        form.size
            ? context[form.size][lane].bits
            : boundedProduct(views[place.view].elementCount(), views[place.view].elementBits) / 8;

  llvm::SmallVector<sync::Address, 2> barriers;
  const auto mask =
      static_cast<std::uint16_t>(form.multicast ? context[form.multicast][lane].bits : 0);
  for (const unsigned rank : sync::LanesOf(mask))
    barriers.push_back(sync::inCta(rank, barrier));
  if (mask >> context.machine.config.ctas)
    return context.giveUp(
        "cluster", "this copy goes to CTAs outside the cluster; give its shape with --cluster");
  if (barriers.empty())
    barriers.push_back(barrier);
  for (const sync::Address address : barriers)
    if (!context.machine.mbarriers.exists(address))
      return context.awaitMbarrier(address);

  for (const sync::Address address : barriers) {
    signal.barrier = address;
    signal.completion = context.machine.newCopy();
    place.bits = mask ? sync::inCta(sync::rankOf(address), place.bits) : place.bits;
    if ((form.source && accessBulk(context, form, actor, elementPlace(form.source)(context, lane),
                                   Action::Read, signal.completion) != Flow::Next) ||
        accessBulk(context, form, actor, place, Action::Write, signal.completion) != Flow::Next)
      return Flow::EndRun;
    context.machine.mbarriers.signalLater(actor, signal);
  }
  return Flow::Next;
}

UpstreamSemantics::Answer UpstreamSemantics::bulkCopy(mlir::Operation* op) {
  const std::optional<BulkForm> found = bulkFormOf(op);
  if (!found)
    return std::nullopt;
  const BulkForm form = *found;
  // Each lane that gets here issues a copy of its own.
  const auto issue = [this, form](Context& context, const sync::Actor& issuers,
                                  sync::Address barrier) {
    for (const unsigned lane : sync::LanesOf(issuers.lanes)) {
      const sync::Actor actor = issuers.withLanes(sync::laneBit(lane));
      const Flow flow =
          form.target ? loadBulk(context, form, actor, barrier)
                      : accessBulk(context, form, actor, elementPlace(form.source)(context, lane),
                                   Action::Read, context.machine.queues.issue(actor, Unit::Bulk));
      if (flow != Flow::Next)
        return flow;
    }
    return Flow::Next;
  };
  Behaviour behaviour =
      event({form.source, form.target, form.barrier.base, form.barrier.index, form.size, form.map,
             form.multicast},
            [=](Context& context) {
              if (!form.target)
                return issue(context, context.actor(), 0);
              return forEachMbarrier(context, form.barrier, Context::MbarrierRole::Signal,
                                     [&](const sync::Actor& actor, sync::Address barrier) {
                                       return issue(context, actor, barrier);
                                     });
            });
  behaviour.predicate = form.predicate;
  return behaviour;
}

UpstreamSemantics::Answer UpstreamSemantics::warpgroupOperation(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "nvgpu.warpgroup.mma.store" && mayBeShared(op->getOperand(1)))
    return event(op->getOperand(1), [this, target = op->getOperand(1)](Context& context) {
      Scalar place = context.uniform(target);
      if (place.view && views[place.view].dimensions.size() == 2) {
        View view = views[place.view];
        const Dimension rows = view.dimensions.front();
        view.dimensions.front() = {
            {{rowsOfWarp, rows.offsetOf(1)},
             {rows.size() / (4 * rowsOfWarp), rows.offsetOf(4 * rowsOfWarp)}}};
        place.bits += rows.offsetOf(warpInWarpgroup(context) * rowsOfWarp) / 8;
        place.view = views.intern(view);
      }
      return accessView(context, context.actor(), place, {.action = Action::Write},
                        sync::noCompletion);
    });
  if (name == "nvvm.wgmma.mma_async")
    return wgmma(op);
  if (name == "nvvm.wgmma.fence.aligned")
    return event({}, [](Context& context) {
      context.agent.wgmma.isFenced = true;
      return Flow::Next;
    });
  if (name != "nvgpu.warpgroup.mma")
    return std::nullopt;
  // It lowers to a fence, the MMAs, a commit, and a wait for all but `waitGroup` groups.
  const unsigned keep = sync::groupsInFlight(integerAttribute(op, "waitGroup").value_or(1));
  const llvm::SmallVector<mlir::Value> matrices(op->getOperands().take_front(2));
  return event(matrices, [=, this](Context& context) {
    const sync::Actor actor = context.actor();
    if (context.hasYielded()) {
      context.machine.queues.wait(actor, Unit::Wgmma, keep);
      awaitWgmma(context, keep);
      return Flow::Next;
    }
    const sync::CompletionId completion = context.machine.queues.issue(actor, Unit::Wgmma);
    for (const mlir::Value matrix : matrices)
      if (accessView(context, actor, context.uniform(matrix), {.unit = Unit::Wgmma}, completion) !=
          Flow::Next)
        return Flow::EndRun;
    context.set(0, issueWgmma(context));
    context.machine.queues.commit(actor, Unit::Wgmma);
    commitWgmma(context);
    return context.yield();
  });
}

} // namespace warplint::ir
