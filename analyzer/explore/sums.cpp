#include "analyzer/explore/sums.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace warplint::explore {
namespace {

/// A trip count has a maximum, and its bound a minimum; nested tiles double that.
constexpr unsigned mostSplits = 4;
/// Keeps every product within `Wide`.
constexpr Wide largestFactor = Wide{1} << 30;

/// Multiples of some steps, and a rest.
struct Sum {
  std::map<TermId, Wide> factors;
  Range rest;

  void add(Range range, Wide factor) {
    rest.low += factor * (factor > 0 ? range.low : range.high);
    rest.high += factor * (factor > 0 ? range.high : range.low);
  }
};

class Expander {
public:
  Expander(std::span<const Term> steps, std::span<const Range> ranges)
      : steps_(steps), ranges_(ranges) {}

  /// Operands come before their users, so the last step in a sum is in it for the last time.
  // NOLINTNEXTLINE(misc-no-recursion): `splits` bounds it.
  Range boundsOf(Sum sum, unsigned splits) const {
    while (!sum.factors.empty()) {
      const auto [place, factor] = *sum.factors.rbegin();
      sum.factors.erase(place);
      const Term& step = steps_[place];
      const bool chooses = step.op == Operator::Min || step.op == Operator::Max;
      if (factor == 0)
        continue;
      if (!chooses || !isPlain(place) || splits == mostSplits) {
        if (!isPlain(place) || !expand(step, factor, sum))
          sum.add(ranges_[place], factor);
        continue;
      }
      Sum other = sum;
      addOperand(step, 0, factor, sum);
      addOperand(step, 1, factor, other);
      const Range a = boundsOf(std::move(sum), splits + 1);
      const Range b = boundsOf(std::move(other), splits + 1);
      return (step.op == Operator::Max) == (factor > 0)
                 ? Range{std::max(a.low, b.low), std::max(a.high, b.high)}
                 : Range{std::min(a.low, b.low), std::min(a.high, b.high)};
    }
    return sum.rest;
  }

  /// Whether the step orders two varying whole numbers.
  bool relates(TermId place) const {
    const Term& step = steps_[place];
    return step.op == Operator::Less && !step.type.isReal() && step.type.bits >= 16 &&
           llvm::all_of(std::array{0U, 1U}, [&](unsigned side) {
             const Range range = ranges_[step.operands[side]];
             return !range.isPoint() && isSmall(range, step) &&
                    (step.type.isSigned() || range.low >= 0);
           });
  }

private:
  static unsigned bitsOf(const Term& step) {
    return step.op == Operator::Convert ? std::min(step.type.bits, step.source.bits)
                                        : step.type.bits;
  }

  static bool isSmall(Range range, const Term& step) {
    const Wide limit = Wide{1} << (bitsOf(step) - 2);
    return range.low > -limit && range.high < limit;
  }

  Range operandOf(const Term& step, unsigned side) const {
    const Range range = ranges_[step.operands[side]];
    return range.isPoint() ? wrapped(range, {.bits = static_cast<std::uint8_t>(bitsOf(step))})
                           : range;
  }

  /// Whether the step computes with its operands as with whole numbers.
  bool isPlain(TermId place) const {
    const Term& step = steps_[place];
    if (step.op < Operator::Convert || step.op >= Operator::Less || step.type.isReal() ||
        step.source.isReal() || bitsOf(step) < 16 || ranges_[place].isPoint() ||
        !isSmall(ranges_[place], step))
      return false;
    const bool ignoresSign = (step.op >= Operator::Add && step.op <= Operator::Mul) ||
                             (step.op >= Operator::And && step.op <= Operator::Shl);
    const bool isSigned =
        step.type.isSigned() && (step.op != Operator::Convert || step.source.isSigned());
    return llvm::all_of(std::array{0U, 1U}, [&](unsigned side) {
      const Range range = operandOf(step, side);
      return isSmall(range, step) && (ignoresSign || isSigned || range.low >= 0);
    });
  }

  void addOperand(const Term& step, unsigned side, Wide factor, Sum& sum) const {
    if (const Range range = operandOf(step, side); range.isPoint())
      sum.add(range, factor);
    else
      sum.factors[step.operands[side]] += factor;
  }

  /// How many of its low bits are 0 for certain, as far as a few steps show.
  // NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
  unsigned lowZerosOf(TermId place, unsigned depth = 0) const {
    const Term& step = steps_[place];
    if (ranges_[place].isPoint())
      return std::countr_zero(static_cast<std::uint32_t>(ranges_[place].low));
    const auto zerosOf = [&](unsigned side) { // NOLINT(misc-no-recursion)
      return depth < mostSplits ? lowZerosOf(step.operands[side], depth + 1) : 0;
    };
    switch (step.op) {
    case Operator::Add:
    case Operator::Or:
    case Operator::Sub: return std::min(zerosOf(0), zerosOf(1));
    case Operator::Mul:
    case Operator::And: return std::max(zerosOf(0), zerosOf(1));
    case Operator::Shl: return std::clamp<Wide>(ranges_[step.operands[1]].low, 0, 31);
    case Operator::Convert: return step.source.isReal() ? 0 : zerosOf(0);
    default: return 0;
    }
  }

  /// Adds the step in terms of its operands. False if it is no sum of theirs.
  bool expand(const Term& step, Wide factor, Sum& sum) const {
    const Range a = operandOf(step, 0);
    const Range b = operandOf(step, 1);
    const auto scale = [&](Wide by) {
      const bool fits = by > -largestFactor && by < largestFactor && factor > -largestFactor &&
                        factor < largestFactor &&
                        isSmall({-std::max(by, -by) * std::max(-a.low, a.high),
                                 std::max(by, -by) * std::max(-a.low, a.high)},
                                step);
      if (fits)
        addOperand(step, 0, factor * by, sum);
      return fits;
    };
    // The operand less a remainder, of which only the range is known.
    const auto roundDown = [&](Wide unit, Wide times) {
      addOperand(step, 0, times, sum);
      sum.add({0, unit - 1}, -times);
      return true;
    };
    const bool shifts = b.isPoint() && b.low >= 0 && b.low < 30;
    switch (step.op) {
    case Operator::Convert: return scale(1);
    case Operator::Or:
      if (b.low < 0 || b.high >= Wide{1} << lowZerosOf(step.operands[0]))
        return false;
      [[fallthrough]];
    case Operator::Add:
    case Operator::Sub:
      addOperand(step, 0, factor, sum);
      addOperand(step, 1, step.op == Operator::Sub ? -factor : factor, sum);
      return true;
    case Operator::Mul: return b.isPoint() && scale(b.low);
    case Operator::Shl: return shifts && scale(Wide{1} << b.low);
    case Operator::Shr:
      return shifts && factor % (Wide{1} << b.low) == 0 &&
             roundDown(Wide{1} << b.low, factor >> b.low);
    case Operator::And:
      return b.isPoint() && b.low < 0 && (~b.low & -b.low) == 0 && roundDown(-b.low, factor);
    case Operator::Xor:
      if (!b.isPoint() || b.low != -1)
        return false;
      addOperand(step, 0, -factor, sum);
      sum.add(b, factor);
      return true;
    default: return false;
    }
  }

  std::span<const Term> steps_;
  std::span<const Range> ranges_;
};

} // namespace

Range rangeOfSum(std::span<const Term> steps, std::span<const Range> ranges, TermId place,
                 std::span<const Literal> literals) {
  const Expander expander(steps, ranges);
  const Range bounds = expander.boundsOf({{{place, 1}}}, 0);
  Range range{std::max(bounds.low, ranges[place].low), std::min(bounds.high, ranges[place].high)};
  for (const auto [test, holds] : literals) {
    if (test > place || range.isPoint() || !expander.relates(test))
      continue;
    // The difference of the two sides is at least `gap`, so it may be taken from the sum or added.
    const TermId greater = steps[test].operands[holds];
    const TermId lesser = steps[test].operands[!holds];
    const Wide gap = holds;
    for (const Wide sign : {1, -1}) {
      Sum sum{{{place, 1}}};
      sum.factors[greater] -= sign;
      sum.factors[lesser] += sign;
      const Range rest = expander.boundsOf(std::move(sum), 0);
      if (sign > 0)
        range.low = std::max(range.low, rest.low + gap);
      else
        range.high = std::min(range.high, rest.high - gap);
    }
  }
  return range;
}

} // namespace warplint::explore
