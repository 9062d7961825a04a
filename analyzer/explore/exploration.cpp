#include "analyzer/explore/exploration.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

/// Each search after the first knows of one more limit on the inputs.
constexpr unsigned mostSearches = 3;
constexpr unsigned mostRepairs = 4;
/// A hang with the plainest inputs, and one that needs other ones.
constexpr unsigned mostHangs = 2;
/// A block at the edge of the grid, and a size below a whole tile.
constexpr unsigned mostTails = 2;
/// Unrolled code has a few kinds of dead copy, and each needs a run or two.
constexpr unsigned mostForcedRuns = 16;
/// About a millisecond. Runs that vary addresses may cost this, beyond what the main run does.
constexpr std::uint64_t stepsForAddresses = 30'000;
/// To another lane, another warp by a sum and by an exclusive or, the other slots of a small ring,
/// and to no other at all.
constexpr std::int64_t distances[] = {2, 33, 64, 3, 0, 5, 4, 7, 6, 8, 9, 10, 11};

bool isRace(const sync::Hazard& hazard) {
  return hazard.fault == sync::Fault::RawRace || hazard.fault == sync::Fault::WarRace ||
         hazard.fault == sync::Fault::WawRace;
}

} // namespace

bool areAlike(const sync::Hazard& a, const sync::Hazard& b) {
  const auto names = [&](sync::SiteId site) {
    return b.at.site == site || (b.other && b.other->site == site);
  };
  const bool sharesSite = names(a.at.site) || (a.other && names(a.other->site));
  return (a.fault == b.fault && a.pattern == b.pattern) ||
         (sharesSite && (a.fault == b.fault || (isRace(a) && isRace(b))));
}

Exploration::Exploration(Target& target, const Launch& launch, const Shapes& shapes)
    : runs(target, launch, shapes) {}

const Sample* Exploration::checkFirstTrial() {
  if (!hasStarted_)
    return nullptr;
  Request request = runs.trials().back()->request;
  request.mode = Mode::Check;
  request.stepLimit = 0;
  return &runs.make(request);
}

void Exploration::complete() {
  if (!hasStarted_)
    return;
  for (unsigned searches = 0; searches < mostSearches; ++searches) {
    search_.advance();
    if (!checkChosenTrials())
      break;
  }
  varyAddresses();
  checkTails();
  spanWarps();
  takeStock();
  failPeeks();
  for (const Goal& way : openWays())
    if (search_.isInfeasible(way))
      infeasible_.insert(way);
  for (const Goal& way : openWays())
    runs.trace("open", way);
  forceWays();
  findUnmetGoals();
  for (const Goal& goal : unmet_)
    runs.trace("unmet", goal);
}

const Sample* Exploration::mainRun() const {
  const Sample* best = nullptr;
  bool isFit = false;
  for (const Sample* sample : runs.checks()) {
    const bool fits = !fit.judge(*sample);
    if (!best || fits > isFit || (fits == isFit && goesFurther(*sample, *best))) {
      best = sample;
      isFit = fits;
    }
  }
  return best;
}

const Sample& Exploration::broadRun() const {
  const Sample* main = mainRun();
  const Sample* best = main;
  for (const Sample* sample : runs.checks())
    if (sample->isWhole() && sample->reached >= main->reached && sample->breadth >= main->breadth &&
        sample->run.writtenBytes >= main->run.writtenBytes && sample->run.steps < best->run.steps &&
        !fit.judge(*sample))
      best = sample;
  return *best;
}

bool Exploration::check(const Sample& trial) {
  checked_.insert(&trial);
  Request request = trial.request;
  request.mode = Mode::Check;
  request.stepLimit = 0;
  // A cheap trial may pass its limit of trips. The check costs more, and must get as far.
  for (const std::uint32_t trips : trial.run.trips)
    if (trial.isWhole() && trips >= request.tripLimit)
      request.tripLimit = trips + 1;
  const Sample& sample = runs.make(request);
  const Sample* repaired = nullptr;
  if (!sample.run.misfits.empty() && repairs_ < mostRepairs) {
    const std::size_t known = runs.checks().size();
    repaired = fit.repair(sample);
    repairs_ += runs.checks().size() > known;
  }
  const auto unfit = fit.judge(sample);
  if (!unfit || !unfit->isMisfit)
    return true;
  search_.setAside(trial.request.assignment);
  if (!repaired)
    return false;
  for (const InputId input : runs.numbersIn(unfit->taint))
    if (runs.valueOf(input, *repaired) < runs.valueOf(input, sample))
      search_.solver().cap(input, runs.valueOf(input, *repaired) + 1);
  // A pitch that had to go up must stay up, or each further goal is met in a launch that is set
  // aside.
  for (const Misfit& misfit : sample.run.misfits)
    if (misfit.kind == Misfit::Kind::SharedAddress || misfit.kind == Misfit::Kind::Overwritten)
      for (const InputId input : runs.numbersIn(misfit.taint & unfit->taint))
        if (runs.valueOf(input, *repaired) > runs.valueOf(input, sample))
          search_.solver().floor(input, runs.valueOf(input, *repaired));
  runs.trial(repaired->request.assignment, repaired->request.tripLimit);
  return false;
}

bool Exploration::checkChosenTrials() {
  // Round arguments give firm findings, and the further a run goes the fewer others are needed.
  std::vector<const Sample*> trials = runs.trials();
  std::ranges::stable_sort(trials, {}, [&](const Sample* trial) {
    return std::tuple(!trial->isWhole(), runs.oddityOf(*trial), ~trial->goals.size(),
                      trial->run.steps);
  });
  Coverage planned(runs.program);
  for (const Sample* trial : checked_)
    if (trial->isWhole() && !search_.isSetAside(*trial))
      planned.add(*trial);
  bool hasMisfit = false;
  std::vector<const Sample*> hangs;
  for (const Sample* trial : trials) {
    if (checked_.contains(trial) || search_.isSetAside(*trial))
      continue;
    const bool isExcluded = fit.judge(*trial).has_value();
    if (trial->run.outcome == Outcome::Hung && !isExcluded)
      hangs.push_back(trial);
    const bool isNeeded = trial->isWhole() && !isExcluded
                              ? planned.gainsFrom(*trial) || search_.isObserved(*trial) ||
                                    search_.skipsAmidWork(*trial, runs.checks())
                              : planned.reachesMoreWith(*trial);
    if (!runs.checks().empty() && (!isNeeded || runs.isSpent(Mode::Check)))
      continue;
    if (!check(*trial))
      hasMisfit = true;
    else if (!isExcluded)
      planned.add(*trial);
  }
  // Where no trial went round a ring twice, the one that came nearest must do.
  for (LoopId loop = 0; loop < runs.program.loops().size(); ++loop) {
    if (!runs.program.synchronisesIn(loop) || planned.has({Goal::Kind::Depth, loop}))
      continue;
    const Sample* deepest = nullptr;
    for (const Sample* trial : trials)
      if (trial->isWhole() &&
          trial->run.trips[loop] > (deepest ? deepest->run.trips[loop] : planned.tripsOf(loop)) &&
          !search_.isSetAside(*trial) && !fit.judge(*trial))
        deepest = trial;
    if (deepest && runs.program.loops()[loop].wantedTrips && !runs.isSpent(Mode::Check) &&
        check(*deepest))
      planned.add(*deepest);
  }
  std::ranges::stable_sort(hangs, {}, [&](const Sample* trial) {
    return std::tuple(fit.isHangAvoidable(*trial), runs.oddityOf(*trial), fit.chosenSizes(*trial),
                      trial->run.steps);
  });
  for (const Sample* trial : llvm::ArrayRef(hangs).take_front(mostHangs))
    if (!checked_.contains(trial))
      check(*trial);
  return hasMisfit;
}

// Threads that skip a store race with nobody, but leave bytes unwritten that a later access may
// read. So the trials in which the fewest threads take part are checked too.
void Exploration::checkTails() {
  const std::vector<PointId>& events = runs.program.events();
  const auto leavesGap = [&](const Sample& trial) {
    bool isReadLater = false;
    for (const PointId event : llvm::reverse(events)) {
      const Visits& own = trial.run.visits[event];
      const auto hasMoreThreads = [&](const Sample* check) {
        return !check->isWhole() || check->run.visits[event].threads() > own.threads();
      };
      if (isReadLater && llvm::all_of(runs.checks(), hasMoreThreads))
        return true;
      isReadLater |= own.count && runs.program[event].kind == Point::Kind::Access;
    }
    return false;
  };
  std::vector<const Sample*> trials = runs.trials();
  llvm::erase_if(trials, [&](const Sample* trial) {
    return !trial->isWhole() || checked_.contains(trial) || search_.isSetAside(*trial) ||
           runs.oddityOf(*trial) >= Oddity::Empty || fit.judge(*trial);
  });
  std::ranges::stable_sort(trials, {}, [&](const Sample* trial) {
    return std::pair(runs.oddityOf(*trial), trial->run.steps);
  });
  unsigned tails = 0;
  for (const Sample* trial : trials) {
    if (tails == mostTails || runs.isSpent(Mode::Check))
      return;
    if (leavesGap(*trial)) {
      check(*trial);
      ++tails;
    }
  }
}

// A size that bounds the threads and also counts trips is kept small, for the sake of short runs.
// No two warps then work together.
void Exploration::spanWarps() {
  constexpr std::int64_t twoWarps = 2 * sync::warpSize;
  const Sample* main = mainRun();
  if (runs.shapes.threads.count() < twoWarps || !main->isWhole())
    return;
  const auto isOfOneWarp = [&](PointId event) {
    return main->run.visits[event].threads() > 1 &&
           llvm::all_of(runs.checks(), [&](const Sample* other) {
             return std::popcount(other->run.visits[event].warps) <= 1;
           });
  };
  if (llvm::none_of(runs.program.events(), isOfOneWarp))
    return;
  for (const InputId input : runs.numbersIn(main->steering)) {
    if (!runs.roles.boundsThreads(input) || !runs.roles.countsTrips(input) ||
        runs.valueOf(input, *main) > sync::warpSize || runs.isSpent(Mode::Check))
      continue;
    Request request = main->request;
    request.assignment[input] = twoWarps;
    request.tripLimit += 2 * twoWarps;
    request.stepLimit = 0;
    if (runs.facts.nearest(input, twoWarps) == twoWarps &&
        runs.facts.admit(runs.facts.valuesOf(request.assignment)))
      runs.make(request);
  }
}

// An input that only moves an index changes no path, so the search leaves it alone. Two accesses
// may still meet for just some of its values.
void Exploration::varyAddresses() {
  const Sample* main = mainRun();
  const auto addressTaintOf = [&](const Sample& sample) {
    Taint taint = 0;
    for (const PointId event : runs.program.events())
      taint |= sample.run.visits[event].taint;
    return taint;
  };
  std::vector<std::pair<InputId, const Sample*>> open;
  const std::vector<const Sample*> checks = runs.checks();
  Taint all = 0;
  for (const Sample* sample : checks)
    all |= addressTaintOf(*sample);
  for (const InputId input : runs.numbersIn(all)) {
    // A loop's trips have moved such a size already.
    if (runs.roles.countsTrips(input) || runs.roles.oddityOf(input, 1) == Oddity::LaterBlock)
      continue;
    std::vector<const Sample*> bases = checks;
    llvm::erase_if(bases, [&](const Sample* sample) {
      return !(addressTaintOf(*sample) & exec::taintOf(input)) || !sample->isWhole() ||
             fit.judge(*sample);
    });
    std::ranges::stable_sort(bases,
                             [](const Sample* a, const Sample* b) { return goesFurther(*a, *b); });
    // The furthest run has all its barriers, and one that skips some may be where accesses meet.
    Coverage skipped(runs.program);
    for (const Sample* base : bases) {
      const auto skipsMore = [&](const Goal& goal) {
        return (goal.kind == Goal::Kind::Way || goal.kind == Goal::Kind::WayThenTrip) &&
               !skipped.has(goal) && !runs.program.wayThatStays(goal.subject) &&
               runs.program.regionOf(goal.subject, !goal.value).synchronises;
      };
      if (base == bases.front() || llvm::any_of(base->goals, skipsMore))
        open.emplace_back(input, base);
      skipped.add(*base);
    }
  }
  const std::uint64_t limit = runs.steps() + main->run.steps + stepsForAddresses;
  for (const std::int64_t distance : distances) {
    for (const auto& [input, base] : open) {
      if (runs.steps() + base->run.steps > limit)
        continue;
      const Sample* varied = runs.recheck(*base, search_.moveKeepingWork(*base, input, distance));
      const auto unfit = varied && distance == distances[0] ? fit.judge(*varied) : std::nullopt;
      if (unfit && unfit->isMisfit)
        fit.repair(*varied);
    }
  }
}

bool Exploration::showsNewFault(const Sample& sample) const {
  const auto isKnown = [&](const sync::Hazard& hazard) {
    return llvm::any_of(runs.checks(), [&](const Sample* other) {
      return other != &sample &&
             llvm::any_of(other->run.hazards,
                          [&](const sync::Hazard& known) { return areAlike(hazard, known); }) &&
             !fit.judge(*other);
    });
  };
  return !sample.isWhole() || sample.run.gap || !llvm::all_of(sample.run.hazards, isKnown);
}

void Exploration::takeStock() {
  coverage_ = Coverage(runs.program);
  for (const Sample* sample : runs.checks())
    if (!fit.judge(*sample))
      coverage_.add(*sample);
  for (const Forced& forced : forced_)
    if (forced.isClean || (forced.isByData && forced.sample->isWhole()))
      coverage_.add(*forced.sample);
}

// Whether the wait behind a peek runs is a matter of timing, which no input changes.
void Exploration::failPeeks() {
  const Program& program = runs.program;
  const auto isOpen = [&](PointId event) {
    return program[event].isBehindPeek && !coverage_.visitsOf(event).count;
  };
  if (llvm::none_of(program.events(), isOpen))
    return;
  const auto opensWaits = [&](const Sample& sample) {
    unsigned count = 0;
    for (const auto [id, visits] : llvm::enumerate(sample.run.visits))
      for (const bool way : {false, true})
        count += visits.went[!way] && !coverage_.visitsOf(id).went[way] && !visits.taint &&
                 llvm::any_of(program.regionOf(id, way).events, isOpen);
    return count;
  };
  for (unsigned round = 0; round < mostSearches; ++round) {
    const Sample* base = nullptr;
    const auto merit = [&](const Sample& sample) {
      return std::pair(opensWaits(sample), ~sample.run.steps);
    };
    for (const Sample* sample : runs.checks())
      if (sample->isWhole() && !sample->request.peeksFail && opensWaits(*sample) &&
          (!base || merit(*sample) > merit(*base)) && !fit.judge(*sample))
        base = sample;
    if (!base)
      return;
    Request request = base->request;
    request.peeksFail = true;
    runs.make(request);
    takeStock();
  }
}

/// Whether the only inputs found for the goal are ones that do not fit.
bool Exploration::isExcluded(const Goal& goal) const {
  const auto isUnfit = [&](const Sample* trial) {
    return search_.isSetAside(*trial) || fit.judge(*trial);
  };
  const std::span<const Sample* const> aimed = search_.trialsFor(goal);
  return (!aimed.empty() && llvm::all_of(aimed, isUnfit)) ||
         llvm::any_of(runs.trials(),
                      [&](const Sample* trial) { return trial->meets(goal) && isUnfit(trial); });
}

std::vector<Goal> Exploration::openWays() const {
  std::vector<Goal> ways = coverage_.openGoals(coverage_);
  llvm::erase_if(ways, [&](const Goal& goal) {
    return goal.kind != Goal::Kind::Way || infeasible_.contains(goal) ||
           coverage_.visitsOf(goal.subject).went[goal.value] ||
           (!coverage_.hidesEvents(goal.subject, goal.value) && isExcluded(goal));
  });
  return ways;
}

// Much of what no inputs reach is dead for reasons of arithmetic, as a prefetch in the remainder of
// an unrolled loop is. If a run that is made to go there shows nothing, the code is right whether
// or not it can be reached.
bool Exploration::force(const std::vector<Goal>& ways) {
  const Sample* base = nullptr;
  const auto merit = [&](const Sample& sample) {
    const auto comesTo = [&](const Goal& way) { return sample.run.visits[way.subject].taint != 0; };
    const LoopId loop = runs.program[ways.front().subject].loop;
    return std::tuple(comesTo(ways.front()), llvm::count_if(ways, comesTo),
                      loop != noLoop && sample.run.trips[loop] > 1, sample.reached,
                      ~sample.run.steps);
  };
  std::vector<const Sample*> bases = runs.checks();
  llvm::erase_if(bases, [&](const Sample* sample) { return fit.judge(*sample).has_value(); });
  for (const Forced& forced : forced_)
    if (forced.isClean)
      bases.push_back(forced.sample);
  for (const Sample* sample : bases)
    if (sample->isWhole() && (!base || merit(*sample) > merit(*base)))
      base = sample;
  if (!base || forced_.size() >= mostForcedRuns)
    return false;

  Request request = base->request;
  // A forced condition may keep a loop from ending.
  request.stepLimit = stepLimitAfter(*base);
  for (const Goal& way : ways) {
    request.forced[way.subject] = way.value;
    // Guards in a row are passed all at once.
    for (const unsigned id : runs.program.regionOf(way.subject, way.value).points.set_bits())
      if (runs.program[id].kind == Point::Kind::Branch && !coverage_.visitsOf(id).count &&
          runs.program[id].loop == runs.program[way.subject].loop &&
          !runs.program.wayThatStays(id) &&
          coverage_.hidesEvents(id, true) != coverage_.hidesEvents(id, false))
        request.forced[id] = coverage_.hidesEvents(id, true);
  }
  const Sample& sample = runs.make(request);
  if (llvm::any_of(forced_, [&](const Forced& known) { return known.sample == &sample; }))
    return false;
  const bool isByData = llvm::all_of(request.forced, [&](const auto& entry) {
    const Visits& visits = sample.run.visits[entry.first];
    return !visits.count || (visits.taint & exec::dataTaint);
  });
  const bool staysInside = llvm::none_of(sample.run.misfits, [&](const Misfit& misfit) {
    return misfit.hazard && !(misfit.taint & exec::dataTaint) && !fit.blameFor(misfit, sample) &&
           !coverage_.visitsOf(runs.program.eventAt(misfit.site)).count;
  });
  forced_.push_back({&sample, isByData, staysInside && !showsNewFault(sample)});
  takeStock();
  return forced_.back().isClean;
}

void Exploration::forceWays() {
  std::set<Goal> triedAlone;
  for (std::size_t before = ~std::size_t{0}; before != forced_.size();) {
    before = forced_.size();
    const std::vector<Goal> open = openWays();
    // Roles that share a decision each have a branch for it, so those that the same inputs steer
    // go together. To skip code and to enter other code do not.
    std::map<std::pair<bool, Taint>, std::vector<Goal>> groups;
    std::vector<Goal> entering;
    for (const Goal& way : open) {
      const bool skips = !coverage_.hidesEvents(way.subject, way.value);
      groups[{skips, coverage_.visitsOf(way.subject).taint}].push_back(way);
      if (!skips)
        entering.push_back(way);
    }
    if (!entering.empty() && force(entering))
      continue;
    for (const auto& [key, ways] : groups) {
      if (force(ways) || ways.size() == 1)
        continue;
      for (const Goal& way : ways)
        if (!coverage_.visitsOf(way.subject).went[way.value] && triedAlone.insert(way).second)
          force({way});
    }
  }
}

// The goal is that of the source's branch. Of its unrolled copies, often only the last can turn.
bool Exploration::isMetByCopy(const Goal& way) const {
  const Program& program = runs.program;
  const auto skippedBy = [&](PointId branch) {
    std::vector<PointId> originals;
    for (const PointId event : program.regionOf(branch, !way.value).events)
      originals.push_back(program[event].original);
    return originals;
  };
  const std::vector<PointId> skipped = skippedBy(way.subject);
  if (skipped.empty() || llvm::is_contained(skipped, noPoint))
    return false;
  for (const auto [branch, point] : llvm::enumerate(program.points())) {
    const Visits& visits = coverage_.visitsOf(branch);
    if (point.kind == Point::Kind::Branch && visits.taint && visits.went[way.value] &&
        skippedBy(branch) == skipped)
      return true;
  }
  return false;
}

// The compiler copies a loop's test in front of it. A loop of no trips is an aim of the search and
// no goal. Forced, it leaves the other roles waiting, which shows nothing.
bool Exploration::onlyEmptiesLoop(const Goal& way) const {
  const Program& program = runs.program;
  const LoopId outer = program[way.subject].loop;
  const auto isInInnerLoop = [&](PointId event) {
    const LoopId own = program[event].loop;
    return program[event].kind == Point::Kind::Access ||
           (own != noLoop && own != outer && (outer == noLoop || program.isInLoop(event, outer)));
  };
  bool hasHung = false;
  for (const Forced& forced : forced_) {
    const Run& run = forced.sample->run;
    if (!forced.sample->request.forced.contains(way.subject) ||
        !run.visits[way.subject].went[way.value])
      continue;
    if (run.outcome != Outcome::Hung)
      return false;
    hasHung = true;
  }
  return hasHung && llvm::all_of(program.regionOf(way.subject, !way.value).events, isInInnerLoop);
}

void Exploration::findUnmetGoals() {
  unmet_ = openWays();
  llvm::erase_if(unmet_, [&](const Goal& way) {
    return isMetByCopy(way) ||
           (!coverage_.hidesEvents(way.subject, way.value) && onlyEmptiesLoop(way));
  });
  const bool isSpent = runs.isSpent(Mode::Trial) || runs.isSpent(Mode::Check);
  for (const Goal& goal : coverage_.openGoals(coverage_))
    if (goal.kind == Goal::Kind::Depth && runs.program.synchronisesIn(goal.subject) && isSpent &&
        coverage_.tripsOf(goal.subject) < 2 && search_.seemsFeasible(goal))
      unmet_.push_back(goal);
}

} // namespace warplint::explore
