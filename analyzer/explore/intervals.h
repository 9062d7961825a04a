// The range of a term's value, from the ranges of its operands.
#pragma once

#include "analyzer/explore/terms.h"

namespace warplint::explore {

/// Holds any product of two values that fit in 63 bits.
using Wide = __int128;

struct Range {
  Wide low = 0;
  Wide high = 0;

  bool isPoint() const { return low == high; }
};

Range wholeOf(NumberType type);
/// The same bits, as `type` reads them.
Range wrapped(Range range, NumberType type);
/// Not for a constant or an input.
Range rangeOf(const Term& term, Range a, Range b, Range c);

} // namespace warplint::explore
