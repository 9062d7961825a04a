// Allocations in shared and tensor memory, and the views that are taken of them.
#include "analyzer/mlir/model/layout.h"
#include "analyzer/mlir/triton/semantics.h"
#include "core/hardware.h"

namespace warplint::ir {
namespace {

constexpr std::int64_t columnBits = unitBits(sync::Space::Tensor);
constexpr std::int64_t bandBits = sync::tensorColumns * columnBits;

sync::Space spaceOf(const MemDesc& type) {
  return type.inTensorMemory ? sync::Space::Tensor : sync::Space::Shared;
}

/// Lays dimensions out one after another, least significant first.
class Placer {
public:
  Placer(View& view, Shape shape, std::int64_t stride)
      : view_(view), left_(std::move(shape)), stride_(stride) {
    view_.dimensions.assign(left_.size(), Dimension{{}});
  }

  /// Places up to `count` positions of a dimension at a stride of their own.
  void placeApart(std::size_t dimension, std::int64_t count, std::int64_t stride) {
    count = std::clamp<std::int64_t>(count, 1, std::max<std::int64_t>(left_[dimension], 1));
    view_.dimensions[dimension].digits.push_back({count, stride});
    left_[dimension] = llvm::divideCeilSigned(left_[dimension], count);
  }

  /// Places up to `count` positions of a dimension next.
  void place(std::size_t dimension, std::int64_t count) {
    placeApart(dimension, count, stride_);
    stride_ = boundedProduct(stride_, view_.dimensions[dimension].digits.back().count);
  }

  void placeAll(std::size_t dimension) { place(dimension, left_[dimension]); }
  std::int64_t left(std::size_t dimension) const { return left_[dimension]; }

  /// Places what is left in row-major order.
  void finish() {
    for (std::size_t dimension = left_.size(); dimension-- > 0;)
      if (left_[dimension] > 1 || view_.dimensions[dimension].digits.empty())
        placeAll(dimension);
  }

private:
  View& view_;
  Shape left_;
  std::int64_t stride_;
};

void placeShared(View& view, const Layout& layout, const Shape& shape) {
  const std::size_t rank = shape.size();
  const bool isPadded = layout.integer("fp4Padded").value_or(0) != 0;
  Placer placer(view, shape, view.elementBits * (isPadded ? 2 : 1));
  const Shape order = layout.list("order");
  if (const std::int64_t width = layout.integer("swizzlingByteWidth").value_or(0);
      width > 0 && rank >= 2) {
    // Rows are as wide as the swizzle, and a wider matrix is several such side by side.
    const bool isTransposed = layout.integer("transposed").value_or(0) != 0;
    const std::size_t inner = rank - (isTransposed ? 2 : 1);
    placer.place(inner, boundedProduct(width, isPadded ? 4 : 8) / view.elementBits);
    placer.placeAll(rank - (isTransposed ? 1 : 2));
    placer.placeAll(inner);
  } else if (order.size() <= rank) {
    for (const std::int64_t dimension : order)
      if (dimension >= 0 && dimension < std::ssize(order))
        placer.placeAll(rank - order.size() + dimension);
  }
  placer.finish();
  view.elementBits *= isPadded ? 2 : 1;
}

/// Rows are lanes. Two bands serve for them all, since a view takes 64 or 128 rows.
void placeTensor(View& view, const Layout& layout, const Shape& shape) {
  if (layout.integer("unpacked").value_or(0) != 0)
    view.elementBits = columnBits;
  view.elementBits *= std::clamp<std::int64_t>(layout.integer("colStride").value_or(1), 1, 32);
  Placer placer(view, shape, view.elementBits);
  if (shape.size() >= 2) {
    const std::size_t rows = shape.size() - 2;
    const std::size_t columns = shape.size() - 1;
    const std::optional<std::int64_t> blockRows = layout.integer("blockM");
    // Scales have no blocks: 32 rows, repeated in each quarter of the lanes.
    placer.placeApart(rows, blockRows ? 64 : 16, 0);
    if (blockRows != 64)
      placer.placeApart(rows, 2, bandBits);
    placer.place(columns, layout.integer("blockN").value_or(placer.left(columns)));
    if (blockRows == 64)
      placer.placeApart(placer.left(rows) > 1 ? rows : columns, 2, bandBits);
    placer.placeAll(rows);
  }
  placer.finish();
}

/// The highest digits of a dimension choose the CTA.
void placeAcrossCtas(View& view, const MemDesc& type, llvm::ArrayRef<Shape> bases) {
  for (auto [index, dimension] : llvm::enumerate(view.dimensions))
    for (std::int64_t step = 1; step < mostCtas; step *= 2)
      for (const auto [bit, basis] : llvm::enumerate(bases))
        if (basis[index] == step && dimension.size() < type.shape[index])
          dimension.digits.push_back({2, rankStride(spaceOf(type), bit)});
}

/// A buffer of this type: all of it, or only what one CTA holds.
View viewOf(const MemDesc& type, unsigned allocation, bool isWhole = true) {
  View view{allocation, std::max(elementBits(type.element), 1U)};
  const Layout none{"", mlir::DictionaryAttr::get(type.element.getContext())};
  const Layout layout = layoutOf(type.encoding).value_or(none);
  const std::vector<Shape> bases = pieceBases(type);
  const Shape shape = sharePerCta(bases, type.shape);
  if (type.inTensorMemory)
    placeTensor(view, layout, shape);
  else
    placeShared(view, layout, shape);
  if (isWhole)
    placeAcrossCtas(view, type, bases);
  return view;
}

/// How an operation turns one view into another.
struct ViewChange {
  OpKind kind = OpKind::ViewIndex;
  MemDesc source;
  MemDesc result;
  /// For a transposition.
  Shape order;
  /// Offsets that the text states, for the last dimensions.
  Shape offsets;

  std::optional<View> apply(const View& view) const {
    const std::size_t rank = view.dimensions.size();
    if (kind == OpKind::ViewReinterpret)
      return viewOf(result, view.allocation);
    if (rank != source.shape.size())
      return std::nullopt;
    if (kind == OpKind::ViewReshape)
      return source.shape == result.shape ? view : view.reshaped(result.shape);
    if (result.shape.size() > rank)
      return std::nullopt;
    View changed{view.allocation, view.elementBits};
    for (const auto [index, size] : llvm::enumerate(result.shape)) {
      const std::size_t from = kind == OpKind::ViewTranspose && index < order.size()
                                   ? order[index]
                                   : rank - result.shape.size() + index;
      if (from >= rank)
        return std::nullopt;
      changed.dimensions.push_back(view.dimensions[from].prefix(size));
    }
    return changed;
  }
};

Shape statedOffsets(const Module& module, mlir::Operation* op, std::size_t rank) {
  if (const auto column = integerAttribute(op, "N"))
    return {*column};
  if (const auto offset = integerAttribute(op, "offset")) {
    const std::int64_t dimension = integerAttribute(op, "dim").value_or(rank - 1);
    Shape offsets(std::clamp<std::int64_t>(rank - dimension, 1, std::max<std::int64_t>(rank, 1)),
                  0);
    offsets.front() = *offset;
    return offsets;
  }
  if (const auto offsets = integerList(op->getAttr("offsets")))
    return Shape(offsets->begin(), offsets->end());
  Shape offsets;
  for (const IntegerText& integer : module.textOf(op)->integers)
    offsets.push_back(integer.value);
  return offsets;
}

} // namespace

std::optional<Scalar> TritonSemantics::allocate(mlir::Value buffer, mlir::Operation* op) {
  const std::optional<MemDesc> type = memDescOf(buffer.getType());
  if (!type)
    return std::nullopt;
  const sync::Space space = spaceOf(*type);
  const std::int64_t size =
      llvm::divideCeil(viewOf(*type, 0, /*isWhole=*/false).spanBits(), unitBits(space));
  std::optional<std::int64_t> address;
  if (op && isExplicit_)
    address = integerAttribute(op, type->inTensorMemory ? "tensor_memory_col_offset"
                                                        : "allocation.offset");
  if (address && type->inTensorMemory &&
      integerAttribute(op, "tensor_memory_row_offset").value_or(0) != 0)
    *address = *address % sync::tensorColumns + sync::tensorColumns;
  const std::optional<unsigned> index =
      address ? views.place(module.nameOf(buffer), space, *address, size)
              : views.allocate(module.nameOf(buffer), space, size);
  if (!index)
    return std::nullopt;
  views.allocation(*index).isForeign = op == nullptr;
  return views.start(viewOf(*type, *index));
}

Behaviour TritonSemantics::allocation(mlir::Operation* op) {
  const Roles roles = rolesOf(module, op);
  const std::optional<Scalar> buffer =
      op->getNumResults() > 0 ? allocate(op->getResult(0), op) : std::nullopt;
  if (!buffer)
    return notModelled(op, exec::GapCode::UnknownAddress,
                       "makes a buffer of a type or size that is not known");
  if (!roles.stored)
    return computation({}, [buffer](Context& context) { return context.set(0, *buffer); });
  return event({}, [this, buffer, reach = reachOf(op, roles)](Context& context) {
    context.set(0, *buffer);
    return moveRegisters(context, *buffer, reach, {.action = sync::Action::Write});
  });
}

Behaviour TritonSemantics::viewBehaviour(mlir::Operation* op) {
  const mlir::Value base = op->getOperand(0);
  const std::optional<MemDesc> source = memDescOf(base.getType());
  const std::optional<MemDesc> result =
      op->getNumResults() == 1 ? memDescOf(op->getResult(0).getType()) : std::nullopt;
  if (!source || !result)
    return {};
  ViewChange change{flow.kindOf(op), *source, *result};
  if (const auto order = integerList(op->getAttr("order")))
    change.order.assign(order->begin(), order->end());
  else
    llvm::append_range(change.order, llvm::reverse(llvm::seq<std::int64_t>(source->shape.size())));
  if (change.kind == OpKind::ViewSubslice || change.kind == OpKind::TmemSubslice)
    change.offsets = statedOffsets(module, op, source->shape.size());

  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  llvm::DenseMap<ViewId, ViewId> known;
  return computation(operands, [change, operands, known](Context& context) mutable {
    Scalar place = context[operands.front()];
    if (!place.view)
      return context.set(0, place);
    const View& view = context.views[place.view];
    std::int64_t bits = 0;
    for (const auto [dimension, operand] : llvm::zip(view.dimensions, llvm::drop_begin(operands))) {
      Scalar index = context[operand];
      // An index from data may pick any slot, but only one that exists.
      if (index.origins.fromMemory || index.origins.fromData)
        index.bits = llvm::mod(index.bits, std::max<std::int64_t>(dimension.size(), 1));
      bits += dimension.offsetOf(index.bits);
      place.origins |= index.origins;
    }
    for (const auto [dimension, offset] :
         llvm::zip(llvm::reverse(view.dimensions), llvm::reverse(change.offsets)))
      bits += dimension.offsetOf(offset);
    place.bits += bits / unitBits(context.views.allocationOf(place.view).space);

    const auto [entry, isNew] = known.try_emplace(place.view, 0);
    if (const std::optional<View> changed = isNew ? change.apply(view) : std::nullopt)
      entry->second = context.views.intern(*changed);
    place.view = entry->second;
    return context.set(0, place);
  });
}

} // namespace warplint::ir
