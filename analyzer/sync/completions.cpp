#include "analyzer/sync/completions.h"

namespace warplint::sync {
namespace {

constexpr std::array levels{Order::Exact, Order::Converged, Order::Warpgroup, Order::Lockstep};

/// The issuing lanes whose operations `viewpoint` knows to have finished, through this observation.
LaneMask lanesCovered(const Observation& observation, const Viewpoint& viewpoint, Order level) {
  const Stamp& wait = observation.wait;
  if (observation.level < level)
    return 0;
  if (!observation.ownOnly && viewpoint.isWithin(wait.warp, wait.lanes))
    return allLanes;
  const LaneMask known = wait.lanes & viewpoint.knownLanes(wait.warp, wait.time, level);
  return known && !observation.ownOnly ? allLanes : known;
}

/// The lanes that are still in doubt, at each level.
class Doubt {
public:
  explicit Doubt(LaneMask lanes) { lanes_.fill(lanes); }

  void consider(const Observation& observation, const Viewpoint& viewpoint, LaneMask applicable) {
    LaneMask covered = 0;
    for (unsigned index = 0; index < levels.size(); ++index) {
      if (lanes_[index] & ~covered)
        covered |= lanesCovered(observation, viewpoint, levels[index]) & applicable;
      lanes_[index] &= ~covered;
    }
  }

  Order order() const {
    for (unsigned index = 0; index < levels.size(); ++index)
      if (!lanes_[index])
        return levels[index];
    return Order::None;
  }

private:
  std::array<LaneMask, levels.size()> lanes_{};
};

} // namespace

CompletionId Completions::create() {
  meter_.hold(sizeof(Completion));
  completions_.emplace_back();
  return completions_.size() - 1;
}

void Completions::observe(CompletionId completion, const Observation& observation) {
  auto& observations = completions_[completion].observations;
  for (const Observation& earlier : observations)
    if (earlier.wait.warp == observation.wait.warp && earlier.level >= observation.level &&
        !(observation.wait.lanes & ~earlier.wait.lanes))
      return;
  observations.push_back(observation);
}

void Completions::imply(CompletionId earlier, CompletionId later, LaneMask lanes) {
  completions_[earlier].implications.push_back({later, lanes});
}

void Completions::signals(CompletionId completion, Hazard::Phase phase) {
  if (!completions_[completion].phase)
    completions_[completion].phase = phase;
}

std::optional<Hazard::Phase> Completions::signalledPhase(CompletionId completion) const {
  return completions_[completion].phase;
}

Finished Completions::query(CompletionId completion, LaneMask lanes, const Viewpoint& viewpoint,
                            Order enough) {
  Finished finished;
  Doubt doubt(lanes);
  ++queries_;
  frontier_.assign(1, {completion, lanes});
  for (std::size_t next = 0; next < frontier_.size(); ++next) {
    const Implication reached = frontier_[next];
    Completion& current = completions_[reached.later];
    if (current.query != queries_)
      current.queriedLanes = 0;
    if (!(reached.lanes & ~current.queriedLanes))
      continue;
    current.query = queries_;
    current.queriedLanes |= reached.lanes;
    meter_.spend(1 + current.observations.size());

    for (const Observation& observation : current.observations) {
      finished.groupAwaited |= !observation.onPhase && (observation.wait.lanes & reached.lanes);
      doubt.consider(observation, viewpoint, reached.lanes);
      finished.order = doubt.order();
      if (finished.order >= enough)
        return finished;
    }
    for (const Implication& implication : current.implications)
      frontier_.push_back({implication.later, implication.lanes & reached.lanes});
  }
  return finished;
}

} // namespace warplint::sync
