// Turns a goal into conditions on the inputs, by way of a run that came near it.
#pragma once

#include "analyzer/explore/coverage.h"
#include "analyzer/explore/solver.h"

namespace warplint::explore {

/// Literals that all must hold. Those that lead to the goal come first, and its own last.
using Conditions = std::vector<Literal>;

class Queries {
public:
  Queries(const Program& program, Terms& terms) : program_(program), terms_(terms) {}

  /// Ways to meet the goal, or to come a trip nearer to it, by changing what `base` decided. They
  /// are a sample of its warps, lanes and trips, the first and last of each among them.
  /// With `keepsTrips`, the loops that have ended on the way there make the same trips.
  std::vector<Conditions> toMeet(const Goal& goal, const Sample& base,
                                 bool keepsTrips = false) const;
  /// What keeps a run like `base` at work: its loops repeat, and its guards let threads in.
  Query toKeepWork(const Sample& base) const;
  Conditions toSatisfy(std::span<const Requirement> requirements) const;

private:
  class Path;

  const Program& program_;
  Terms& terms_;
};

} // namespace warplint::explore
