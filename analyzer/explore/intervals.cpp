#include "analyzer/explore/intervals.h"

namespace warplint::explore {
namespace {

Range hull(std::initializer_list<Wide> values) {
  return {std::min(values), std::max(values)};
}

Range truthRange(bool canFail, bool canHold) {
  return {!canFail, canHold};
}

/// For operands that are not negative.
Range combineBits(Operator op, Range a, Range b) {
  const auto ones = static_cast<std::uint64_t>(a.high | b.high);
  const Wide ceiling = (Wide{1} << std::bit_width(ones)) - 1;
  if (op == Operator::And)
    return {0, std::min(a.high, b.high)};
  return {op == Operator::Or ? std::max(a.low, b.low) : 0, ceiling};
}

Range maskedBy(Range range, Wide mask, NumberType type) {
  const Wide low = ~mask & (wholeOf({NumberType::Kind::Unsigned, type.bits}).high);
  if ((low & (low + 1)) == 0)
    return {range.low & ~low, range.high & ~low};
  const Wide belowMask = (mask & -mask) - 1;
  if ((range.low | belowMask) == (range.high | belowMask))
    return {range.low & mask, range.low & mask};
  if ((mask & (mask + 1)) == 0 && (range.low & ~mask) == (range.high & ~mask))
    return {range.low & mask, range.high & mask};
  return mask >= 0 ? Range{0, mask} : wholeOf(type);
}

Range applyToRanges(const Term& term, Range a, Range b) {
  const NumberType type = term.type;
  const Range whole = wholeOf(type);
  const auto isSmall = [](Range range) {
    return range.low > -(Wide{1} << 62) && range.high < Wide{1} << 62;
  };
  const auto products = [&] {
    return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  };
  const bool shifts = b.isPoint() && b.low >= 0 && b.low < type.bits;
  switch (term.op) {
  case Operator::Add: return {a.low + b.low, a.high + b.high};
  case Operator::Sub: return {a.low - b.high, a.high - b.low};
  case Operator::Mul:
    // A product of two sizes is a size too, and so is taken not to overflow.
    if (!a.isPoint() && !b.isPoint() && a.low >= 0 && b.low >= 0 && isSmall(a) && isSmall(b) &&
        type.bits >= 32)
      return {products().low, std::clamp(whole.high / 8, products().low, products().high)};
    return isSmall(a) && isSmall(b) ? products() : whole;
  case Operator::MulHigh:
    return isSmall(a) && isSmall(b)
               ? Range{products().low >> type.bits, products().high >> type.bits}
               : whole;
  case Operator::Div:
    return b.low > 0 ? hull({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high})
                     : whole;
  case Operator::Rem:
    return b.low > 0
               ? Range{a.low < 0 ? 1 - b.high : 0, std::min(b.high - 1, std::max<Wide>(a.high, 0))}
               : whole;
  case Operator::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
  case Operator::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
  case Operator::Shl: return shifts && isSmall(a) ? Range{a.low << b.low, a.high << b.low} : whole;
  case Operator::Shr: return shifts ? Range{a.low >> b.low, a.high >> b.low} : whole;
  case Operator::Less: return truthRange(a.high >= b.low, a.low < b.high);
  case Operator::Equal: return truthRange(true, a.low <= b.high && b.low <= a.high);
  default:
    if (term.op == Operator::Xor && b.isPoint() && b.low == -1)
      return {-1 - a.high, -1 - a.low};
    if (term.op == Operator::Or && a.low < 0 && b.low >= 0)
      return {a.low, a.high + b.high};
    if (term.op == Operator::And && b.isPoint())
      return maskedBy(a, b.low, type);
    return a.low >= 0 && b.low >= 0 ? combineBits(term.op, a, b) : whole;
  }
}

} // namespace

Range wholeOf(NumberType type) {
  const Wide count = Wide{1} << type.bits;
  return type.isSigned() ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

Range wrapped(Range range, NumberType type) {
  const Range whole = wholeOf(type);
  const Wide shift = (range.low - whole.low) >> type.bits << type.bits;
  return range.high - shift <= whole.high ? Range{range.low - shift, range.high - shift} : whole;
}

Range rangeOf(const Term& term, Range a, Range b, Range c) {
  const Range anything{wholeOf({}).low, wholeOf({}).high};
  if (term.op == Operator::Unknown)
    return anything;
  if (term.op == Operator::Select) {
    const Range choice = wrapped(a, truthType);
    return !choice.isPoint() ? hull({b.low, b.high, c.low, c.high}) : choice.low ? b : c;
  }
  // These give the same bits for either sign, and a small negative number is a narrow range only
  // if it is read as signed.
  const bool ignoresSign = (term.op >= Operator::Add && term.op <= Operator::Mul) ||
                           term.op == Operator::Shl || term.op == Operator::Equal ||
                           (term.op >= Operator::And && term.op <= Operator::Xor);
  Term read = term;
  if (ignoresSign && term.type.bits > 1)
    read.type.kind = NumberType::Kind::Signed;
  if (a.isPoint() && b.isPoint()) {
    const std::int64_t value =
        term.apply(static_cast<std::int64_t>(a.low), static_cast<std::int64_t>(b.low), 0);
    return term.compares() ? Range{value, value} : wrapped({value, value}, read.type);
  }
  if (term.type.isReal() || term.source.isReal())
    return term.compares() ? Range{0, 1} : anything;
  if (term.op == Operator::Convert)
    return wrapped(wrapped(a, term.source), term.type);
  const Range result = applyToRanges(read, wrapped(a, read.type), wrapped(b, read.type));
  return term.compares() ? result : wrapped(result, read.type);
}

} // namespace warplint::explore
