#include "analyzer/exec/value_memory.h"

#include <llvm/Support/Endian.h>

namespace warplint::exec {
namespace {

using llvm::support::endian::read64le;
using llvm::support::endian::write64le;

/// One bit for each of `count` bytes from `first` on.
constexpr unsigned flagsOf(unsigned first, unsigned count) {
  return ((1U << count) - 1) << first;
}

/// All the bits of 1 to 8 bytes.
constexpr std::uint64_t bitsOf(unsigned bytes) {
  return ~std::uint64_t{0} >> (64 - 8 * bytes);
}

} // namespace

inline std::uint32_t ValueMemory::findPage(std::uint64_t address) const {
  if (const std::uint64_t number = address / pageSize; number != lastPageNumber_) {
    lastPageNumber_ = number;
    lastPageId_ = pageIds_.lookup_or(number, absent);
  }
  return lastPageId_;
}

inline ValueMemory::Chunk& ValueMemory::chunkAt(std::uint64_t address) {
  if (findPage(address) == absent) {
    lastPageId_ = pageIds_[address / pageSize] = pages_.size();
    pages_.emplace_back().fill(absent);
  }
  std::uint32_t& id = pages_[lastPageId_][address % pageSize / chunkSize];
  if (id == absent) {
    id = chunks_.size();
    chunks_.emplace_back();
  }
  return chunks_[id];
}

std::optional<Value> ValueMemory::read(std::uint64_t address, unsigned size) const {
  const std::uint32_t page = findPage(address);
  const std::uint32_t id = page == absent ? absent : pages_[page][address % pageSize / chunkSize];
  if (id == absent)
    return std::nullopt;
  const Chunk& chunk = chunks_[id];
  const unsigned first = address % chunkSize;
  const unsigned known = chunk.known & flagsOf(first, size);
  if (!known)
    return std::nullopt;
  Value value{read64le(&chunk.bytes[first]) & bitsOf(size)};
  for (unsigned word = first / 4; known >> 4 * word; ++word)
    if (known & flagsOf(4 * word, 4))
      value.taint |= chunk.taintOfWord[word];
  return value;
}

bool ValueMemory::write(std::uint64_t address, unsigned size, Value value) {
  lowest_ = std::min(lowest_, address);
  highest_ = std::max(highest_, address + size);
  Chunk& chunk = chunkAt(address);
  const unsigned first = address % chunkSize;
  const unsigned count = std::min(size, chunkSize - first);
  const std::uint64_t old = read64le(&chunk.bytes[first]);
  const std::uint64_t flipped = (old ^ value.bits) & bitsOf(count);
  write64le(&chunk.bytes[first], old ^ flipped);
  const bool wasUnknown = ~chunk.known & flagsOf(first, count);
  chunk.known |= flagsOf(first, count);
  for (unsigned word = first / 4; 4 * word < first + count; ++word)
    chunk.taintOfWord[word] = size < 4 ? chunk.taintOfWord[word] | value.taint : value.taint;
  return wasUnknown || flipped;
}

void ValueMemory::forget(std::uint64_t address, std::uint64_t size) {
  const std::uint64_t end = std::min(address + size, highest_);
  for (address = std::max(address, lowest_); address < end;) {
    const unsigned begin = address % pageSize;
    const unsigned count = std::min<std::uint64_t>(pageSize - begin, end - address);
    if (const std::uint32_t page = findPage(address); page != absent)
      forgetInPage(pages_[page], begin, begin + count);
    address += count;
  }
}

void ValueMemory::forgetInPage(const Page& page, unsigned begin, unsigned end) {
  while (begin < end) {
    const unsigned first = begin % chunkSize;
    const unsigned count = std::min(chunkSize - first, end - begin);
    const std::uint32_t id = page[begin / chunkSize];
    if (id != absent && (chunks_[id].known & flagsOf(first, count))) {
      chunks_[id].known &= ~flagsOf(first, count);
      std::fill_n(&chunks_[id].bytes[first], count, 0);
    }
    begin += count;
  }
}

} // namespace warplint::exec
