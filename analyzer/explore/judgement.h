// Gives each hazard of one shape its standing: an error, a warning that names its condition, or a
// listed assumption. None is dropped.
#pragma once

#include "analyzer/explore/exploration.h"

namespace warplint::explore {

struct Judgement {
  /// One for each fault, pattern and pair of sites.
  std::vector<exec::WitnessedHazard> hazards;
  std::vector<exec::Assumption> assumptions;
  /// The run that shows the gravest hazard that stands; null if none does.
  const Sample* witness = nullptr;
  /// Where the runs that go furthest hang, if their arguments may be to blame.
  std::optional<sync::SiteId> doubtfulHang;
};

/// May add checks, to see which inputs a hazard needs.
Judgement judge(Exploration& exploration);

/// Adds it unless one of its kind stands at the same place.
void addAssumption(std::vector<exec::Assumption>& assumptions, exec::Assumption assumption);

} // namespace warplint::explore
