// Proves that some conditions never hold together, from the ranges of their parts.
#pragma once

#include "analyzer/explore/facts.h"

namespace warplint::explore {

enum class Proof : std::uint8_t {
  /// Costs less than a search for inputs that fails.
  Quick,
  Thorough,
};

/// False where it cannot tell. No literal may vary by lane. Sizes are taken to be positive or zero,
/// and small enough that arithmetic on them does not overflow.
bool areInfeasible(std::span<const Literal> literals, const Target& target, const Facts& facts,
                   const Roles& roles, Proof proof = Proof::Thorough);

} // namespace warplint::explore
