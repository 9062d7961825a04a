// Narrows the range of a sum by cancelling the parts that its operands share. Compilers count the
// trips of a loop as its end less its start, and both of those grow with the block's index.
#pragma once

#include "analyzer/explore/intervals.h"

#include <span>

namespace warplint::explore {

/// `ranges` holds those of the steps up to `place`, and the result lies within its own.
/// It holds wherever `literals` do.
Range rangeOfSum(std::span<const Term> steps, std::span<const Range> ranges, TermId place,
                 std::span<const Literal> literals);

} // namespace warplint::explore
