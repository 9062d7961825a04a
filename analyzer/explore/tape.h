// Some literals, laid out to be evaluated many times over.
#pragma once

#include "analyzer/explore/terms.h"

#include <span>

namespace warplint::explore {

/// The value of every input, by its id.
using Values = std::vector<std::int64_t>;

class Tape {
public:
  /// No literal may vary by lane.
  Tape(const Terms& terms, std::span<const Literal> literals);

  /// With operands as places in the tape. Place 0 is a constant that stands for none.
  const std::vector<Term>& steps() const { return steps_; }
  const std::vector<Literal>& literals() const { return literals_; }
  /// The inputs, and the constants, that one literal is made of. The nearest come first.
  void partsOf(std::size_t literal, std::vector<InputId>& inputs,
               std::vector<std::int64_t>& constants) const;

  void evaluate(const Values& values);
  /// The steps of all the evaluations.
  std::uint64_t work() const { return work_; }
  // These speak of the last evaluation.
  bool holds(std::size_t literal) const {
    return (results_[literals_[literal].term] & 1) == literals_[literal].holds;
  }
  std::size_t failures() const;
  /// How many sums and products left the range of 32 signed bits.
  std::size_t overflows() const;
  /// For a comparison: its left side less its right.
  std::optional<double> differenceOf(std::size_t literal) const;

private:
  std::vector<Term> steps_;
  std::vector<Literal> literals_;
  std::vector<std::int64_t> results_;
  /// The places that are no constants.
  std::vector<std::uint32_t> varying_;
  std::vector<std::uint32_t> inputs_;
  std::uint64_t work_ = 0;
};

} // namespace warplint::explore
