#include "analyzer/exec/footprint.h"

#include <algorithm>

namespace warplint::exec {
namespace {

constexpr unsigned chunkBytes = 16;
/// The rows of a core matrix.
constexpr unsigned coreRows = 8;

struct MatrixLayout {
  std::uint32_t start = 0;
  std::uint32_t leadingOffset = 0;
  std::uint32_t strideOffset = 0;
  /// The bytes of a swizzled row; one chunk if there is no swizzle.
  std::uint32_t width = chunkBytes;
  /// The leading offset is the address at which a row goes on once it has reached the end of a
  /// line.
  bool isAbsolute = false;
};

std::optional<MatrixLayout> decode(std::uint64_t descriptor, DescriptorFormat format,
                                   const MatrixTile& tile, unsigned addressBits) {
  const auto field = [&](unsigned position, unsigned bits) -> std::uint32_t {
    return (descriptor >> position & ((1U << bits) - 1)) * chunkBytes;
  };
  constexpr std::uint32_t widths[] = {chunkBytes, 128, 64, 32};
  const bool isTcgen05 = format == DescriptorFormat::Tcgen05;
  const MatrixLayout layout{field(0, addressBits), field(16, addressBits), field(32, 14),
                            widths[descriptor >> 62], isTcgen05 && (descriptor >> 52 & 1)};
  const bool hasWideAtoms = isTcgen05 && (descriptor >> 61 & 1);
  const bool outgrowsSwizzle =
      !tile.transposed && layout.width > chunkBytes && tile.rowBytes > layout.width;
  if (hasWideAtoms || outgrowsSwizzle ||
      (layout.isAbsolute && (tile.transposed || layout.width != widths[1])))
    return std::nullopt;
  return layout;
}

/// `line` counts the direction in which elements are apart, and `byte` the one in which they touch.
std::uint32_t offsetOf(const MatrixLayout& layout, bool transposed, unsigned line, unsigned byte) {
  const bool swizzled = layout.width > chunkBytes;
  const bool swapsStrides = transposed && !swizzled;
  const std::uint32_t lineStride = swapsStrides ? layout.leadingOffset : layout.strideOffset;
  const std::uint32_t byteStride = swapsStrides ? layout.strideOffset : layout.leadingOffset;
  const std::uint32_t along =
      swizzled && !transposed ? byte : byte % layout.width + byte / layout.width * byteStride;
  const std::uint32_t inLine = layout.start % layout.width + byte;
  const std::uint32_t inFirstRow = layout.isAbsolute && inLine >= layout.width
                                       ? layout.leadingOffset + inLine - layout.width
                                       : layout.start + along;
  const std::uint32_t address =
      inFirstRow + line % coreRows * layout.width + line / coreRows * lineStride;
  return address ^ ((address >> 7 & (layout.width / chunkBytes - 1)) << 4);
}

} // namespace

std::optional<std::vector<sync::Range>> footprintOf(std::uint64_t descriptor,
                                                    DescriptorFormat format, const MatrixTile& tile,
                                                    unsigned addressBits) {
  const auto layout = decode(descriptor, format, tile, addressBits);
  if (!layout)
    return std::nullopt;
  std::vector<std::uint32_t> chunks;
  const auto add = [&](unsigned firstLine, unsigned lines, unsigned firstByte, unsigned bytes) {
    for (unsigned line = firstLine; line < firstLine + lines; ++line)
      for (unsigned byte = firstByte; byte < firstByte + bytes; byte += chunkBytes)
        chunks.push_back(offsetOf(*layout, tile.transposed, line, byte));
  };
  if (tile.transposed)
    add(0, tile.rowBytes / tile.elementBytes, tile.firstRow * tile.elementBytes,
        tile.rows * tile.elementBytes);
  else
    add(tile.firstRow, tile.rows, 0, tile.rowBytes);

  std::sort(chunks.begin(), chunks.end());
  std::vector<sync::Range> ranges;
  for (const std::uint32_t chunk : chunks) {
    if (ranges.empty() || chunk > ranges.back().address + ranges.back().size)
      ranges.push_back({chunk, 0});
    ranges.back().size = chunk + chunkBytes - ranges.back().address;
  }
  return ranges;
}

} // namespace warplint::exec
