// PTX's operations on bit fields, for one lane.
#pragma once

#include "analyzer/ptx/run/lanewise.h"

namespace warplint::ptx {

/// The lowest `count` bits set; all of them from 64 up.
constexpr std::uint64_t lowBits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

std::uint64_t extractField(Width width, std::uint64_t value, unsigned position, unsigned length);
std::uint64_t insertField(std::uint64_t field, std::uint64_t into, unsigned position,
                          unsigned length);
std::uint32_t permuteBytes(std::uint32_t low, std::uint32_t high, std::uint32_t selector);
std::uint32_t applyTruthTable(std::uint32_t a, std::uint32_t b, std::uint32_t c, unsigned table);
std::uint64_t highProduct(Width width, std::uint64_t a, std::uint64_t b);
std::uint64_t addSaturating(Width width, std::uint64_t a, std::uint64_t b);
/// Division by zero, which the hardware leaves open, gives 0.
std::uint64_t quotient(Width width, std::uint64_t a, std::uint64_t b);
/// The nearest value that `to` can hold.
std::uint64_t saturate(Width from, Width to, std::uint64_t value);

} // namespace warplint::ptx
