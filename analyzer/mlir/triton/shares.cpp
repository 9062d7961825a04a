#include "analyzer/mlir/triton/shares.h"

#include "analyzer/mlir/model/operations.h"
#include "core/hardware.h"

namespace warplint::ir {
namespace {

constexpr unsigned rankWidth = std::bit_width(mostCtas - 1);

/// A linear layout gives its steps in elements, where the others count pieces.
std::vector<Shape> linearBases(mlir::ArrayAttr blocks) {
  std::vector<Shape> bases;
  for (const mlir::Attribute entry : blocks)
    if (const auto basis = integerList(entry))
      bases.emplace_back(basis->begin(), basis->end());
  Shape piece;
  for (const Shape& basis : bases) {
    piece.resize(std::max(piece.size(), basis.size()));
    for (auto [size, step] : llvm::zip(piece, basis))
      size = step > 0 && (size == 0 || step < size) ? step : size;
  }
  for (Shape& basis : bases)
    for (auto [size, step] : llvm::zip(piece, basis))
      step /= std::max<std::int64_t>(size, 1);
  return bases;
}

bool choosesCta(const Digit& digit, sync::Space space) {
  return digit.stride >= rankStride(space, 0);
}

/// An address below its buffer has no rank, and stays out of bounds.
std::int64_t movedTo(unsigned rank, std::int64_t address) {
  const std::int64_t from = address >> sync::rankShift;
  return from < 0 || from >= mostCtas ? address : sync::inCta(rank, address);
}

} // namespace

Ctas groupOf(unsigned rank, unsigned spread) {
  Ctas group = 0;
  for (unsigned other = 0; other < mostCtas; ++other)
    group |= (other ^ rank) & ~spread ? 0 : Ctas{1} << other;
  return group;
}

Ctas holdersOf(Ctas ctas, unsigned sharers) {
  Ctas holders = 0;
  for (const unsigned rank : sync::LanesOf(ctas))
    holders |= Ctas{1} << (rank & ~sharers);
  return holders;
}

std::vector<Shape> pieceBases(const MemDesc& type) {
  const std::optional<Layout> layout = layoutOf(type.encoding);
  if (!layout)
    return {};
  std::vector<Shape> bases;
  if (const auto blocks = layout->parameters.getAs<mlir::ArrayAttr>("block")) {
    bases = linearBases(blocks);
  } else {
    const auto listed = layout->parameters.getAs<mlir::ArrayAttr>("CGALayout");
    const auto first =
        integerList(listed && !listed.empty() ? listed[0] : layout->parameters.get("CTAOrder"));
    bases = ctaBases(*layout, first ? first->size() : 0);
  }
  for (std::int64_t step = 1;
       step < std::min<std::int64_t>(layout->integer("CTASplitM").value_or(1), mostCtas); step *= 2)
    bases.push_back({step, 0});
  for (std::int64_t step = 1;
       step < std::min<std::int64_t>(layout->integer("CTASplitN").value_or(1), mostCtas); step *= 2)
    bases.push_back({0, step});
  bases.resize(std::min<std::size_t>(bases.size(), rankWidth));
  // The layout's own dimensions are the last; any before them count the buffers of a ring.
  for (Shape& basis : bases) {
    std::ranges::reverse(basis);
    basis.resize(type.shape.size());
    std::ranges::reverse(basis);
  }
  return bases;
}

std::int64_t rankStride(sync::Space space, unsigned bit) {
  return unitBits(space) << (sync::rankShift + bit);
}

RankBits rankBitsOf(mlir::Value buffer) {
  RankBits bits;
  const std::optional<MemDesc> type = memDescOf(buffer.getType());
  if (!type)
    return bits;
  const std::vector<Shape> bases = pieceBases(*type);
  for (const auto [bit, basis] : llvm::enumerate(bases)) {
    const bool steps = llvm::any_of(basis, [](std::int64_t step) { return step != 0; });
    (steps ? bits.splitting : bits.repeating) |= 1U << bit;
  }
  return bits;
}

Scalar shareOf(Views& views, const Scalar& buffer, unsigned rank) {
  if (!buffer.view)
    return buffer;
  Scalar share = buffer;
  share.bits = movedTo(rank, buffer.bits);
  const sync::Space space = views.allocationOf(buffer.view).space;
  const auto leavesCta = [&](const Digit& digit) { return choosesCta(digit, space); };
  if (llvm::none_of(views[buffer.view].dimensions,
                    [&](const Dimension& each) { return llvm::any_of(each.digits, leavesCta); }))
    return share;
  View view = views[buffer.view];
  for (Dimension& dimension : view.dimensions)
    std::ranges::replace_if(dimension.digits, leavesCta, Digit());
  share.view = views.intern(view);
  return share;
}

llvm::SmallVector<Scalar, 2> partsOf(Views& views, const Scalar& buffer, RankBits bits,
                                     const Distribution& registers, unsigned rank,
                                     std::optional<std::size_t> anyIndex) {
  const View& whole = views[buffer.view];
  const sync::Space space = views.allocationOf(buffer.view).space;
  // The bits of each coordinate that vary within the CTA, and the values of the others.
  Shape varying(whole.dimensions.size());
  Shape fixed(whole.dimensions.size());
  for (const auto* level : {&registers.registers, &registers.lanes, &registers.warps})
    for (const Shape& basis : *level)
      for (auto [mask, step] : llvm::zip(varying, basis))
        mask |= step;
  for (const auto [bit, basis] :
       llvm::enumerate(llvm::ArrayRef(registers.ctas).take_front(rankWidth)))
    for (auto [value, step] : llvm::zip(fixed, basis))
      value ^= rank >> bit & 1 ? step : 0;
  if (anyIndex && *anyIndex < varying.size())
    varying[*anyIndex] = -1;

  View part{whole.allocation, whole.elementBits, {Dimension()}};
  std::int64_t offset = 0;
  unsigned spread = 0;
  for (const auto [dimension, mask, value] : llvm::zip(whole.dimensions, varying, fixed))
    for (std::int64_t step = 1; step < dimension.size(); step *= 2) {
      const Digit digit{2, dimension.offsetOf(step)};
      if (!(mask & step))
        offset += value & step ? digit.stride : 0;
      else if (choosesCta(digit, space))
        spread |= static_cast<unsigned>(digit.stride / rankStride(space, 0));
      else
        part.dimensions.front().digits.push_back(digit);
    }

  const std::int64_t start = buffer.bits + offset / unitBits(space);
  const unsigned first = (sync::rankOf(start) & bits.splitting) | (rank & ~bits.splitting);
  Scalar place = buffer;
  place.view = views.intern(part);
  llvm::SmallVector<Scalar, 2> parts;
  for (const unsigned holder : sync::LanesOf(groupOf(first, spread))) {
    place.bits = movedTo(holder, start);
    parts.push_back(place);
  }
  return parts;
}

} // namespace warplint::ir
