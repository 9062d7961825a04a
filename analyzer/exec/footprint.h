// The bytes that a matrix descriptor stands for.
#pragma once

#include "analyzer/sync/access.h"

namespace warplint::exec {

enum class DescriptorFormat : std::uint8_t { Wgmma, Tcgen05 };

/// The part of a matrix that one instruction reads.
struct MatrixTile {
  unsigned firstRow = 0;
  unsigned rows = 0;
  /// Along K.
  unsigned rowBytes = 32;
  unsigned elementBytes = 1;
  /// Rows lie next to each other in memory, and not the elements of one row.
  bool transposed = false;
};

/// Offsets in shared memory, sorted and joined. Unset for a layout that is not modelled.
/// `addressBits` is the target's width of the start and the leading offset.
std::optional<std::vector<sync::Range>> footprintOf(std::uint64_t descriptor,
                                                    DescriptorFormat format, const MatrixTile& tile,
                                                    unsigned addressBits = 14);

} // namespace warplint::exec
