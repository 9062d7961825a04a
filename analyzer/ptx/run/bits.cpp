#include "analyzer/ptx/run/bits.h"

namespace warplint::ptx {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

std::uint64_t extractField(Width width, std::uint64_t value, unsigned position, unsigned length) {
  if (length == 0)
    return 0;
  if (!width.isSigned())
    return position >= 64 ? 0 : width.cut(value) >> position & lowBits(length);
  const std::uint64_t field = width.signExtend(value) >> std::min(position, 63U);
  const bool negative = field >> (std::min(length, 64U) - 1) & 1;
  return negative ? field | ~lowBits(length) : field & lowBits(length);
}

std::uint64_t insertField(std::uint64_t field, std::uint64_t into, unsigned position,
                          unsigned length) {
  if (position >= 64)
    return into;
  const std::uint64_t mask = lowBits(length) << position;
  return (into & ~mask) | (field << position & mask);
}

std::uint32_t permuteBytes(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  std::uint32_t result = 0;
  for (unsigned place = 0; place < 4; ++place, selector >>= 4) {
    const std::uint32_t byte = bytes >> 8 * (selector & 7) & 0xff;
    const bool spreadsSign = selector & 8;
    result |= (spreadsSign ? (byte >> 7) * 0xff : byte) << 8 * place;
  }
  return result;
}

std::uint32_t applyTruthTable(std::uint32_t a, std::uint32_t b, std::uint32_t c, unsigned table) {
  std::uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if (table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

std::uint64_t highProduct(Width width, std::uint64_t a, std::uint64_t b) {
  if (width.isSigned())
    return Wide{width.signExtend(a)} * width.signExtend(b) >> width.bits();
  return UnsignedWide{width.cut(a)} * width.cut(b) >> width.bits();
}

std::uint64_t addSaturating(Width width, std::uint64_t a, std::uint64_t b) {
  return width.cut(
      saturate(Width({Type::Kind::Signed, 64}), width, width.extend(a) + width.extend(b)));
}

std::uint64_t quotient(Width width, std::uint64_t a, std::uint64_t b) {
  if (width.cut(b) == 0)
    return 0;
  if (!width.isSigned())
    return width.cut(a) / width.cut(b);
  return width.signExtend(b) == -1 ? -a : width.signExtend(a) / width.signExtend(b);
}

std::uint64_t saturate(Width from, Width to, std::uint64_t value) {
  const Wide number = from.isSigned() ? Wide{from.signExtend(value)} : Wide{from.cut(value)};
  const Wide largest = lowBits(to.bits() - to.isSigned());
  return std::clamp<Wide>(number, to.isSigned() ? -largest - 1 : 0, largest);
}

} // namespace warplint::ptx
