#include "analyzer/mlir/triton/scratch.h"

#include "analyzer/mlir/interpreter/view.h"
#include "analyzer/mlir/model/layout.h"
#include "analyzer/mlir/model/operations.h"

namespace warplint::ir {
namespace {

/// The coordinates that sums of some bases reach.
class Span {
public:
  Span& add(llvm::ArrayRef<Shape> bases) {
    for (const Shape& basis : bases)
      if (Shape rest = reduce(basis); !isZero(rest))
        bases_.push_back(std::move(rest));
    return *this;
  }

  bool holds(const Shape& vector) const { return isZero(reduce(vector)); }
  std::int64_t size() const { return std::int64_t{1} << std::min<std::size_t>(bases_.size(), 40); }

  static bool isZero(const Shape& vector) {
    return llvm::all_of(vector, [](std::int64_t entry) { return entry == 0; });
  }
  static Shape sum(Shape first, const Shape& second) {
    for (auto [entry, other] : llvm::zip(first, second))
      entry ^= other;
    return first;
  }

private:
  /// Each basis lacks the leading bits of those before it, so one pass clears them all.
  Shape reduce(Shape vector) const {
    for (const Shape& basis : bases_)
      vector = std::min(vector, sum(vector, basis));
    return vector;
  }

  std::vector<Shape> bases_;
};

/// Whether each holder in `to` gets only what the same holder has in `from`.
bool staysPut(const Span& held, llvm::ArrayRef<Shape> wanted, llvm::ArrayRef<Shape> from,
              llvm::ArrayRef<Shape> to) {
  return from.size() == to.size() &&
         llvm::all_of(wanted, [&](const Shape& basis) { return held.holds(basis); }) &&
         llvm::all_of(llvm::zip(from, to), [&](const auto& pair) {
           return held.holds(Span::sum(std::get<0>(pair), std::get<1>(pair)));
         });
}

std::int64_t bytesOf(mlir::Type type, std::int64_t elements) {
  return boundedProduct(elements, std::max(elementBits(type) / 8, 1U));
}

std::int64_t elementsOf(mlir::Type type) {
  std::int64_t count = 1;
  if (const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type))
    for (const std::int64_t size : tensor.getShape())
      count = boundedProduct(count, std::max<std::int64_t>(size, 1));
  return count;
}

/// How many warps hold different parts of one line along `axis`.
std::int64_t warpsAlong(const Distribution& layout, std::size_t axis) {
  const auto moves = [&](const Shape& basis) { return axis < basis.size() && basis[axis] != 0; };
  return std::int64_t{1} << std::min<std::ptrdiff_t>(llvm::count_if(layout.warps, moves), 10);
}

std::optional<Scratch> conversionScratch(mlir::Type source, mlir::Type result) {
  if (source == result)
    return Scratch();
  const std::optional<Distribution> from = distributionOf(source);
  const std::optional<Distribution> to = distributionOf(result);
  if (!from || !to)
    return std::nullopt;
  std::vector<Shape> wanted = to->registers;
  llvm::append_range(wanted, to->lanes);
  const bool crossesWarps =
      !staysPut(Span().add(from->registers).add(from->lanes), wanted, from->warps, to->warps);
  // What the lanes of one store and of one load touch must be there at the same time.
  const Span tile = Span().add(from->lanes).add(from->warps).add(to->lanes).add(to->warps);
  return Scratch{bytesOf(source, tile.size()), crossesWarps};
}

/// A reduction or scan exchanges one partial result for each line and each warp along it.
std::optional<Scratch> lineScratch(mlir::Operation* op) {
  const mlir::Type type = op->getOperand(0).getType();
  const std::optional<Distribution> layout = distributionOf(type);
  const auto axis = static_cast<std::size_t>(integerAttribute(op, "axis").value_or(0));
  if (!layout || axis >= mlir::cast<mlir::RankedTensorType>(type).getShape().size())
    return std::nullopt;
  const std::int64_t warps = warpsAlong(*layout, axis);
  const std::int64_t lines =
      elementsOf(type) / mlir::cast<mlir::RankedTensorType>(type).getDimSize(axis);
  Scratch scratch{0, warps > 1};
  for (const mlir::Type operand : op->getOperandTypes())
    scratch.bytes += bytesOf(operand, lines * warps);
  return scratch;
}

std::optional<Scratch> gatherScratch(mlir::Operation* op) {
  const mlir::Type type = op->getOperand(0).getType();
  const std::optional<Distribution> source = distributionOf(type);
  const std::optional<Distribution> indices = distributionOf(op->getOperand(1).getType());
  const auto axis = static_cast<std::size_t>(integerAttribute(op, "axis").value_or(0));
  if (!source || !indices)
    return std::nullopt;
  const bool isLocal = warpsAlong(*source, axis) == 1 && warpsAlong(*indices, axis) == 1 &&
                       source->warps == indices->warps;
  return Scratch{bytesOf(type, elementsOf(type)), !isLocal};
}

/// One thread runs an atomic for all that hold the element, and must tell them the result.
std::optional<Scratch> atomicScratch(mlir::Operation* op) {
  if (op->use_empty())
    return Scratch();
  const mlir::Type type = op->getResult(0).getType();
  const std::int64_t bytes = bytesOf(type, elementsOf(type));
  if (!mlir::isa<mlir::RankedTensorType>(type))
    return Scratch{bytes, true};
  const std::optional<Distribution> layout = distributionOf(type);
  if (!layout)
    return std::nullopt;
  return Scratch{bytes, llvm::any_of(layout->warps, Span::isZero)};
}

} // namespace

std::optional<Scratch> scratchOf(mlir::Operation* op) {
  const mlir::Type result = op->getNumResults() > 0 ? op->getResult(0).getType() : nullptr;
  switch (kindOf(op)) {
  case OpKind::ConvertLayout: return conversionScratch(op->getOperand(0).getType(), result);
  case OpKind::Reduce:
  case OpKind::Scan: return lineScratch(op);
  case OpKind::Gather: return gatherScratch(op);
  case OpKind::Atomic: return atomicScratch(op);
  case OpKind::Histogram: return Scratch{result ? bytesOf(result, elementsOf(result)) : 0, true};
  default: return Scratch();
  }
}

bool crossesCtas(mlir::Operation* op) {
  const OpKind kind = kindOf(op);
  if (op->use_empty() || op->getNumOperands() == 0)
    return false;
  const std::optional<Distribution> from = distributionOf(op->getOperand(0).getType());
  const std::optional<Distribution> to = distributionOf(op->getResult(0).getType());
  if (kind == OpKind::Atomic)
    return !to || llvm::any_of(to->ctas, Span::isZero);
  if (kind == OpKind::ConvertLayout && from && to) {
    const Span held = Span().add(from->registers).add(from->lanes).add(from->warps);
    std::vector<Shape> wanted = to->registers;
    llvm::append_range(wanted, to->lanes);
    llvm::append_range(wanted, to->warps);
    return !staysPut(held, wanted, from->ctas, to->ctas);
  }
  const auto axis = static_cast<std::size_t>(integerAttribute(op, "axis").value_or(0));
  return kind == OpKind::Reduce && from && llvm::any_of(from->ctas, [&](const Shape& basis) {
           return axis < basis.size() && basis[axis] != 0;
         });
}

// Of the threads that hold an element, one stores it and all load it.
std::optional<Handover> handoverOf(mlir::Type stored, mlir::Type loaded, unsigned warps) {
  if (const mlir::Type pointee = pointeeOf(stored)) {
    if (mlir::isa<mlir::TensorType>(pointee))
      return std::nullopt;
    return warps > 1 ? Handover::BetweenWarps : Handover::BetweenLanes;
  }
  const std::optional<Distribution> from = distributionOf(stored);
  const std::optional<Distribution> to = distributionOf(loaded);
  if (!from || !to)
    return std::nullopt;
  if (haveSameOwners(stored, loaded))
    return Handover::None;
  std::vector<Shape> wanted = to->registers;
  llvm::append_range(wanted, to->lanes);
  const bool keepsToWarp =
      llvm::none_of(from->warps, Span::isZero) &&
      staysPut(Span().add(from->registers).add(from->lanes), wanted, from->warps, to->warps);
  return keepsToWarp ? Handover::BetweenLanes : Handover::BetweenWarps;
}

bool haveSameOwners(mlir::Type first, mlir::Type second) {
  const std::optional<Distribution> from = distributionOf(first);
  const std::optional<Distribution> to = distributionOf(second);
  if (!from || !to)
    return first == second;
  const Span held = Span().add(from->registers);
  return llvm::none_of(from->lanes, Span::isZero) && llvm::none_of(from->warps, Span::isZero) &&
         staysPut(held, to->registers, from->lanes, to->lanes) &&
         staysPut(held, {}, from->warps, to->warps);
}

} // namespace warplint::ir
