#include "analyzer/explore/ranges.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::explore {
namespace {

using Wide = __int128;

/// The product of such a size and a tile stays within 31 bits.
constexpr std::int64_t largestInput = 1 << 22;
/// To close in on one turning point takes about 50 boxes, so this serves a few.
constexpr unsigned mostBoxes = 200;

/// To try this many points costs about as much as to split them down to one.
constexpr Wide mostPoints = 256;

struct Range {
  Wide low = 0;
  Wide high = 0;

  bool isPoint() const { return low == high; }
};

Range wholeOf(NumberType type) {
  const Wide count = Wide{1} << type.bits;
  return type.isSigned() ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

Range wrapped(Range range, NumberType type) {
  const Range whole = wholeOf(type);
  const Wide shift = (range.low - whole.low) >> type.bits << type.bits;
  return range.high - shift <= whole.high ? Range{range.low - shift, range.high - shift} : whole;
}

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
  case Operator::Mul: return isSmall(a) && isSmall(b) ? products() : whole;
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
    if (term.op == Operator::And && b.isPoint())
      return maskedBy(a, b.low, type);
    return a.low >= 0 && b.low >= 0 ? combineBits(term.op, a, b) : whole;
  }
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
                           term.op == Operator::And;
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

/// Ranges forget that two uses of one value agree. To split that value's range, and rule out each
/// part, brings the knowledge back.
class Prover {
public:
  Prover(std::span<const Literal> literals, const Target& target, const Facts& facts,
         const Roles& roles)
      : tape_(target.terms, literals), ranges_(tape_.steps().size()), uses_(ranges_.size()),
        inputCount_(target.inputs.size()) {
    for (const auto [place, step] : llvm::enumerate(tape_.steps())) {
      for (const TermId operand : step.operands)
        ++uses_[operand];
      isExact_ &= step.isExact;
      if (step.op != Operator::Input)
        continue;
      const auto input = static_cast<InputId>(step.value);
      const bool isNumber = target.inputs[input].kind <= exec::Input::Kind::Block;
      const bool mayBeNegative = !roles.isSize(input) && facts.nearest(input, -1);
      whole_[place] =
          isNumber ? Range{mayBeNegative ? -largestInput : 0, largestInput} : wholeOf(step.type);
    }
  }

  /// Splits the values that several terms share, or else the inputs.
  bool run(bool splitsShared) {
    std::vector<Box> open{whole_};
    for (unsigned boxes = 0; !open.empty(); ++boxes) {
      Box box = std::move(open.back());
      open.pop_back();
      if (isRuledOut(box) || failsEverywhereIn(box))
        continue;
      const std::optional<TermId> place = placeToSplit(splitsShared);
      if (!place || boxes >= mostBoxes)
        return false;
      const Range range = ranges_[*place];
      box[*place] = {range.low, middleOf(range)};
      open.push_back(box);
      box[*place] = {middleOf(range) + 1, range.high};
      open.push_back(std::move(box));
    }
    return true;
  }

private:
  /// The ranges of some places of the tape.
  using Box = std::map<TermId, Range>;

  /// Turning points lie near zero, so a wide range is split by the number of its bits.
  static Wide middleOf(Range range) {
    if (range.low < 0)
      return range.high >= 0 ? -1 : -middleOf({-range.high, -range.low}) - 1;
    const unsigned lowBits = std::bit_width(static_cast<std::uint64_t>(range.low));
    const unsigned highBits = std::bit_width(static_cast<std::uint64_t>(range.high));
    if (highBits > lowBits + 1)
      return (Wide{1} << (lowBits + highBits) / 2) - 1;
    return range.low + (range.high - range.low) / 2;
  }

  bool isRuledOut(const Box& box) {
    auto bound = box.begin();
    for (const auto [place, step] : llvm::enumerate(tape_.steps())) {
      const auto [a, b, c] = step.operands;
      Range& range = ranges_[place];
      range = step.op == Operator::Constant ? Range{step.value, step.value}
              : step.op == Operator::Input  ? bound->second
                                            : rangeOf(step, ranges_[a], ranges_[b], ranges_[c]);
      if (bound == box.end() || bound->first != place)
        continue;
      range = {std::max(range.low, bound->second.low), std::min(range.high, bound->second.high)};
      ++bound;
      if (range.low > range.high)
        return true;
    }
    return llvm::any_of(tape_.literals(), [&](const Literal& literal) {
      const Range truth = wrapped(ranges_[literal.term], truthType);
      return truth.isPoint() && truth.low != literal.holds;
    });
  }

  /// Tries each point of a small box, which no mask or remainder can blur.
  bool failsEverywhereIn(const Box& box) {
    Values values(inputCount_);
    std::vector<std::pair<InputId, Range>> inputs;
    Wide points = 1;
    for (const auto& [place, range] : box) {
      const Term& step = tape_.steps()[place];
      if (step.op != Operator::Input)
        return false;
      inputs.emplace_back(step.value, range);
      points *= range.high - range.low + 1;
      if (points > mostPoints)
        return false;
    }
    for (std::int64_t point = 0; isExact_ && point < points; ++point) {
      std::int64_t rest = point;
      for (const auto& [input, range] : inputs) {
        const auto width = static_cast<std::int64_t>(range.high - range.low + 1);
        values[input] = static_cast<std::int64_t>(range.low) + rest % width;
        rest /= width;
      }
      tape_.evaluate(values);
      if (!tape_.failures())
        return false;
    }
    return isExact_;
  }

  /// In the last literal, which the others only lead to; unless that surely holds.
  std::optional<TermId> placeToSplit(bool splitsShared) const {
    const auto widthOf = [&](TermId place) { return ranges_[place].high - ranges_[place].low; };
    for (const Literal& literal : llvm::reverse(tape_.literals())) {
      llvm::SmallSetVector<TermId, 32> parts;
      parts.insert(literal.term);
      std::optional<TermId> widest;
      for (std::size_t next = 0; next < parts.size(); ++next) {
        const TermId place = parts[next];
        const Term& step = tape_.steps()[place];
        if (!widthOf(place) || step.op == Operator::Unknown)
          continue;
        if (splitsShared && uses_[place] > 1)
          return place;
        if (step.op == Operator::Input && (!widest || widthOf(place) > widthOf(*widest)))
          widest = place;
        parts.insert_range(step.operands);
      }
      if (widest)
        return widest;
    }
    return std::nullopt;
  }

  Tape tape_;
  std::vector<Range> ranges_;
  std::vector<unsigned> uses_;
  std::size_t inputCount_;
  bool isExact_ = true;
  Box whole_;
};

} // namespace

bool areInfeasible(std::span<const Literal> literals, const Target& target, const Facts& facts,
                   const Roles& roles) {
  // Two values that were not recorded may have one term, and yet differ.
  const auto isContradicted = [&](Literal literal) {
    return target.terms[literal.term].isExact && llvm::is_contained(literals, !literal);
  };
  if (llvm::any_of(literals, isContradicted))
    return true;
  Prover prover(literals, target, facts, roles);
  return prover.run(true) || prover.run(false);
}

} // namespace warplint::explore
