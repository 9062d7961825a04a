// The trials of one search: runs each assignment once, and keeps the budget.
#pragma once

#include "analyzer/exec/search.h"

#include <deque>

namespace warplint::exec {

using InputGroup = std::vector<InputId>;

/// References to trials stay valid.
class Trials {
public:
  explicit Trials(const SearchProblem& problem) : problem_(problem) {}

  /// With every input at its initial value.
  const Trial& start();
  /// As `base`, with the group at `value`. Just `base` if the budget is spent or no host could
  /// pass that.
  const Trial& vary(const Trial& base, const InputGroup& group, std::int64_t value);

  const std::deque<Trial>& all() const { return trials_; }
  /// Whether the budget is gone, or a good share of it has gone since a trial got further.
  bool isSpent() const;
  /// Counts half of the steps that are left as spent, until `releaseBudget`.
  void holdBackHalf();
  void releaseBudget() { heldBack_ = 0; }
  /// Forgets for how long no trial has got further.
  void renewPatience() { stepsAtLastGain_ = steps_; }

  /// Whether every point with something to check has been reached.
  bool isGoalMet() const { return reached_ >= problem_.goal; }
  /// Whether the comparison has gone only one way in all trials.
  bool isOneSided(std::uint32_t point) const;

private:
  Assignment normalised(Assignment assignment) const;
  const Trial& attempt(const Assignment& wanted);

  const SearchProblem& problem_;
  std::deque<Trial> trials_;
  std::map<Assignment, const Trial*> tried_;
  std::vector<std::uint8_t> seen_;
  unsigned reached_ = 0;
  unsigned depth_ = 0;
  Taint gridBounds_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t heldBack_ = 0;
  std::uint64_t stepsAtLastGain_ = 0;
};

} // namespace warplint::exec
