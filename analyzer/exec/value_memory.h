// The few bytes of memory whose values steer a run, in one flat address space.
#pragma once

#include "analyzer/exec/inputs.h"

#include <array>
#include <vector>

namespace warplint::exec {

/// Scrambles bits; the stand-in for any computation whose result does not matter.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ value >> 31) * 0x9e3779b97f4a7c15 + 0x632be59bd9b4e019;
  value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
  return value ^ value >> 32;
}

struct Value {
  std::uint64_t bits = 0;
  Taint taint = 0;
};

/// Sizes are 1 to 8 bytes. An access is cut short at a multiple of 16, which no aligned one
/// crosses.
class ValueMemory {
public:
  /// Unset if none of the bytes is known. Where some are, the others read as 0.
  std::optional<Value> read(std::uint64_t address, unsigned size) const;
  /// Returns whether a byte changed.
  bool write(std::uint64_t address, unsigned size, Value value);
  /// Any size.
  void forget(std::uint64_t address, std::uint64_t size);

  bool empty() const { return chunks_.empty(); }
  std::size_t bytes() const {
    return chunks_.size() * sizeof(Chunk) + pages_.size() * sizeof(Page) + pageIds_.getMemorySize();
  }

private:
  static constexpr unsigned chunkSize = 16;
  static constexpr unsigned chunksPerPage = 32;
  static constexpr unsigned pageSize = chunkSize * chunksPerPage;
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  struct Chunk {
    /// Unknown bytes are 0. The padding lets eight bytes be moved from any offset.
    std::array<std::uint8_t, chunkSize + sizeof(std::uint64_t)> bytes{};
    std::array<Taint, chunkSize / 4> taintOfWord{};
    std::uint16_t known = 0;
  };
  /// An index into `chunks_` for each chunk, or `absent`.
  using Page = std::array<std::uint32_t, chunksPerPage>;

  /// An index into `pages_`, or `absent`.
  std::uint32_t findPage(std::uint64_t address) const;
  Chunk& chunkAt(std::uint64_t address);
  void forgetInPage(const Page& page, unsigned begin, unsigned end);

  std::vector<Chunk> chunks_;
  std::vector<Page> pages_;
  llvm::DenseMap<std::uint64_t, std::uint32_t> pageIds_;
  /// The last answer of `findPage`. The lanes of an access mostly share a page.
  mutable std::uint64_t lastPageNumber_ = ~std::uint64_t{0};
  mutable std::uint32_t lastPageId_ = absent;
  std::uint64_t lowest_ = ~std::uint64_t{0};
  std::uint64_t highest_ = 0;
};

} // namespace warplint::exec
