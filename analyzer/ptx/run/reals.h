// PTX's floating point for one lane, to the bit. The approximate instructions are computed as
// closely as the host can, and so may differ from the GPU in their last places.
#pragma once

#include "analyzer/ptx/opcode.h"

#include <cstdint>
#include <optional>

namespace warplint::ptx {

/// Whether `evaluateReal` knows the formats of its types.
bool hasKnownFormats(const Opcode& opcode);

/// The result of a computation of which some type is a float.
std::uint64_t evaluateReal(const Opcode& opcode, unsigned sources, std::uint64_t a, std::uint64_t b,
                           std::uint64_t c);
/// Negative, zero or positive, for the lowest part of each operand; unset if they are unordered.
std::optional<int> compareReals(const Opcode& opcode, std::uint64_t a, std::uint64_t b);
/// The lesser or the greater of two, by the opcode's rules for NaN and for signs.
std::uint64_t pickReal(const Opcode& opcode, bool wantsLeast, std::uint64_t a, std::uint64_t b);
/// The bits of 1.0.
std::uint64_t oneIn(Type type);

} // namespace warplint::ptx
