// Proves that some conditions never hold together, from the ranges of their parts.
#pragma once

#include "analyzer/explore/facts.h"

namespace warplint::explore {

/// False where it cannot tell. No literal may vary by lane. Sizes are taken to be positive or zero,
/// and small enough that arithmetic on them does not overflow.
bool areInfeasible(std::span<const Literal> literals, const Target& target, const Facts& facts,
                   const Roles& roles);

} // namespace warplint::explore
