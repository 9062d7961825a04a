// How a buffer lies across the CTAs of a cluster.
//
// A view of a buffer spans the whole cluster: the digits that choose a CTA have strides that step
// through the ranks of `sync::Address`. Memory is touched only through the parts made here, each of
// which lies in one CTA.
#pragma once

#include "analyzer/mlir/interpreter/view.h"
#include "analyzer/mlir/model/layout.h"

namespace warplint::ir {

/// One bit for each CTA of a cluster.
using Ctas = std::uint32_t;

/// The CTAs whose ranks differ from `rank` in no bits but those of `spread`.
Ctas groupOf(unsigned rank, unsigned spread);
/// Where `ctas` have their mbarriers, if CTAs that differ only in `sharers` use the first one's.
Ctas holdersOf(Ctas ctas, unsigned sharers);

/// For each bit of a CTA's rank, the step that it makes among the pieces of a buffer of this type.
std::vector<Shape> pieceBases(const MemDesc& type);
/// The stride, in bits, of the digit that bit `bit` of a CTA's rank stands for.
std::int64_t rankStride(sync::Space space, unsigned bit);

/// What the bits of a CTA's rank mean for a buffer.
struct RankBits {
  /// CTAs that differ in these hold different pieces.
  unsigned splitting = 0;
  /// CTAs that differ only in these hold copies.
  unsigned repeating = 0;
};
RankBits rankBitsOf(mlir::Value buffer);

/// What CTA `rank` holds of `buffer`.
Scalar shareOf(Views& views, const Scalar& buffer, unsigned rank);

/// The parts of `buffer` that CTA `rank` touches when it moves a tensor laid out as `registers`. Of
/// the copies of an element it takes the nearest. Along `anyIndex` it may touch every position.
llvm::SmallVector<Scalar, 2> partsOf(Views& views, const Scalar& buffer, RankBits bits,
                                     const Distribution& registers, unsigned rank,
                                     std::optional<std::size_t> anyIndex = std::nullopt);

} // namespace warplint::ir
