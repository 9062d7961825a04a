#include "analyzer/explore/queries.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

/// The first, second and last trip, in the first and last warp.
constexpr std::size_t mostInstances = 6;
/// Past this, more wishes only repeat earlier ones in unrolled code.
constexpr std::size_t mostWanted = 200;

sync::LaneMask lanesOf(const Decision& decision) {
  return decision.lanes[0] | decision.lanes[1];
}

/// Conditions on a thread's index mostly rise or fall with it, so its ends stand for the rest.
llvm::SmallVector<unsigned, 3> sampleLanes(Terms& terms, TermId condition, sync::LaneMask lanes) {
  llvm::SmallVector<unsigned, 3> sample{sync::firstLane(lanes)};
  if (!terms[condition].variesByLane || std::has_single_bit(lanes))
    return sample;
  sample.push_back(std::bit_width(lanes) - 1);
  const auto isFixed = [&](unsigned lane) {
    return terms.constantOf(terms.inLane(condition, lane)).has_value();
  };
  for (const unsigned lane : sync::LanesOf(llvm::all_of(sample, isFixed) ? lanes : 0))
    if (sample.size() < 3 && !isFixed(lane))
      sample.push_back(lane);
  return sample;
}

/// Keeps the first two and the last of each warp's, and then of all.
void thin(std::vector<const Decision*>& instances) {
  std::map<sync::WarpId, std::vector<const Decision*>> byWarp;
  for (const Decision* decision : instances) {
    std::vector<const Decision*>& own = byWarp[decision->warp];
    if (own.size() == mostInstances / 2)
      own.pop_back();
    own.push_back(decision);
  }
  if (byWarp.empty())
    return;
  instances = byWarp.begin()->second;
  if (byWarp.size() > 1)
    llvm::append_range(instances, byWarp.rbegin()->second);
}

} // namespace

/// Collects the conditions of one thread.
class Queries::Path {
public:
  Path(const Queries& queries, const Trace& trace, sync::WarpId warp, unsigned lane)
      : program_(queries.program_), terms_(queries.terms_), trace_(trace), warp_(warp),
        lane_(lane) {}

  /// The decisions that brought the thread to `target`.
  void leadTo(const Decision& target) {
    llvm::SmallDenseMap<EntryId, std::uint32_t, 4> enclosing;
    std::uint32_t trip = target.trip;
    for (EntryId entry = target.entry; entry != noEntry; entry = trace_.entries()[entry].parent)
      enclosing[entry] = std::exchange(trip, trace_.entries()[entry].parentTrip);
    for (const Decision* earlier = trace_.decisions().data(); earlier != &target; ++earlier) {
      if (!isOwn(*earlier))
        continue;
      const auto stay = enclosing.find(earlier->entry);
      if (earlier->entry != noEntry &&
          (stay == enclosing.end() ||
           (stay->second != earlier->trip && !program_.wayThatStays(earlier->branch))))
        continue;
      const bool way = earlier->lanes[1] & sync::laneBit(lane_);
      if (program_.regionOf(earlier->branch, way).points[target.branch] &&
          !program_.regionOf(earlier->branch, !way).points[target.branch])
        add(earlier->condition, way);
    }
  }

  /// Each earlier loop that shares an input with `target` ends where it did, or is skipped again.
  void leaveLoopsBefore(const Decision& target) {
    llvm::MapVector<PointId, const Decision*> last;
    for (const Decision* earlier = trace_.decisions().data(); earlier != &target; ++earlier)
      if (isOwn(*earlier) && earlier->branch != target.branch &&
          (terms_[earlier->condition].taint & terms_[target.condition].taint))
        last[earlier->branch] = earlier;
    for (const auto& [branch, decision] : last) {
      const bool way = decision->lanes[1] & sync::laneBit(lane_);
      const auto isInOtherLoop = [&](unsigned point) {
        return program_[point].loop != noLoop && program_[point].loop != program_[branch].loop &&
               !program_.isInLoop(target.branch, program_[point].loop);
      };
      if (program_.wayThatStays(branch) == !way ||
          llvm::any_of(program_.regionOf(branch, !way).points.set_bits(), isInOtherLoop))
        add(decision->condition, way);
    }
  }

  /// The branch went `way` when the thread was last there before `decision`.
  void precede(const Decision& decision, bool way) {
    for (const Decision* earlier = &decision; earlier-- != trace_.decisions().data();)
      if (isOwn(*earlier) && earlier->branch == decision.branch)
        return add(earlier->condition, way);
  }

  void add(TermId condition, bool holds) {
    if (const TermId own = terms_.inLane(condition, lane_))
      terms_.split({own, holds}, conditions_);
  }

  /// The loop's tests let the thread start `trips` trips, as far as they can be foreseen; and if
  /// `ends`, no more. False if no input steers them.
  bool makeTrips(EntryId entry, std::uint32_t trips, bool ends) {
    std::map<PointId, std::vector<TermId>> tests;
    PointId last = noPoint;
    for (const Decision& decision : trace_.decisions()) {
      if (decision.entry != entry || !isOwn(decision) || !program_.wayThatStays(decision.branch))
        continue;
      std::vector<TermId>& byTrip = tests[decision.branch];
      byTrip.resize(std::max<std::size_t>(byTrip.size(), decision.trip + 1));
      byTrip[decision.trip] = terms_.inLane(decision.condition, lane_);
      last = decision.branch;
    }
    for (std::uint32_t trip = 0; trip < trips - !ends; ++trip) {
      for (const auto& [branch, byTrip] : tests) {
        const bool stays = trip + 1 < trips;
        if (stays || branch == last)
          add(testAt(byTrip, trip), program_.wayThatStays(branch) == stays);
      }
    }
    return !tests.empty();
  }

  /// The trip after the one that holds `decision` is made too.
  void repeatAfter(EntryId entry, std::uint32_t trip) {
    const LoopId loop = trace_.entries()[entry].loop;
    makeTrips(entry, trip + 2 + program_.loops()[loop].testsFirst, false);
  }

  Conditions take() {
    Conditions distinct;
    for (const Literal& literal : conditions_)
      if (const auto known = terms_.constantOf(literal.term);
          (!known || (*known & 1) != literal.holds) && !llvm::is_contained(distinct, literal))
        distinct.push_back(literal);
    return distinct;
  }

private:
  bool isOwn(const Decision& decision) const {
    return decision.warp == warp_ && (lanesOf(decision) & sync::laneBit(lane_));
  }

  TermId testAt(const std::vector<TermId>& byTrip, std::uint32_t trip) {
    const std::size_t known = byTrip.size();
    if (trip < known)
      return byTrip[trip];
    // A test that does not change with the trip is met already, or comes from new data each time.
    if (known < 2 || !byTrip[known - 2] || byTrip[known - 2] == byTrip[known - 1])
      return noTerm;
    return terms_.extrapolate(byTrip[known - 2], byTrip[known - 1], trip + 1 - known);
  }

  const Program& program_;
  Terms& terms_;
  const Trace& trace_;
  sync::WarpId warp_;
  unsigned lane_;
  Conditions conditions_;
};

std::vector<Conditions> Queries::toMeet(const Goal& goal, const Sample& base,
                                        bool keepsTrips) const {
  const Trace& trace = base.run.trace;
  std::vector<const Decision*> instances;
  for (const Decision& decision : trace.decisions()) {
    const bool isLoopsFirst = goal.isOfLoop() && decision.trip == 0 &&
                              program_[decision.branch].loop == goal.subject &&
                              program_.wayThatStays(decision.branch) &&
                              (instances.empty() || instances.back()->entry != decision.entry);
    const bool isBranchs =
        !goal.isOfLoop() && decision.branch == goal.subject &&
        ((goal.kind != Goal::Kind::WayAgain && goal.kind != Goal::Kind::WayAfterOther) ||
         decision.trip > 0);
    if (isLoopsFirst || isBranchs)
      instances.push_back(&decision);
  }
  thin(instances);

  std::vector<Conditions> all;
  for (const Decision* decision : instances) {
    for (const unsigned lane : sampleLanes(terms_, decision->condition, lanesOf(*decision))) {
      Path path(*this, trace, decision->warp, lane);
      path.leadTo(*decision);
      if (keepsTrips)
        path.leaveLoopsBefore(*decision);
      if (goal.kind == Goal::Kind::WayThenTrip)
        path.repeatAfter(decision->entry, decision->trip);
      if (goal.kind == Goal::Kind::WayAgain || goal.kind == Goal::Kind::WayAfterOther)
        path.precede(*decision, (goal.value != 0) == (goal.kind == Goal::Kind::WayAgain));
      if (goal.isOfLoop()) {
        const LoopEntry& entry = trace.entries()[decision->entry];
        const Loop& loop = program_.loops()[goal.subject];
        const std::uint32_t made = base.run.trips[goal.subject];
        const bool isTooLong = base.run.outcome >= Outcome::CutShort && made > loop.wantedTrips;
        const std::uint32_t deep = made < loop.wantedTrips || isTooLong
                                       ? loop.wantedTrips
                                       : std::min(2 * made - 1, deepestRing);
        if (goal.kind == Goal::Kind::TripsThenTrip && entry.parent != noEntry)
          path.repeatAfter(entry.parent, entry.parentTrip);
        path.makeTrips(decision->entry,
                       (goal.kind == Goal::Kind::Depth ? deep : goal.value) + loop.testsFirst,
                       goal.kind != Goal::Kind::Depth || isTooLong);
      } else {
        path.add(decision->condition, goal.value);
      }
      if (Conditions conditions = path.take(); !llvm::is_contained(all, conditions))
        all.push_back(std::move(conditions));
    }
  }
  return all;
}

Query Queries::toKeepWork(const Sample& base) const {
  Query query{.kept = toSatisfy(base.run.trace.wishes())};
  std::vector<Literal>& wanted = query.wanted;
  std::set<Literal> known;
  const auto followsData = [&](TermId term) {
    return !terms_[term].isExact && (terms_[term].taint & exec::dataTaint);
  };
  for (const Decision& decision : base.run.trace.decisions()) {
    if (decision.trip > 0 || wanted.size() >= mostWanted)
      continue;
    const auto stays = program_.wayThatStays(decision.branch);
    const auto works = [&](bool way) {
      return !program_.regionOf(decision.branch, way).events.empty();
    };
    for (const unsigned lane : sampleLanes(terms_, decision.condition, lanesOf(decision))) {
      const bool went = decision.lanes[1] & sync::laneBit(lane);
      const TermId own = terms_.inLane(decision.condition, lane);
      if ((stays && went != *stays) || !own || terms_.constantOf(own) || followsData(own))
        continue;
      const Literal literal{own, !stays && works(!went) && !works(went) ? !went : went};
      const bool isMode = !stays && !works(true) && !works(false) &&
                          !terms_[decision.condition].variesByLane && decision.entry == noEntry;
      if (known.insert(literal).second)
        (isMode ? query.kept : wanted).push_back(literal);
    }
  }
  return query;
}

Conditions Queries::toSatisfy(std::span<const Requirement> requirements) const {
  Conditions conditions;
  for (const auto& [literal, lanes] : requirements)
    for (const unsigned lane : sampleLanes(terms_, literal.term, lanes))
      if (const TermId own = terms_.inLane(literal.term, lane); own && terms_[own].isExact)
        terms_.split({own, literal.holds}, conditions);
  llvm::sort(conditions);
  conditions.erase(llvm::unique(conditions), conditions.end());
  return conditions;
}

} // namespace warplint::explore
