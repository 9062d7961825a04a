#include "analyzer/mlir/model/layout.h"

#include "analyzer/mlir/model/operations.h"

namespace warplint::ir {
namespace {

constexpr std::int64_t largestExtent = std::int64_t{1} << 30;

bool isSize(std::int64_t size) {
  return size > 0 && size <= largestExtent && llvm::isPowerOf2_64(size);
}

/// Hands out the bits of a tensor's coordinates, lowest first, to registers, lanes and warps.
class Tiler {
public:
  explicit Tiler(const Shape& shape) : shape_(shape), covered_(shape.size(), 1) {}

  /// Gives `level` the next `count` positions along `dimension`. Past the end, elements repeat.
  void spread(std::vector<Shape>& level, std::size_t dimension, std::int64_t count) {
    for (; count > 1; count /= 2) {
      Shape& basis = level.emplace_back(shape_.size(), 0);
      if (covered_[dimension] < shape_[dimension])
        basis[dimension] = std::exchange(covered_[dimension], covered_[dimension] * 2);
    }
  }

  void repeat(std::vector<Shape>& level, std::int64_t count) const {
    for (; count > 1; count /= 2)
      level.emplace_back(shape_.size(), 0);
  }

  /// Gives `level` all that is left along `dimension`.
  void fill(std::vector<Shape>& level, std::size_t dimension) {
    spread(level, dimension, shape_[dimension] / covered_[dimension]);
  }

private:
  Shape shape_;
  Shape covered_;
};

bool areSizes(const Shape& sizes, std::size_t rank) {
  return sizes.size() == rank && llvm::all_of(sizes, isSize);
}

bool isOrder(const Shape& order, std::size_t rank) {
  return order.size() == rank && llvm::all_of(llvm::seq<std::int64_t>(rank), [&](auto dimension) {
           return llvm::is_contained(order, dimension);
         });
}

std::optional<Distribution> blocked(const Layout& layout, const Shape& shape) {
  const Shape order = layout.list("order");
  if (!isOrder(order, shape.size()))
    return std::nullopt;
  Distribution result;
  Tiler tiler(shape);
  for (const auto& [name, level] :
       {std::pair{"sizePerThread", &result.registers}, std::pair{"threadsPerWarp", &result.lanes},
        std::pair{"warpsPerCTA", &result.warps}}) {
    const Shape sizes = layout.list(name);
    if (!areSizes(sizes, shape.size()))
      return std::nullopt;
    for (const std::int64_t dimension : order)
      tiler.spread(*level, dimension, sizes[dimension]);
  }
  for (const std::int64_t dimension : order)
    tiler.fill(result.registers, dimension);
  return result;
}

/// The accumulator of an MMA (`operand` -1), or its operand 0 or 1, of which a thread holds
/// `width` neighbours along K.
std::optional<Distribution> mma(const Layout& layout, const Shape& shape, std::int64_t operand,
                                std::int64_t width) {
  const Shape warps = layout.list("warpsPerCTA");
  const std::int64_t version = layout.integer("versionMajor").value_or(0);
  if (shape.size() < 2 || !areSizes(warps, shape.size()) || !isSize(width) || version < 2)
    return std::nullopt;
  const std::size_t rows = shape.size() - 2;
  const std::size_t columns = shape.size() - 1;
  const std::size_t inner = operand == 1 ? rows : columns;
  const std::size_t outer = operand == 1 ? columns : rows;
  const Shape instruction = layout.list("instrShape");
  const bool isWide = operand < 0 && version == 3 && instruction.size() == 3;

  Distribution result;
  Tiler tiler(shape);
  tiler.spread(result.registers, inner, width);
  tiler.spread(result.lanes, inner, 4);
  tiler.spread(result.lanes, outer, 8);
  tiler.spread(result.registers, outer, operand == 1 ? 1 : 2);
  tiler.spread(result.registers, inner, operand >= 0 ? 2 : isWide ? instruction[1] / 8 : 1);
  // wgmma numbers its warps down the rows first, mma.sync along the columns.
  for (const std::size_t dimension : {version == 3 ? rows : columns, version == 3 ? columns : rows})
    if (operand >= 0 && dimension == inner)
      tiler.repeat(result.warps, warps[dimension]);
    else
      tiler.spread(result.warps, dimension, warps[dimension]);
  for (std::size_t batch = rows; batch-- > 0;)
    tiler.spread(result.warps, batch, warps[batch]);
  tiler.fill(result.registers, inner);
  tiler.fill(result.registers, outer);
  for (std::size_t batch = rows; batch-- > 0;)
    tiler.fill(result.registers, batch);
  return result;
}

std::optional<std::vector<Shape>> basesOf(const Layout& layout, llvm::StringRef name,
                                          const Shape& shape) {
  std::vector<Shape> bases;
  const auto list = layout.parameters.getAs<mlir::ArrayAttr>(name);
  for (const mlir::Attribute entry : list ? list.getValue() : llvm::ArrayRef<mlir::Attribute>()) {
    const auto basis = integerList(entry);
    if (!basis || basis->size() != shape.size())
      return std::nullopt;
    for (auto [step, size] : llvm::zip(bases.emplace_back(basis->begin(), basis->end()), shape))
      step &= size - 1;
  }
  return bases;
}

std::optional<Distribution> linear(const Layout& layout, const Shape& shape) {
  const auto registers = basesOf(layout, "register", shape);
  const auto lanes = basesOf(layout, "lane", shape);
  const auto warps = basesOf(layout, "warp", shape);
  const auto ctas = basesOf(layout, "block", shape);
  if (!registers || !lanes || !warps || !ctas)
    return std::nullopt;
  Distribution result{*registers, *lanes, *warps, *ctas};
  // A tensor that is larger than the layout's tile repeats it in registers.
  for (std::size_t dimension = shape.size(); dimension-- > 0;) {
    std::int64_t reached = 0;
    for (const auto* level : {&*registers, &*lanes, &*warps, &*ctas})
      for (const Shape& basis : *level)
        reached |= basis[dimension];
    for (std::int64_t step = llvm::NextPowerOf2(reached); step < shape[dimension]; step *= 2)
      result.registers.emplace_back(shape.size(), 0)[dimension] = step;
  }
  return result;
}

std::optional<Distribution> distribute(mlir::Attribute encoding, const Shape& shape);

std::optional<Distribution> slice(const Layout& layout, Shape shape) {
  const std::int64_t dimension = layout.integer("dim").value_or(-1);
  if (dimension < 0 || dimension > std::ssize(shape))
    return std::nullopt;
  shape.insert(shape.begin() + dimension, 1);
  std::optional<Distribution> result = distribute(layout.parameters.get("parent"), shape);
  if (!result)
    return std::nullopt;
  for (auto* level : {&result->registers, &result->lanes, &result->warps, &result->ctas})
    for (Shape& basis : *level)
      basis.erase(basis.begin() + dimension);
  llvm::erase(result->registers, Shape(shape.size() - 1, 0));
  return result;
}

/// Lays out one CTA's share with `within`, and gives the highest bits to the CTAs.
template <typename Within>
std::optional<Distribution> acrossCtas(llvm::ArrayRef<Shape> bases, const Shape& shape,
                                       Within within) {
  const Shape share = sharePerCta(bases, shape);
  std::optional<Distribution> result = within(share);
  if (result)
    for (Shape basis : bases) {
      for (auto [step, size, whole] : llvm::zip(basis, share, shape))
        step = step * size % whole;
      result->ctas.push_back(basis);
    }
  return result;
}

std::optional<Distribution> distribute(mlir::Attribute encoding, const Shape& shape) {
  const std::optional<Layout> layout = layoutOf(encoding);
  if (!layout)
    return std::nullopt;
  if (layout->kind == "linear" || layout->kind == "generic_linear")
    return linear(*layout, shape);
  if (layout->kind == "slice")
    return slice(*layout, shape);
  if (layout->kind == "blocked")
    return acrossCtas(ctaBases(*layout, shape.size()), shape,
                      [&](const Shape& share) { return blocked(*layout, share); });
  if (layout->kind == "nvidia_mma")
    return acrossCtas(ctaBases(*layout, shape.size()), shape,
                      [&](const Shape& share) { return mma(*layout, share, -1, 2); });
  const std::optional<Layout> parent = layoutOf(layout->parameters.get("parent"));
  if (layout->kind != "dot_op" || !parent || parent->kind != "nvidia_mma")
    return std::nullopt;
  // Each CTA holds all of K.
  const std::int64_t operand = layout->integer("opIdx").value_or(0);
  std::vector<Shape> bases = ctaBases(*parent, shape.size());
  for (Shape& basis : bases)
    if (basis.size() >= 2)
      basis[basis.size() - (operand == 1 ? 2 : 1)] = 0;
  return acrossCtas(bases, shape, [&](const Shape& share) {
    return mma(*parent, share, operand, layout->integer("kWidth").value_or(2));
  });
}

} // namespace

std::optional<std::int64_t> Layout::integer(llvm::StringRef name) const {
  return integerOf(parameters.get(name));
}

Shape Layout::list(llvm::StringRef name) const {
  const auto entries = integerList(parameters.get(name));
  return entries ? Shape(entries->begin(), entries->end()) : Shape();
}

std::optional<Layout> layoutOf(mlir::Attribute encoding) {
  const auto opaque = mlir::dyn_cast_if_present<mlir::OpaqueAttr>(encoding);
  if (!opaque)
    return std::nullopt;
  auto [kind, body] = opaque.getAttrData().split('<');
  body.consume_back(">");
  // Parameters stand in braces, after them, or both. What precedes the braces is padding.
  std::string entries;
  for (llvm::StringRef part : splitParameters(body)) {
    if (part.ends_with("}") && (part.starts_with("{") || part.starts_with("[")))
      part = part.split('{').second.drop_back();
    entries += (entries.empty() ? "" : ", ") + part.str();
  }
  const auto parameters = mlir::dyn_cast_if_present<mlir::DictionaryAttr>(
      parseAttributeText("{" + entries + "}", encoding.getContext()));
  return parameters ? std::optional(Layout{kind.trim(), parameters}) : std::nullopt;
}

std::vector<Shape> ctaBases(const Layout& layout, std::size_t rank) {
  if (layout.parameters.contains("CGALayout"))
    return basesOf(layout, "CGALayout", Shape(rank, largestExtent)).value_or(std::vector<Shape>());
  std::vector<Shape> bases;
  const Shape counts = layout.list("CTAsPerCGA");
  const Shape splits = layout.list("CTASplitNum");
  const Shape order = layout.list("CTAOrder");
  if (areSizes(counts, rank) && areSizes(splits, rank) && isOrder(order, rank)) {
    Tiler tiler(splits);
    for (const std::int64_t dimension : order)
      tiler.spread(bases, dimension, counts[dimension]);
  }
  return bases;
}

Shape sharePerCta(llvm::ArrayRef<Shape> bases, Shape shape) {
  for (const Shape& basis : bases)
    for (auto [size, step] : llvm::zip(shape, basis))
      if (step != 0 && size > 1)
        size /= 2;
  return shape;
}

std::optional<Distribution> distributionOf(mlir::Type tensor) {
  const auto type = mlir::dyn_cast_if_present<mlir::RankedTensorType>(tensor);
  if (!type || !llvm::all_of(type.getShape(), isSize))
    return std::nullopt;
  return distribute(type.getEncoding(), Shape(type.getShape()));
}

} // namespace warplint::ir
