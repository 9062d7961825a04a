#include "analyzer/explore/coverage.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

/// Whether a fault could lie in going this way as such, and not only in the events that it holds.
bool skipsSynchronisation(const Program& program, PointId branch, bool way) {
  return program.regionOf(branch, !way).synchronises;
}

bool mayRepeat(const Program& program, PointId branch) {
  const LoopId loop = program[branch].loop;
  return loop != noLoop && program.loops()[loop].wantedTrips && !program.wayThatStays(branch);
}

/// Where the way holds synchronisation or skips some, the trip after it is a case of its own.
bool mattersToNextTrip(const Program& program, PointId branch, bool way) {
  return mayRepeat(program, branch) && skipsSynchronisation(program, branch, way);
}

bool mattersInLaterTrip(const Program& program, PointId branch, bool way) {
  return mayRepeat(program, branch) && !program.regionOf(branch, way).events.empty();
}

/// A trip that skips synchronisation may leave a phase or a slot behind for the next that has it.
bool mattersAfterOther(const Program& program, PointId branch, bool way) {
  return mayRepeat(program, branch) && skipsSynchronisation(program, branch, !way);
}

void addWays(const Program& program, const Run& run, std::vector<Goal>& goals) {
  for (const auto [point, visits] : llvm::enumerate(run.visits))
    for (const bool way : {false, true})
      if (visits.went[way] && visits.taint)
        goals.push_back({Goal::Kind::Way, static_cast<PointId>(point), way});
  llvm::DenseMap<std::pair<PointId, EntryId>, const Decision*> latest;
  for (const Decision& decision : run.trace.decisions()) {
    const PointId branch = decision.branch;
    const Decision* before = std::exchange(latest[{branch, decision.entry}], &decision);
    for (const bool way : {false, true}) {
      if (!decision.lanes[way])
        continue;
      if (decision.lanes[!way] && skipsSynchronisation(program, branch, way))
        goals.push_back({Goal::Kind::Split, branch});
      if (decision.entry == noEntry)
        continue;
      const LoopEntry& entry = run.trace.entries()[decision.entry];
      if (decision.trip + 1 + program.loops()[entry.loop].testsFirst < entry.trips &&
          mattersToNextTrip(program, branch, way))
        goals.push_back({Goal::Kind::WayThenTrip, branch, way});
      if (before && before->lanes[way] && mattersInLaterTrip(program, branch, way))
        goals.push_back({Goal::Kind::WayAgain, branch, way});
      if (before && (before->lanes[!way] & decision.lanes[way]) &&
          mattersAfterOther(program, branch, way))
        goals.push_back({Goal::Kind::WayAfterOther, branch, way});
    }
  }
}

void addTrips(const Program& program, const Run& run, std::vector<Goal>& goals) {
  const auto& entries = run.trace.entries();
  for (const LoopEntry& entry : entries) {
    const std::uint32_t trips = entry.trips - program.loops()[entry.loop].testsFirst;
    if (trips > 2 || !program.synchronisesIn(entry.loop))
      continue;
    goals.push_back({Goal::Kind::Trips, entry.loop, trips});
    if (entry.parent == noEntry)
      continue;
    const LoopEntry& outer = entries[entry.parent];
    if (entry.parentTrip + 1 + program.loops()[outer.loop].testsFirst < outer.trips)
      goals.push_back({Goal::Kind::TripsThenTrip, entry.loop, trips});
  }
  for (const auto [id, loop] : llvm::enumerate(program.loops()))
    if (loop.wantedTrips && run.trips[id] >= (run.ringIsShort[id] ? deepestRing : loop.wantedTrips))
      goals.push_back({Goal::Kind::Depth, static_cast<LoopId>(id)});
}

} // namespace

Sample::Sample(const Program& program, Request asked, Run result)
    : request(std::move(asked)), run(std::move(result)) {
  unsigned missed = 0;
  for (const auto [id, point] : llvm::enumerate(program.points())) {
    const Visits& visits = run.visits[id];
    if (point.kind == Point::Kind::Branch)
      steering |= visits.taint;
    missed += point.isEvent() && visits.count && !visits.isReached;
    if (!point.isEvent() || !visits.isReached)
      continue;
    goals.push_back({Goal::Kind::Reach, static_cast<PointId>(id)});
    ++reached;
    breadth += visits.threads();
    work += visits.count;
  }
  for (const auto [id, loop] : llvm::enumerate(program.loops()))
    depth += std::min(run.trips[id], loop.wantedTrips);
  addWays(program, run, goals);
  addTrips(program, run, goals);
  // Trips whose pointers were not into shared memory have shown nothing of each other.
  if (missed > reached)
    llvm::erase_if(goals, [](const Goal& goal) { return goal.kind > Goal::Kind::Way; });
  llvm::sort(goals);
  goals.erase(llvm::unique(goals), goals.end());
}

void Coverage::add(const Sample& sample) {
  hasWholeRun_ |= sample.isWhole();
  met_.insert(sample.goals.begin(), sample.goals.end());
  for (auto [sum, visits] : llvm::zip(visits_, sample.run.visits)) {
    sum.count = std::max(sum.count, visits.count);
    sum.isReached |= visits.isReached;
    sum.went = {sum.went[0] || visits.went[0], sum.went[1] || visits.went[1]};
    sum.warps |= visits.warps;
    sum.lanes |= visits.lanes;
    sum.taint |= visits.taint;
  }
  for (auto [most, trips] : llvm::zip(trips_, sample.run.trips))
    most = std::max(most, trips);
}

bool Coverage::gainsFrom(const Sample& sample) const {
  return llvm::any_of(sample.goals, [&](const Goal& goal) {
    if (goal.kind == Goal::Kind::Reach) {
      const Visits& own = sample.run.visits[goal.subject];
      const Visits& known = visits_[goal.subject];
      return !has(goal) || (own.warps & ~known.warps) || (own.lanes & ~known.lanes);
    }
    return !has(goal) && (goal.kind != Goal::Kind::Way ||
                          skipsSynchronisation(*program_, goal.subject, goal.value));
  });
}

bool Coverage::reachesMoreWith(const Sample& sample) const {
  return llvm::any_of(
      sample.goals, [&](const Goal& goal) { return goal.kind == Goal::Kind::Reach && !has(goal); });
}

Taint Coverage::steeringOf(LoopId loop) const {
  Taint taint = 0;
  for (const auto [id, point] : llvm::enumerate(program_->points()))
    if (point.loop == loop && point.kind == Point::Kind::Branch && program_->wayThatStays(id))
      taint |= visits_[id].taint;
  return taint;
}

bool Coverage::hidesEvents(PointId branch, bool way) const {
  const auto holdsNewEvents = [&](PointId point, bool its) {
    return llvm::any_of(program_->regionOf(point, its).events, [&](PointId event) {
      return !visits_[event].count && !(*program_)[event].isBehindPeek;
    });
  };
  if (holdsNewEvents(branch, way))
    return true;
  if (visits_[branch].went[way] || !visits_[branch].taint || program_->wayThatStays(branch))
    return false;
  // A constant that is set under a steered branch is steered.
  return llvm::any_of(program_->chosenBy(branch), [&](PointId chosen) {
    const Visits& visits = visits_[chosen];
    const bool untaken = visits.went[0];
    return visits.went[0] != visits.went[1] && !visits.taint &&
           (holdsNewEvents(chosen, untaken) || skipsSynchronisation(*program_, chosen, untaken));
  });
}

void Coverage::addLoopGoals(LoopId loop, std::vector<Goal>& first, std::vector<Goal>& rest) const {
  const Loop& info = program_->loops()[loop];
  if (!info.wantedTrips || !steeringOf(loop))
    return;
  first.push_back({Goal::Kind::Depth, loop});
  // In any other loop, a branch before it decides whether there is a trip.
  for (std::uint32_t trips = info.testsFirst ? 0 : 1; trips <= 2 && program_->synchronisesIn(loop);
       ++trips) {
    if (info.parent != noLoop)
      rest.push_back({Goal::Kind::TripsThenTrip, loop, trips});
    rest.push_back({Goal::Kind::Trips, loop, trips});
  }
}

std::vector<Goal> Coverage::openGoals(const Coverage& done) const {
  std::vector<Goal> goals;
  std::vector<Goal> rest;
  for (PointId branch = 0; branch < visits_.size(); ++branch) {
    if ((*program_)[branch].kind != Point::Kind::Branch || !visits_[branch].taint)
      continue;
    for (const bool way : {true, false}) {
      const Goal goal{Goal::Kind::Way, branch, way};
      if (mattersToNextTrip(*program_, branch, way))
        rest.push_back({Goal::Kind::WayThenTrip, branch, way});
      if (done.hidesEvents(branch, way))
        goals.push_back(goal);
      else if (skipsSynchronisation(*program_, branch, way))
        rest.push_back(goal);
      if (mattersInLaterTrip(*program_, branch, way))
        rest.push_back({Goal::Kind::WayAgain, branch, way});
      if (mattersAfterOther(*program_, branch, way))
        rest.push_back({Goal::Kind::WayAfterOther, branch, way});
    }
  }
  // Outer loops come before those in them, and so are repeated while the inner ones are shallow.
  for (LoopId loop = 0; loop < trips_.size(); ++loop)
    addLoopGoals(loop, goals, rest);
  llvm::append_range(goals, rest);
  llvm::erase_if(goals, [&](const Goal& goal) { return done.has(goal); });
  return goals;
}

std::vector<Goal> Coverage::sideWays() const {
  std::vector<Goal> goals;
  for (const auto [branch, visits] : llvm::enumerate(visits_))
    for (const bool way : {true, false})
      if (visits.went[!way] && !visits.went[way] && visits.taint && !hidesEvents(branch, way) &&
          !skipsSynchronisation(*program_, branch, way))
        goals.push_back({Goal::Kind::Way, static_cast<PointId>(branch), way});
  return goals;
}

std::vector<PointId> Coverage::unreached(const std::set<Goal>& infeasible) const {
  std::vector<bool> isLive(visits_.size());
  for (std::vector<PointId> work{0}; !work.empty();) {
    const PointId id = work.back();
    work.pop_back();
    if (id == noPoint || isLive[id])
      continue;
    isLive[id] = true;
    const Point& point = (*program_)[id];
    const Visits& visits = visits_[id];
    for (const bool way : {false, true}) {
      // Runs that all stop early have not shown what a loop's counter does to a branch.
      const bool isClosed = point.kind == Point::Kind::Branch && hasWholeRun_ &&
                            visits.went[!way] && !visits.went[way] &&
                            (!visits.taint || infeasible.contains({Goal::Kind::Way, id, way}));
      if (!isClosed)
        work.push_back(point.next[way]);
    }
  }
  std::vector<PointId> events;
  for (const PointId event : program_->events())
    if (isLive[event] && !visits_[event].count)
      events.push_back(event);
  return events;
}

} // namespace warplint::explore
