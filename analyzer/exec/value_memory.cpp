#include "analyzer/exec/value_memory.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::exec {

std::optional<Value> ValueMemory::read(std::uint64_t address, unsigned size) const {
  const auto found = chunks_.find(address / chunkSize);
  if (found == chunks_.end())
    return std::nullopt;
  const Chunk& chunk = found->second;
  const unsigned first = address % chunkSize;
  std::optional<Value> value;
  for (unsigned byte = first; byte < std::min(first + size, chunkSize); ++byte) {
    if (!(chunk.known >> byte & 1))
      continue;
    Value& known = value ? *value : value.emplace();
    known.bits |= std::uint64_t{chunk.bytes[byte]} << 8 * (byte - first);
    known.taint |= chunk.taintOfWord[byte / 4];
  }
  return value;
}

bool ValueMemory::write(std::uint64_t address, unsigned size, Value value) {
  lowest_ = std::min(lowest_, address);
  highest_ = std::max(highest_, address + size);
  Chunk& chunk = chunks_[address / chunkSize];
  const unsigned first = address % chunkSize;
  bool changed = false;
  for (unsigned byte = first; byte < std::min(first + size, chunkSize); ++byte) {
    const std::uint8_t next = value.bits >> 8 * (byte - first);
    changed |= !(chunk.known >> byte & 1) || chunk.bytes[byte] != next;
    chunk.bytes[byte] = next;
    chunk.known |= 1U << byte;
    Taint& taint = chunk.taintOfWord[byte / 4];
    taint = size < 4 ? taint | value.taint : value.taint;
  }
  return changed;
}

void ValueMemory::forget(std::uint64_t address, std::uint64_t size) {
  const std::uint64_t end = std::min(address + size, highest_);
  address = std::max(address, lowest_);
  const auto isInside = [&](const auto& entry) {
    return entry.second.known && entry.first >= address / chunkSize &&
           entry.first * chunkSize < end;
  };
  if (address < end && (end - address) / chunkSize > chunks_.size() &&
      llvm::none_of(chunks_, isInside))
    return;
  while (address < end) {
    const unsigned first = address % chunkSize;
    const unsigned count = std::min<std::uint64_t>(chunkSize - first, end - address);
    if (const auto found = chunks_.find(address / chunkSize); found != chunks_.end())
      found->second.known &= ~(((1U << count) - 1) << first);
    address += count;
  }
}

} // namespace warplint::exec
