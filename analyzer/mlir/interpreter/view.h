// Buffers, and strided views of them: what a memdesc, a memref or a shared pointer refers to.
#pragma once

#include "analyzer/mlir/interpreter/value.h"
#include "analyzer/sync/access.h"

#include <llvm/ADT/ArrayRef.h>

#include <deque>
#include <map>
#include <string>

namespace warplint::ir {

struct Allocation {
  std::string name;
  sync::Space space = sync::Space::Shared;
  sync::Address address = 0;
  std::uint32_t size = 0;
  /// Passed in by a caller that is not in the input, which may have set up barriers in it.
  bool isForeign = false;
};

/// A factor of a dimension. A tiled layout needs several for one dimension.
struct Digit {
  std::int64_t count = 1;
  /// In bits.
  std::int64_t stride = 0;

  auto operator<=>(const Digit&) const = default;
};

struct Dimension {
  /// Least significant first; never empty.
  std::vector<Digit> digits{Digit()};

  std::int64_t size() const;
  /// In bits. An index that is out of range continues the last digit.
  std::int64_t offsetOf(std::int64_t index) const;
  /// The first `count` positions.
  Dimension prefix(std::int64_t count) const;

  auto operator<=>(const Dimension&) const = default;
};

/// Where the elements of a view lie, relative to its first. A swizzle only moves bytes within a row
/// of its tile, and in the same way for all views of a buffer, so it is left out.
struct View {
  unsigned allocation = 0;
  std::int64_t elementBits = 8;
  std::vector<Dimension> dimensions;

  /// Row-major, with no gaps.
  static View dense(unsigned allocation, std::int64_t elementBits,
                    llvm::ArrayRef<std::int64_t> shape);
  /// The same elements in row-major order under another shape; nothing if digits do not divide so.
  std::optional<View> reshaped(llvm::ArrayRef<std::int64_t> shape) const;
  std::int64_t elementCount() const;
  /// From the first element to the end of the last.
  std::int64_t spanBits() const;

  auto operator<=>(const View&) const = default;
};

/// Bits of one addressed unit: a byte, or a column of tensor memory.
constexpr std::int64_t unitBits(sync::Space space) {
  return space == sync::Space::Shared ? 8 : 32;
}

/// The allocations and views of one kernel.
class Views {
public:
  /// Places a buffer after all others of its space. Nothing if there is no room.
  std::optional<unsigned> allocate(std::string name, sync::Space space, std::int64_t size);
  /// Places a buffer where the input says, which may be over others.
  std::optional<unsigned> place(std::string name, sync::Space space, std::int64_t address,
                                std::int64_t size);
  Allocation& allocation(unsigned index) { return allocations_[index]; }
  const std::deque<Allocation>& allocations() const { return allocations_; }

  ViewId intern(const View& view);
  const View& operator[](ViewId id) const { return *entries_[id - 1].view; }
  const Allocation& allocationOf(ViewId id) const { return allocations_[(*this)[id].allocation]; }
  /// The whole of an allocation, as seen through `view`.
  Scalar start(const View& view);
  /// What the view covers, sorted, with its first element at 0.
  const std::vector<sync::Range>& footprint(ViewId id);

private:
  struct Entry {
    const View* view = nullptr;
    std::vector<sync::Range> footprint;
  };

  std::deque<Allocation> allocations_;
  std::array<std::int64_t, 2> ends_{};
  std::map<View, ViewId> ids_;
  std::deque<Entry> entries_;
};

/// Products of sizes from the input stop growing here, far past any real buffer.
std::int64_t boundedProduct(std::int64_t first, std::int64_t second);

} // namespace warplint::ir
