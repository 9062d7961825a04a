// Finds inputs under which some conditions hold, by evaluating them on likely values: small
// numbers, the conditions' own constants, and the points at which a comparison turns.
#pragma once

#include "analyzer/explore/facts.h"

namespace warplint::explore {

/// No literal may vary by lane.
struct Query {
  std::vector<Literal> required;
  /// These keep it in its mode, and its pointers in shared memory. They come before the rest.
  std::vector<Literal> kept;
  /// These keep the kernel at work. As many hold as can.
  std::vector<Literal> wanted;
};

class Solver {
public:
  Solver(const Target& target, const Facts& facts, const Roles& roles, unsigned threads)
      : target_(target), facts_(facts), roles_(roles), threads_(threads) {}

  /// Inputs that meet the facts and the query, as near to `base` and as round as may be. The inputs
  /// in `fixed` keep their values. The same query gives the same answer.
  std::optional<Assignment> solve(const Query& query, const Assignment& base,
                                  Taint fixed = 0) const;

  /// Later answers keep the input below `value` if they can, as it made a launch unfit.
  void cap(InputId input, std::int64_t value);
  /// The same for values below `value`.
  void floor(InputId input, std::int64_t value);
  bool isBelowFloor(const Values& values) const;

private:
  class Attempt;

  const Target& target_;
  const Facts& facts_;
  const Roles& roles_;
  unsigned threads_;
  std::map<InputId, std::int64_t> caps_;
  std::map<InputId, std::int64_t> floors_;
};

} // namespace warplint::explore
