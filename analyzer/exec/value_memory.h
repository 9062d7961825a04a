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

/// Sizes are 1 to 8 bytes. Reads and writes are inline, since they run once for each lane.
class ValueMemory {
public:
  /// Unset if none of the bytes is known. Where some are, the others read as 0.
  [[gnu::always_inline]] std::optional<Value> read(std::uint64_t address, unsigned size) const {
    if (address % wordSize + size > wordSize) [[unlikely]]
      return readAcrossWords(address, size);
    const Word* word = findWord(address);
    const std::uint32_t known = word ? word->known & maskOf(address, size) : 0;
    if (!known)
      return std::nullopt;
    return Value{(word->bits & known) >> shiftOf(address), word->taint};
  }

  /// Returns whether a byte changed.
  [[gnu::always_inline]] bool write(std::uint64_t address, unsigned size, Value value) {
    if (address % wordSize + size > wordSize) [[unlikely]]
      return writeAcrossWords(address, size, value);
    Word& word = address / wordSize < low_.size() ? low_[address / wordSize] : wordFor(address);
    const std::uint32_t mask = maskOf(address, size);
    const std::uint32_t flipped = (word.bits ^ value.bits << shiftOf(address)) & mask;
    const bool changes = (flipped | (mask & ~word.known)) != 0;
    word.bits ^= flipped;
    word.known |= mask;
    word.taint = size < wordSize ? word.taint | value.taint : value.taint;
    return changes;
  }

  /// Any size.
  void forget(std::uint64_t address, std::uint64_t size) {
    if (address / wordSize < low_.size())
      forgetLow(address, size);
    if (size > pageSize - address % pageSize || findPage(address) != absent)
      forgetInPages(address, size);
  }

  bool empty() const { return low_.empty() && words_.empty(); }
  std::size_t bytes() const {
    return (low_.size() + words_.size()) * sizeof(Word) + pages_.size() * sizeof(Page) +
           pageIds_.getMemorySize();
  }

private:
  static constexpr unsigned wordSize = 4;
  /// Words are stored a chunk at a time, so that scattered addresses cost little memory.
  static constexpr unsigned chunkSize = 16;
  static constexpr unsigned pageSize = 512;
  /// Static shared arrays lie below this, and hold nearly all the values that are tracked.
  static constexpr unsigned lowBytes = 48 << 10;
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  struct Word {
    std::uint32_t bits = 0;
    std::uint32_t known = 0;
    Taint taint = 0;
  };
  struct Page {
    std::uint64_t start = 0;
    /// Where each chunk starts in `words_`, or `absent`.
    std::array<std::uint32_t, pageSize / chunkSize> chunks{};
  };

  struct Lookup {
    std::uint64_t number = ~std::uint64_t{0};
    std::uint32_t id = absent;
  };

  static unsigned shiftOf(std::uint64_t address) { return 8 * (address % wordSize); }
  /// The bits of some bytes within their word.
  static std::uint32_t maskOf(std::uint64_t address, unsigned size) {
    return ((std::uint64_t{1} << 8 * size) - 1) << shiftOf(address);
  }

  /// An index into `pages_`, or `absent`.
  std::uint32_t findPage(std::uint64_t address) const {
    const std::uint64_t number = address / pageSize;
    Lookup& recent = recent_[number % recent_.size()];
    if (recent.number != number) [[unlikely]]
      recent = {number, pageIds_.lookup_or(number, absent)};
    return recent.id;
  }

  [[gnu::always_inline]] const Word* findWord(std::uint64_t address) const {
    if (address / wordSize < low_.size())
      return &low_[address / wordSize];
    const std::uint32_t page = findPage(address);
    const std::uint32_t chunk =
        page == absent ? absent : pages_[page].chunks[address % pageSize / chunkSize];
    return chunk == absent ? nullptr : &words_[chunk + address % chunkSize / wordSize];
  }
  /// For an address past the end of `low_`. Adds the word if it is missing.
  Word& wordFor(std::uint64_t address);
  std::optional<Value> readAcrossWords(std::uint64_t address, unsigned size) const;
  bool writeAcrossWords(std::uint64_t address, unsigned size, Value value);
  void forgetLow(std::uint64_t address, std::uint64_t size);
  void forgetInPages(std::uint64_t address, std::uint64_t size);
  /// Forgets the part of [begin, end) that lies in the page.
  void forgetInPage(const Page& page, std::uint64_t begin, std::uint64_t end);

  /// The words below `lowBytes`, by address, as far as any has been written. No page holds them.
  std::vector<Word> low_;
  std::vector<Word> words_;
  std::vector<Page> pages_;
  llvm::DenseMap<std::uint64_t, std::uint32_t> pageIds_;
  /// Answers of `findPage`. Probing the map for each lane is several times slower.
  mutable std::array<Lookup, 128> recent_;
};

} // namespace warplint::exec
