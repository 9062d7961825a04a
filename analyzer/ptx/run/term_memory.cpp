#include "analyzer/ptx/run/term_memory.h"

namespace warplint::ptx {
namespace {

using explore::NumberType;
using explore::Operator;
using explore::TermId;

constexpr unsigned cellBytes = 4;

NumberType bytesType(unsigned size) {
  return {NumberType::Kind::Unsigned, static_cast<std::uint8_t>(8 * size)};
}

/// The two highest keys are the map's own.
std::uint64_t keyOf(std::uint64_t address) {
  return address & ~std::uint64_t{0} >> 1;
}

} // namespace

void TermMemory::write(std::uint64_t address, unsigned size, TermId term, std::uint64_t bits) {
  if (term == explore::noTerm && cells_.empty())
    return;
  cells_[keyOf(address)] = {term, size, bits};
  if (size > cellBytes)
    cells_[keyOf(address + cellBytes)] = {
        terms_.make(Operator::Shr, bytesType(size), term, terms_.constant(32)), cellBytes,
        bits >> 32};
}

TermId TermMemory::read(std::uint64_t address, unsigned size, std::uint64_t bits) const {
  const Cell cell = cells_.lookup(keyOf(address));
  const NumberType type = bytesType(size);
  if (cell.size == cellBytes && size > cellBytes) {
    const TermId low = terms_.convert(read(address, cellBytes, bits), bytesType(cellBytes), type);
    const TermId high = read(address + cellBytes, cellBytes, bits >> 32);
    const TermId shifted = terms_.make(Operator::Shl, type, high, terms_.constant(32));
    return terms_.make(Operator::Or, type, low, shifted);
  }
  if (cell.size < size || type.wrap(cell.bits) != type.wrap(bits))
    return explore::noTerm;
  return cell.size == size ? cell.term : terms_.convert(cell.term, type, type);
}

} // namespace warplint::ptx
