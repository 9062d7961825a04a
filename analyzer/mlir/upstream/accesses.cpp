// Loads, stores and atomics of scalars, vectors and matrix fragments.
#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/interpreter/unknowns.h"
#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/upstream/semantics.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint::ir {
namespace {

using sync::Action;

/// The bytes of a value that are kept to tell it from others.
constexpr unsigned keptBytes = 8;
constexpr std::int64_t mostPieces = 4096;

/// Where a plain access has its operands.
struct PlainForm {
  Action action = Action::Read;
  unsigned base = 0;
  std::optional<unsigned> value;
};

std::optional<PlainForm> plainFormOf(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<PlainForm>>(name)
      .Cases({"memref.load", "llvm.load"}, PlainForm{Action::Read, 0})
      .Cases({"memref.store", "llvm.store"}, PlainForm{Action::Write, 1, 0})
      .Case("memref.atomic_rmw", PlainForm{Action::Update, 1, 0})
      .Case("memref.generic_atomic_rmw", PlainForm{Action::Update, 0})
      .Case("llvm.atomicrmw", PlainForm{Action::Update, 0, 1})
      .Case("llvm.cmpxchg", PlainForm{Action::Update, 0, 2})
      .Default(std::nullopt);
}

/// LLVM's numbers for atomic orderings.
enum Ordering : std::uint8_t { NotAtomic = 0, Acquire = 4, Release = 5, AcquireRelease = 6 };

std::int64_t orderingOf(mlir::Operation* op, Action action) {
  const std::int64_t memrefOrdering = action == Action::Update ? AcquireRelease : NotAtomic;
  return integerAttribute(op, "ordering")
      .value_or(integerAttribute(op, "success_ordering").value_or(memrefOrdering));
}

void passOrder(Context& context, const LanePlace& placeOf, Action action, std::int64_t ordering) {
  const auto semanticsIf = [&](Ordering own) {
    return ordering == own || ordering >= AcquireRelease ? sync::Semantics::Ordered
                                                         : sync::Semantics::Relaxed;
  };
  const sync::Actor all = context.actor();
  for (const unsigned lane : sync::LanesOf(context.lanes())) {
    const sync::Actor actor = all.withLanes(sync::laneBit(lane));
    const std::uint64_t address = placeOf(context, lane).bits;
    if (action != Action::Write)
      context.machine.flags.read(actor, address, semanticsIf(Acquire));
    if (action != Action::Read)
      context.machine.flags.write(actor, address, semanticsIf(Release));
  }
}

/// An access to a vector: for each of its dimensions, the memref's that it runs along.
struct VectorForm {
  mlir::Value base;
  llvm::SmallVector<mlir::Value> indices;
  mlir::Value stored;
  mlir::VectorType type;
  /// Nothing for one that repeats an element.
  llvm::SmallVector<std::optional<unsigned>> along;
  /// Elements past the memref's end are left out.
  bool isClipped = false;
  bool isMasked = false;
};

std::optional<VectorForm> vectorFormOf(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  const bool isTransfer = name.starts_with("vector.transfer_");
  VectorForm form;
  form.isMasked = name == "vector.maskedload" || name == "vector.maskedstore";
  if (!isTransfer && !form.isMasked && name != "vector.load" && name != "vector.store")
    return std::nullopt;
  const unsigned base = name == "vector.store" || name == "vector.transfer_write" ? 1 : 0;
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(op->getOperand(base).getType());
  if (!memref)
    return std::nullopt;
  form.base = op->getOperand(base);
  llvm::append_range(form.indices, op->getOperands().slice(base + 1, memref.getRank()));
  if (op->getNumResults() == 0)
    form.stored = base == 1 ? op->getOperand(0) : op->getOperands().back();
  form.type =
      mlir::cast<mlir::VectorType>((form.stored ? form.stored : op->getResult(0)).getType());
  if (mlir::isa<mlir::VectorType>(memref.getElementType()))
    return form;
  if (!isTransfer) {
    for (std::int64_t dimension = memref.getRank() - form.type.getRank();
         dimension < memref.getRank(); ++dimension)
      form.along.push_back(dimension < 0 ? std::nullopt : std::optional<unsigned>(dimension));
    return form;
  }
  for (const mlir::AffineExpr result :
       op->getAttrOfType<mlir::AffineMapAttr>("permutation_map").getValue().getResults()) {
    const auto dimension = mlir::dyn_cast<mlir::AffineDimExpr>(result);
    form.along.push_back(dimension ? std::optional(dimension.getPosition()) : std::nullopt);
  }
  form.isClipped = llvm::is_contained(*integerList(op->getAttr("in_bounds")), 0);
  form.isMasked = !segment(op, 3).empty();
  return form;
}

/// The offsets, in the memref's dimensions, of each contiguous piece; and a piece's elements.
std::pair<std::vector<Shape>, std::int64_t> piecesOf(const VectorForm& form) {
  auto memref = mlir::cast<mlir::MemRefType>(form.base.getType());
  const bool hasRows = !form.along.empty() && form.along.back() == memref.getRank() - 1 &&
                       memref.isLastDimUnitStride() && !form.isClipped && !form.isMasked;
  std::vector<Shape> pieces{Shape(memref.getRank(), 0)};
  for (const auto [size, dimension] :
       llvm::zip(form.type.getShape().drop_back(hasRows ? 1 : 0), form.along)) {
    const std::size_t known = pieces.size();
    for (std::int64_t step = 1; dimension && step < size && std::ssize(pieces) <= mostPieces;
         ++step)
      for (std::size_t index = 0; index < known; ++index)
        pieces.emplace_back(Shape(pieces[index]))[*dimension] += step;
  }
  return {pieces, hasRows ? form.type.getShape().back() : 1};
}

/// The rows and columns in a type such as `!gpu.mma_matrix<16x16xf16, "AOp">`.
Shape matrixShape(mlir::Type type) {
  const std::string text = textOf(type);
  llvm::StringRef rest = llvm::StringRef(text).split('<').second;
  Shape shape(2, 1);
  for (std::int64_t& size : shape)
    if (!rest.consumeInteger(10, size))
      rest.consume_front("x");
  return shape;
}

} // namespace

Flow UpstreamSemantics::accessLanes(Context& context, const LanePlace& placeOf, LaneAccess access) {
  std::array<sync::Address, sync::warpSize> addresses{};
  std::array<std::uint32_t, sync::warpSize> values{};
  sync::LaneMask lanes = 0;
  for (const unsigned lane : sync::LanesOf(context.lanes() & access.lanes)) {
    Scalar place = placeOf(context, lane);
    context.steer(place);
    if (!place.view && access.mayBeGlobal)
      continue;
    if (!place.view)
      return context.passOver("unknown-address",
                              "it is not known which buffer this operation uses");
    if (place.origins.fromData || place.origins.fromMemory) {
      // An index from data may pick any element, but only one that exists.
      const Allocation& allocation = views.allocationOf(place.view);
      const sync::Address start = sync::inCta(context.cta(), allocation.address);
      access.traits.dataDependent |= place.origins.fromData;
      if (!context.isInBounds(place, access.size) && access.size > 0 &&
          allocation.size >= access.size)
        place.bits = start + static_cast<std::uint64_t>(place.bits) / access.size %
                                 (allocation.size / access.size) * access.size;
    }
    if (!context.isInBounds(place, access.size)) {
      if (!access.traits.guessed &&
          context.leaveBounds(place, access.size, access.traits, lane) != Flow::Next)
        return Flow::EndRun;
      continue;
    }
    lanes |= sync::laneBit(lane);
    addresses[lane] = place.bits;
    if (access.traits.action != Action::Read && (!access.stored || access.size > keptBytes))
      contents_.forget(place.bits, access.size);
    if (access.stored) {
      const Scalar& value = context[access.stored][lane];
      values[lane] = exec::scramble(value.bits);
      contents_.write(place.bits, std::min(access.size, keptBytes),
                      {static_cast<std::uint64_t>(value.bits), value.origins.taint});
    }
  }
  if (!lanes)
    return Flow::Next;
  const sync::Actor actor = context.actor().withLanes(lanes);
  const sync::Unit unit = access.traits.unit;
  context.machine.memory.access(
      actor, {.traits = access.traits,
              .completion = unit == sync::Unit::Thread ? sync::noCompletion
                                                       : context.machine.queues.issue(actor, unit),
              .addresses = addresses.data(),
              .size = access.size,
              .values = access.stored ? values.data() : nullptr});
  return Flow::Next;
}

Flow UpstreamSemantics::accessView(Context& context, const sync::Actor& actor, const Scalar& place,
                                   const sync::Traits& traits, sync::CompletionId completion) {
  context.steer(place);
  if (!place.view)
    return context.passOver("unknown-address", "it is not known which buffer this operation uses");
  if (const std::int64_t span = context.spanOf(place); !context.isInBounds(place, span))
    return context.leaveBounds(place, span, traits, sync::firstLane(actor.lanes));
  const llvm::SmallVector<sync::Range> ranges = context.touch(place);
  for (const sync::Range& range : ranges)
    if (traits.action != Action::Read)
      contents_.forget(range.address, range.size);
  context.machine.memory.access(
      actor,
      {.traits = traits, .completion = completion, .ranges = {ranges.data(), ranges.size()}});
  return Flow::Next;
}

Scalar UpstreamSemantics::valueAt(Context& context, const Scalar& place, mlir::Type type) const {
  const auto size = static_cast<unsigned>(std::min<std::int64_t>(bytesOf(type), keptBytes));
  const std::optional<exec::Value> known =
      place.view ? contents_.read(place.bits, size) : std::nullopt;
  if (!known)
    return dataValue(context, type, place.bits, place.origins.chosen());
  const auto bits = static_cast<std::int64_t>(known->bits);
  return {isScalarInteger(type) ? wrapTo(type, bits) : bits, Origins::ofTaint(known->taint)};
}

UpstreamSemantics::Answer UpstreamSemantics::plainAccess(mlir::Operation* op) {
  const std::optional<PlainForm> form = plainFormOf(op->getName().getStringRef());
  if (!form)
    return std::nullopt;
  const mlir::Value base = op->getOperand(form->base);
  const bool isMemref = mlir::isa<mlir::MemRefType>(base.getType());
  const mlir::ValueRange indices =
      isMemref ? op->getOperands().drop_front(form->base + 1) : mlir::ValueRange();
  const LanePlace placeOf = elementPlace(base, indices);
  const mlir::Value result = op->getNumResults() > 0 ? op->getResult(0) : nullptr;
  llvm::SmallVector<mlir::Value> needs = valuesOf(base, indices);
  if (!mayBeShared(base))
    return computation(needs, [=, this](Context& context) {
      if (context.hasUniformOperands() && isScalarInteger(result.getType()))
        return context.set(
            0, globalInteger(context, result, placeOf(context, sync::firstLane(context.lanes()))));
      return context.compute(0, [&](unsigned lane) {
        return valueAt(context, placeOf(context, lane), result.getType());
      });
    });

  const mlir::Value value = form->value ? op->getOperand(*form->value) : result;
  const std::int64_t ordering = orderingOf(op, form->action);
  LaneAccess access{
      {.action = form->action},
      static_cast<std::uint32_t>(std::min<std::int64_t>(bytesOf(value.getType()), 1 << 24))};
  access.mayBeGlobal = !isSharedType(base.getType());
  access.traits.strength = ordering != NotAtomic      ? sync::Strength::Strong
                           : op->hasAttr("volatile_") ? sync::Strength::Volatile
                                                      : sync::Strength::Weak;
  if (form->action == Action::Write)
    needs.push_back(access.stored = value);
  return event(needs, [=, this](Context& context) {
    if (result)
      context.compute(0, [&](unsigned lane) {
        return valueAt(context, placeOf(context, lane), value.getType());
      });
    const Flow flow = accessLanes(context, placeOf, access);
    if (ordering != NotAtomic && context.machine.config.checkOrder)
      passOrder(context, placeOf, access.traits.action, ordering);
    return flow;
  });
}

UpstreamSemantics::Answer UpstreamSemantics::vectorAccess(mlir::Operation* op) {
  const std::optional<VectorForm> form = vectorFormOf(op);
  if (!form || !mayBeShared(form->base))
    return std::nullopt;
  const auto [pieces, length] = piecesOf(*form);
  if (std::ssize(pieces) > mostPieces)
    return notModelled(op, "too-large", "moves too large a vector");
  const mlir::Type element = mlir::cast<mlir::MemRefType>(form->base.getType()).getElementType();
  LaneAccess access{
      {.action = form->stored ? Action::Write : Action::Read, .guessed = form->isMasked},
      static_cast<std::uint32_t>(
          std::min<std::int64_t>(boundedProduct(bytesOf(element), length), 1 << 24)),
      form->stored};
  llvm::SmallVector<mlir::Value> needs = valuesOf(form->base, form->indices);
  needs.push_back(form->stored);
  const LanePlace first = elementPlace(form->base, form->indices);
  return event(needs, [=, this, form = *form, pieces = pieces](Context& context) {
    context.compute(
        0, [&](unsigned lane) { return valueAt(context, first(context, lane), form.type); });
    for (const Shape& piece : pieces) {
      LaneAccess part = access;
      std::array<Scalar, sync::warpSize> places;
      for (const unsigned lane : sync::LanesOf(context.lanes())) {
        Scalar& place = places[lane] = first(context, lane);
        if (!place.view)
          continue;
        for (const auto [dimension, index, step] :
             llvm::zip(views[place.view].dimensions, form.indices, piece)) {
          place.bits += dimension.offsetOf(step) / 8;
          if (form.isClipped && context[index][lane].bits >= dimension.size() - step)
            part.lanes &= ~sync::laneBit(lane);
        }
      }
      if (accessLanes(
              context, [&](Context&, unsigned lane) { return places[lane]; }, part) != Flow::Next)
        return Flow::EndRun;
    }
    return Flow::Next;
  });
}

UpstreamSemantics::Answer UpstreamSemantics::matrixAccess(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  const bool isFragment =
      name == "gpu.subgroup_mma_load_matrix" || name == "gpu.subgroup_mma_store_matrix";
  if (!isFragment && name != "nvgpu.ldmatrix" && name != "nvvm.ldmatrix" && name != "nvvm.stmatrix")
    return std::nullopt;
  const sync::Traits traits{.action = op->getNumResults() > 0 ? Action::Read : Action::Write};
  const mlir::Value base = op->getOperand(name == "gpu.subgroup_mma_store_matrix" ? 1 : 0);
  if (!mayBeShared(base))
    return std::nullopt;
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(base.getType());
  const mlir::ValueRange indices = op->getOperands().take_back(memref ? memref.getRank() : 0);
  const LanePlace placeOf = elementPlace(base, indices);
  if (!isFragment) {
    // Each of the first lanes gives the address of one row of 16 bytes.
    const std::int64_t tiles =
        integerAttribute(op, memref ? "numTiles" : "num").value_or(op->getNumOperands() - 1);
    const LaneAccess access{
        traits, 16, nullptr,
        llvm::maskTrailingOnes<sync::LaneMask>(8 * std::clamp<std::int64_t>(tiles, 1, 4))};
    return event(valuesOf(base, indices), [=, this](Context& context) {
      context.computeEach(0, [&](unsigned lane) {
        return dataValue(context, base.getType(), placeOf(context, lane).bits);
      });
      context.machine.threads.meet(context.actor().warp);
      const Flow flow = accessLanes(context, placeOf, access);
      context.machine.threads.meet(context.actor().warp);
      return flow;
    });
  }
  Shape shape =
      matrixShape((traits.action == Action::Read ? op->getResult(0) : op->getOperand(0)).getType());
  if (op->hasAttr("transpose"))
    std::swap(shape[0], shape[1]);
  const std::int64_t leading = integerAttribute(op, "leadDimension").value_or(shape[1]);
  return event(valuesOf(base, indices), [=, this](Context& context) {
    Scalar place = placeOf(context, sync::firstLane(context.lanes()));
    if (place.view) {
      View view =
          View::dense(views[place.view].allocation, elementBits(memref.getElementType()), shape);
      view.dimensions.front().digits.front().stride = boundedProduct(leading, view.elementBits);
      place.view = views.intern(view);
    }
    return accessView(context, context.actor(), place, traits, sync::noCompletion);
  });
}

} // namespace warplint::ir
