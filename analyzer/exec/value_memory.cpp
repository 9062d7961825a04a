#include "analyzer/exec/value_memory.h"

namespace warplint::exec {

ValueMemory::Word& ValueMemory::wordFor(std::uint64_t address) {
  if (address < lowBytes) {
    low_.resize((address / pageSize + 1) * (pageSize / wordSize));
    return low_[address / wordSize];
  }
  std::uint32_t page = findPage(address);
  if (page == absent) {
    const std::uint64_t number = address / pageSize;
    page = recent_[number % recent_.size()].id = pageIds_[number] = pages_.size();
    pages_.push_back({address - address % pageSize});
    pages_.back().chunks.fill(absent);
  }
  std::uint32_t& chunk = pages_[page].chunks[address % pageSize / chunkSize];
  if (chunk == absent) {
    chunk = words_.size();
    for (unsigned word = 0; word < chunkSize / wordSize; ++word)
      words_.emplace_back();
  }
  return words_[chunk + address % chunkSize / wordSize];
}

std::optional<Value> ValueMemory::readAcrossWords(std::uint64_t address, unsigned size) const {
  const unsigned first = wordSize - address % wordSize;
  const std::optional<Value> low = read(address, first);
  const std::optional<Value> high = read(address + first, size - first);
  if (!high)
    return low;
  const Value rest = low.value_or(Value());
  return Value{high->bits << 8 * first | rest.bits, high->taint | rest.taint};
}

bool ValueMemory::writeAcrossWords(std::uint64_t address, unsigned size, Value value) {
  const unsigned first = wordSize - address % wordSize;
  const bool changesLow = write(address, first, value);
  return write(address + first, size - first, {value.bits >> 8 * first, value.taint}) || changesLow;
}

void ValueMemory::forgetLow(std::uint64_t address, std::uint64_t size) {
  const std::uint64_t end = address + std::min(size, low_.size() * wordSize - address);
  while (address < end) {
    const unsigned part = std::min(wordSize - address % wordSize, end - address);
    low_[address / wordSize].known &= ~maskOf(address, part);
    address += part;
  }
}

void ValueMemory::forgetInPages(std::uint64_t address, std::uint64_t size) {
  const std::uint64_t end = address + size;
  if (size / pageSize >= pages_.size()) {
    for (const Page& page : pages_)
      forgetInPage(page, address, end);
    return;
  }
  for (std::uint64_t number = address / pageSize; size && number <= (end - 1) / pageSize; ++number)
    if (const std::uint32_t page = findPage(number * pageSize); page != absent)
      forgetInPage(pages_[page], address, end);
}

void ValueMemory::forgetInPage(const Page& page, std::uint64_t begin, std::uint64_t end) {
  if (end <= page.start)
    return;
  const unsigned last = std::min<std::uint64_t>(end - page.start, pageSize);
  for (std::uint64_t offset = std::max(begin, page.start) - page.start; offset < last;) {
    const std::uint32_t chunk = page.chunks[offset / chunkSize];
    if (chunk == absent) {
      offset += chunkSize - offset % chunkSize;
      continue;
    }
    const unsigned size = std::min(wordSize - offset % wordSize, last - offset);
    words_[chunk + offset % chunkSize / wordSize].known &= ~maskOf(offset, size);
    offset += size;
  }
}

} // namespace warplint::exec
