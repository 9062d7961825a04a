#include "analyzer/explore/ranges.h"

#include "analyzer/explore/intervals.h"
#include "analyzer/explore/sums.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::explore {
namespace {

/// The product of such a size and a tile stays within 31 bits.
constexpr std::int64_t largestInput = 1 << 22;
/// To close in on one turning point takes about 50 boxes, so this serves a few.
constexpr unsigned mostBoxes = 200;

/// To cancel within sums costs ten times as much, and serves once the signs are split.
constexpr unsigned mostBoxesWithSums = 12;

/// To try this many points costs about as much as to split them down to one.
constexpr Wide mostPoints = 256;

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
  bool run(bool splitsShared, unsigned limit) {
    std::vector<Box> open{whole_};
    for (unsigned boxes = 0; !open.empty(); ++boxes) {
      Box box = std::move(open.back());
      open.pop_back();
      if (isRuledOut(box, boxes < mostBoxesWithSums) || failsEverywhereIn(box))
        continue;
      const std::optional<TermId> place = placeToSplit(splitsShared);
      if (!place || boxes >= limit)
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

  bool isRuledOut(const Box& box, bool cancels) {
    auto bound = box.begin();
    for (const auto [place, step] : llvm::enumerate(tape_.steps())) {
      const auto [a, b, c] = step.operands;
      Range& range = ranges_[place];
      range = step.op == Operator::Constant ? Range{step.value, step.value}
              : step.op == Operator::Input  ? bound->second
                                            : rangeOf(step, ranges_[a], ranges_[b], ranges_[c]);
      if (cancels && (step.op == Operator::Add || step.op == Operator::Sub))
        range = rangeOfSum(tape_.steps(), ranges_, place, tape_.literals());
      if (bound != box.end() && bound->first == place) {
        range = {std::max(range.low, bound->second.low), std::min(range.high, bound->second.high)};
        ++bound;
      }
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
        // A mask leaves holes in its range, which only its operand's can show.
        if (splitsShared && uses_[place] > 1)
          return step.op == Operator::And && widthOf(step.operands[0]) &&
                         widthOf(step.operands[0]) < mostPoints
                     ? step.operands[0]
                     : place;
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
                   const Roles& roles, Proof proof) {
  // Two values that were not recorded may have one term, and yet differ.
  const auto isContradicted = [&](Literal literal) {
    return target.terms[literal.term].isExact && llvm::is_contained(literals, !literal);
  };
  if (llvm::any_of(literals, isContradicted))
    return true;
  Prover prover(literals, target, facts, roles);
  if (proof == Proof::Quick)
    return prover.run(true, mostBoxesWithSums);
  return prover.run(true, mostBoxes) || prover.run(false, mostBoxes);
}

} // namespace warplint::explore
