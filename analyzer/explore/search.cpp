#include "analyzer/explore/search.h"

#include "analyzer/explore/ranges.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

using InputKind = exec::Input::Kind;

/// A second trip, then the whole depth, then the ring's; and one to spare for a wrong forecast.
constexpr unsigned trialsPerGoal = 4;
/// A ring of unknown size is gone round by doubling the trips, from three up to sixteen.
constexpr unsigned doublings = 3;
/// Each round opens the code behind the last one's branches.
constexpr unsigned mostRounds = 24;
/// The best base nearly always serves. The others have taken other paths to the same branch.
constexpr std::size_t basesPerRound = 2;
/// If roles still disagree after so many hangs were worked on, the kernel itself is at fault.
constexpr std::size_t mostMendedHangs = 4;
/// For a goal that needs a size at which some loop is long.
constexpr std::uint32_t longTripLimit = 2048;
/// Paths to one branch that differ after this many are its later trips.
constexpr std::size_t mostProofs = 12;

/// For what steers through steps that were not recorded. They are about `blindStep` apart,
/// and odd, so that tails are ragged.
constexpr std::int64_t blindStep = 8;
constexpr std::int64_t blindValues[] = {0, 2, 5, 43, 341, 2731};

Taint changesBetween(const Runs& runs, const Sample& a, const Sample& b) {
  Taint taint = 0;
  for (const Sample* sample : {&a, &b})
    for (const auto& [input, value] : sample->request.assignment)
      if (runs.valueOf(input, a) != runs.valueOf(input, b))
        taint |= exec::taintOf(input);
  return taint;
}

} // namespace

bool goesFurther(const Sample& a, const Sample& b) {
  const auto merit = [](const Sample& sample) {
    return std::tuple(sample.isWhole(), sample.reached, sample.depth, sample.breadth);
  };
  return merit(a) > merit(b);
}

Search::Search(Runs& runs)
    : runs_(runs), program_(runs.program), queries_(runs.program, runs.target.terms),
      solver_(runs.target, runs.facts, runs.roles,
              std::max(runs.shapes.threads.x, runs.shapes.threads.y)),
      seen_(runs.program), done_(runs.program) {}

bool Search::start() {
  const auto least = solver_.solve({}, {});
  if (!least)
    return false;
  // The first trial shows what the inputs are for, and the next gives them round values. That may
  // bring more inputs to light.
  const Sample* trial = &runs_.trial(*least);
  if (trial->run.outcome == Outcome::CutShort) {
    if (const Sample* brief = shorten(*trial, {})) {
      trial = brief;
    } else if (const Sample& whole = runs_.trial(*least, longTripLimit); whole.isWhole()) {
      // A loop that is long for the least inputs, and that none shorten, is long for all.
      runs_.tripLimit += *llvm::max_element(whole.run.trips);
      trial = &whole;
    }
  }
  for (std::size_t known = 0; known < runs_.trials().size() && known + 1 < trialsPerGoal;) {
    known = runs_.trials().size();
    if (const auto round = solve({}, *trial))
      trial = &runs_.trial(*round);
  }
  Assignment observed;
  for (const PinnedParam& param : runs_.launch.observedParams)
    if (const auto input = runs_.target.inputNamed(
            param.offset ? param.name + "+" + std::to_string(param.offset) : param.name))
      observed[*input] = param.value;
  if (!observed.empty())
    observed_ = runs_.trial(observed).request.assignment;
  return true;
}

bool Search::isUsable(const Sample& trial) const {
  const Values values = runs_.facts.valuesOf(trial.request.assignment);
  const auto isAllowed = [&](InputId input) {
    return runs_.facts.nearest(input, values[input]) == values[input];
  };
  const auto failsAssertion = [](const Misfit& misfit) {
    return misfit.kind == Misfit::Kind::Assertion && misfit.taint;
  };
  return !setAside_.contains(trial.request.assignment) && !runs_.brokenTie(trial) &&
         !solver_.isBelowFloor(values) && llvm::none_of(trial.run.misfits, failsAssertion) &&
         llvm::all_of(runs_.numbersIn(trial.steering), isAllowed);
}

void Search::takeStock() {
  for (; counted_ < runs_.trials().size(); ++counted_) {
    const Sample& trial = *runs_.trials()[counted_];
    seen_.add(trial);
    if (trial.isWhole() && isUsable(trial))
      done_.add(trial);
  }
}

void Search::advance() {
  done_ = Coverage(program_);
  counted_ = 0;
  takeStock();
  const auto workOn = [&](const std::vector<Goal>& goals, bool (Search::*how)(const Goal&)) {
    bool hasTried = false;
    for (const Goal& goal : goals) {
      while (!done_.has(goal) && !runs_.isSpent(Mode::Trial) && (this->*how)(goal)) {
        hasTried = true;
        takeStock();
      }
    }
    return hasTried;
  };
  for (unsigned round = 0; round < mostRounds; ++round) {
    std::vector<Goal> goals = seen_.openGoals(done_);
    // New code comes first, as the trials for the other goals should run it too.
    const auto rest = llvm::find_if(goals, [&](const Goal& goal) {
      return goal.kind != Goal::Kind::Way || !done_.hidesEvents(goal.subject, goal.value);
    });
    if ((round < mostRounds / 2 && workOn({goals.begin(), rest}, &Search::pursue)) ||
        workOn(goals, &Search::pursue))
      continue;
    llvm::erase_if(goals, [&](const Goal& goal) {
      return goal.kind == Goal::Kind::Way ? isInfeasible(goal) : goal.kind != Goal::Kind::Depth;
    });
    Taint stuck = 0;
    for (const Goal& goal : seen_.openGoals(done_))
      stuck |= goal.kind == Goal::Kind::Way ? seen_.visitsOf(goal.subject).taint : 0;
    // Another way through the code that computes a condition gives it another form. One that comes
    // from memory may be waiting for a load that any of those branches guards.
    const bool isLoaded = llvm::any_of(runs_.target.inputs.freeIn(stuck), [&](InputId input) {
      return input <= exec::dataSpread || runs_.target.inputs[input].isLoaded;
    });
    std::vector<Goal> sideWays = seen_.sideWays();
    llvm::erase_if(sideWays, [&](const Goal& goal) {
      return !isLoaded && !(seen_.visitsOf(goal.subject).taint & stuck);
    });
    if (!workOn(sideWays, &Search::pursue) && !workOn(goals, &Search::vary))
      break;
  }
  for (PointId branch = 0; branch < program_.points().size(); ++branch)
    for (const bool way : {false, true})
      if (done_.has({Goal::Kind::Way, branch, way}) && program_.regionOf(branch, !way).synchronises)
        skipAmidWork(branch, way);
}

// A trial that skips a barrier shows nothing if it also skips the accesses round it.
void Search::skipAmidWork(PointId branch, bool way) {
  const Goal goal{Goal::Kind::Way, branch, way};
  const llvm::BitVector& skipped = program_.regionOf(branch, !way).points;
  const Sample* widest = nullptr;
  const auto gain = [&](const Sample& trial, const Sample* over) {
    return llvm::count_if(program_.events(), [&](PointId event) {
      return program_[event].kind == Point::Kind::Access && !skipped[event] &&
             trial.run.visits[event].threads() > (over ? over->run.visits[event].threads() : 0);
    });
  };
  const auto counts = [&](const Sample& trial) { return trial.isWhole() && isUsable(trial); };
  for (const Sample* trial : runs_.trials())
    if (counts(*trial) && trial->meets(goal) &&
        (!widest || gain(*trial, widest) > gain(*widest, trial)))
      widest = trial;
  // A loop's exit, or a return, has no accesses after it that the other way lacks.
  if (!widest || program_.wayThatStays(branch) || program_[branch].join == noPoint)
    return;
  amidWork_[goal] = widest;
  const Sample* base = widest;
  for (const Sample* trial : runs_.trials())
    if (counts(*trial) && trial->run.visits[branch].taint &&
        gain(*trial, widest) > gain(*base, widest))
      base = trial;
  if (base == widest || runs_.isSpent(Mode::Trial) || !pursueFrom(goal, *base))
    return;
  if (const Sample& trial = *runs_.trials().back();
      counts(trial) && trial.meets(goal) && gain(trial, widest))
    amidWork_[goal] = &trial;
}

bool Search::skipsAmidWork(const Sample& trial, std::span<const Sample* const> checked) const {
  return llvm::any_of(amidWork_, [&](const auto& entry) {
    return entry.second == &trial && llvm::none_of(checked, [&](const Sample* other) {
             return other->meets(entry.first) &&
                    llvm::all_of(program_.events(), [&](PointId event) {
                      return program_[event].kind != Point::Kind::Access ||
                             other->run.visits[event].threads() >=
                                 trial.run.visits[event].threads();
                    });
           });
  });
}

std::vector<const Sample*> Search::basesFor(const Goal& goal) const {
  const auto progress = [&](const Sample& base) -> std::uint32_t {
    if (!goal.isOfLoop())
      return base.run.visits[goal.subject].taint != 0;
    // Two trips show how a loop's test moves.
    const std::uint32_t trips = base.run.trips[goal.subject];
    const bool needsRing = goal.kind == Goal::Kind::Depth && base.isWhole() &&
                           trips >= program_.loops()[goal.subject].wantedTrips;
    return needsRing ? trips : std::min(trips + program_.loops()[goal.subject].testsFirst, 2U);
  };
  std::vector<const Sample*> bases;
  for (const Sample* trial : runs_.trials())
    if (progress(*trial))
      bases.push_back(trial);
  const auto repeats = [&](const Sample& base) {
    const LoopId loop = goal.kind == Goal::Kind::TripsThenTrip
                            ? program_.loops()[goal.subject].parent
                        : goal.isOfLoop() ? noLoop
                                          : program_[goal.subject].loop;
    return loop != noLoop && base.run.trips[loop] > 1;
  };
  std::ranges::stable_sort(bases, std::greater<>(), [&](const Sample* base) {
    return std::tuple(!setAside_.contains(base->request.assignment), progress(*base),
                      base->isWhole(), repeats(*base), base->reached, ~base->run.steps);
  });
  return bases;
}

std::optional<Assignment> Search::solve(Conditions required, const Sample& base, Taint fixed) {
  const auto [wanted, isNew] = wanted_.try_emplace(&base);
  if (isNew)
    wanted->second = queries_.toKeepWork(base);
  const Conditions assertions = queries_.toSatisfy(base.run.trace.requirements());
  required.insert(required.begin(), assertions.begin(), assertions.end());
  Query query = wanted->second;
  query.required = std::move(required);
  auto assignment = solver_.solve(query, base.request.assignment, fixed);
  if (assignment)
    runs_.followTies(*assignment, base);
  return assignment;
}

Assignment Search::moveKeepingWork(const Sample& base, InputId input, std::int64_t value) {
  const Taint taint = exec::taintOf(input);
  if (!(base.steering & taint))
    return {{input, value}};
  const Query work = queries_.toKeepWork(runs_.trial(base.request.assignment));
  Query query;
  for (const Literal& literal : llvm::concat<const Literal>(work.kept, work.wanted))
    if (const Taint own = runs_.target.terms[literal.term].taint; (own & taint) && own != taint)
      query.required.push_back(literal);
  Assignment moved = base.request.assignment;
  moved[input] = value;
  const auto solved = query.required.empty() ? std::nullopt : solver_.solve(query, moved, taint);
  Assignment changes{{input, value}};
  for (InputId other = 0; solved && other < runs_.target.inputs.size(); ++other)
    if (const std::int64_t own = runs_.target.inputs.valueOf(other, *solved);
        own != runs_.valueOf(other, base))
      changes.emplace(other, own);
  return changes;
}

bool Search::pursue(const Goal& goal) {
  efforts_[goal].wasTried = true;
  std::size_t bases = 0;
  for (const Sample* base : basesFor(goal)) {
    if (efforts_[goal].trials >= trialsPerGoal + (goal.kind == Goal::Kind::Depth ? doublings : 0) ||
        ++bases > basesPerRound)
      return false;
    if (!consulted_.contains({goal, base}) && pursueFrom(goal, *base))
      return true;
    consulted_.insert({goal, base});
  }
  return false;
}

bool Search::pursueFrom(const Goal& goal, const Sample& base) {
  Effort& effort = efforts_[goal];
  for (const Conditions& conditions : queries_.toMeet(goal, base)) {
    if (conditions.empty() || failed_.contains({conditions, effort.suspects}) ||
        !asked_.insert({conditions, &base}).second)
      continue;
    const auto assignment = solve(conditions, base, effort.suspects);
    if (!assignment) {
      runs_.trace("unsolved", goal, conditions);
      failed_.insert({conditions, effort.suspects});
      continue;
    }
    runs_.trace("pursue", goal);
    const std::size_t known = runs_.trials().size();
    const Sample& trial = attempt(*assignment, goal, base);
    effort.isFeasible |= trial.meets(goal);
    effort.aimed.push_back(&trial);
    if (goal.kind == Goal::Kind::WayThenTrip)
      efforts_[{Goal::Kind::Way, goal.subject, goal.value}].aimed.push_back(&trial);
    if (runs_.trials().size() == known)
      continue;
    ++effort.trials;
    if (trial.run.outcome == Outcome::Hung && base.isWhole())
      effort.suspects |= changesBetween(runs_, base, trial);
    return true;
  }
  return false;
}

const Sample& Search::attempt(const Assignment& assignment, const Goal& goal, const Sample& base) {
  const Sample& trial = runs_.trial(assignment);
  if (trial.run.outcome == Outcome::Hung) {
    if (const Sample* agreed = tieSizes(trial, base))
      return *agreed;
    mendHang(trial);
  }
  if (trial.run.outcome != Outcome::CutShort)
    return trial;
  const std::vector<Conditions> keeping = queries_.toMeet(goal, trial);
  if (const Sample* brief = shorten(trial, keeping.empty() ? Conditions() : keeping.front());
      brief && brief->meets(goal))
    return *brief;
  const bool opensCode = goal.kind == Goal::Kind::Way && !done_.has(goal) && !seen_.has(goal);
  return opensCode && runs_.oddityOf(trial) < Oddity::Empty ? runs_.trial(assignment, longTripLimit)
                                                            : trial;
}

const Sample* Search::shorten(const Sample& trial, Conditions kept) {
  for (const auto [loop, trips] : llvm::enumerate(trial.run.trips)) {
    if (trips < trial.request.tripLimit)
      continue;
    const std::vector<Conditions> ways =
        queries_.toMeet({Goal::Kind::Depth, static_cast<LoopId>(loop)}, trial);
    if (ways.empty())
      continue;
    llvm::append_range(kept, ways.front());
    const auto other = solve(std::move(kept), trial);
    const Sample* brief = other ? &runs_.trial(*other) : nullptr;
    return brief && brief->isWhole() ? brief : nullptr;
  }
  return nullptr;
}

// Where a kernel takes the shapes of several tensors, its roles may read one size from different
// ones.
const Sample* Search::tieSizes(const Sample& hung, const Sample& base) {
  const std::vector<InputId> changed = runs_.numbersIn(changesBetween(runs_, base, hung));
  if (!base.isWhole() || changed.size() != 1 || !runs_.hasInterlockedInputs(hung) ||
      runs_.oddityOf(hung) >= Oddity::Empty || !untied_.insert(changed[0]).second)
    return nullptr;
  const InputId input = changed[0];
  for (const InputId other : runs_.numbersIn(hung.steering | hung.run.signalTaint)) {
    const bool countsAlike = runs_.roles.countsTrips(other)
                                 ? runs_.roles.tileOf(other) == runs_.roles.tileOf(input)
                                 : !(hung.steering & exec::taintOf(other));
    if (other == input || runs_.target.inputs[other].kind != InputKind::Size || !countsAlike)
      continue;
    const Sample* trial = runs_.retry(hung, {{other, runs_.valueOf(input, hung)}});
    if (trial && trial->isWhole() && trial->reached >= hung.reached) {
      runs_.tie(input, other);
      // What the trials with the two apart have met is open again.
      done_ = Coverage(program_);
      counted_ = 0;
      asked_.clear();
      consulted_.clear();
      return trial;
    }
  }
  return nullptr;
}

// Roles hang if they count their work, or their barriers' arrivals, by inputs that disagree.
void Search::mendHang(const Sample& hung) {
  for (const InputId stride : runs_.stridesBesideNull(hung))
    if (const Sample* trial = runs_.retry(hung, {{stride, 0}}); trial && trial->isWhole())
      return;
  if (runs_.oddityOf(hung) >= Oddity::Empty || mended_.size() >= mostMendedHangs ||
      !mended_.insert(&hung).second)
    return;
  const auto ends = [&](const std::vector<InputId>& inputs, std::int64_t value) {
    Assignment changes;
    for (const InputId input : inputs)
      if (runs_.target.inputs[input].kind == InputKind::Size)
        changes[input] = value;
    const Sample* trial = changes.empty() ? nullptr : runs_.retry(hung, changes);
    return trial && trial->isWhole();
  };
  const std::vector<InputId> counts = runs_.numbersIn(hung.run.signalTaint & ~hung.steering);
  const auto threads = static_cast<std::int64_t>(runs_.shapes.threads.count());
  for (const std::int64_t count : {threads, std::int64_t{32}, std::int64_t{128}, threads / 32})
    if (ends(counts, count))
      return;
  // The roles that have left their loops make as many trips as the one that made the most.
  const std::uint32_t most = hung.run.trips.empty() ? 0 : *llvm::max_element(hung.run.trips);
  const Sample* trial = &hung;
  for (unsigned step = 0; step < trialsPerGoal && trial->run.outcome == Outcome::Hung; ++step) {
    const Sample* before = trial;
    for (LoopId loop = 0; loop < hung.run.trips.size() && trial == before; ++loop) {
      if (!program_.synchronisesIn(loop) || trial->run.trips[loop] >= most)
        continue;
      const Taint changed = changesBetween(runs_, *runs_.trials().front(), *trial);
      for (const Conditions& conditions : queries_.toMeet({Goal::Kind::Trips, loop, most}, *trial))
        if (const auto other = solve(conditions, *trial, changed); other && trial == before)
          trial = &runs_.trial(*other);
    }
    if (trial == before)
      return;
  }
}

bool Search::vary(const Goal& goal) {
  const std::vector<const Sample*> bases = basesFor(goal);
  if (bases.empty() || !varied_.insert(goal).second)
    return false;
  // There will be many trials, so they start from the cheapest that comes near.
  const Sample& base = **std::ranges::min_element(bases, {}, [&](const Sample* each) {
    return std::tuple(!each->isWhole() || isSetAside(*each), runs_.oddityOf(*each) >= Oddity::Empty,
                      each->run.steps);
  });
  const Terms& terms = runs_.target.terms;
  const Taint steering =
      goal.isOfLoop() ? seen_.steeringOf(goal.subject) : seen_.visitsOf(goal.subject).taint;
  // The solver has had its try at whatever the conditions spell out.
  Taint spelt = 0;
  Taint hidden = 0;
  for (const Conditions& conditions : queries_.toMeet(goal, base))
    for (const Literal& literal : conditions)
      (terms[literal.term].isExact ? spelt : hidden) |= terms[literal.term].taint;
  const Taint taint = steering & (hidden | ~spelt);

  std::vector<Assignment> changes;
  if (taint & exec::dataTaint) {
    changes = {equalData(), {{exec::dataSpread, std::int64_t{1} << 30}}, ascendingData()};
    for (const std::int64_t value : blindValues)
      changes.push_back({{exec::dataBase, value}});
    // A size of 1 lets one element in, and neighbours then cannot differ.
    for (const InputId input : runs_.numbersIn(base.steering))
      if (runs_.roles.isSize(input) && !runs_.roles.countsTrips(input) &&
          runs_.valueOf(input, base) < sync::warpSize)
        for (Assignment& change : changes)
          change[input] = sync::warpSize;
  }
  const std::vector<InputId> numbers = runs_.numbersIn(taint);
  for (const std::int64_t value : blindValues) {
    Assignment together;
    for (const InputId input : numbers) {
      if (numbers.size() <= trialsPerGoal && (goal.isOfLoop() || !(taint & exec::dataTaint)))
        changes.push_back({{input, value}});
      if (runs_.target.inputs[input].kind == InputKind::Size && value > 0)
        together[input] = value;
    }
    changes.push_back(together);
  }
  const std::size_t known = runs_.trials().size();
  std::set<InputId> tooLarge;
  std::size_t idle = 0;
  for (const Assignment& change : changes) {
    // If equal, huge and ascending data all leave a loop as it was, so will any.
    if (change.empty() || tooLarge.contains(change.begin()->first) ||
        (goal.isOfLoop() && idle >= 3 && change.begin()->first <= exec::dataSpread))
      continue;
    const Sample* trial = runs_.retry(base, change);
    idle += trial && trial->run.trips == base.run.trips;
    if (trial && trial->meets(goal)) {
      // It may have gone too far to end, and a smaller value may still serve.
      const auto [input, value] = *change.begin();
      for (std::int64_t less = value / 2; input != exec::dataSpread && trial && !trial->isWhole() &&
                                          trial->meets(goal) && less > value / blindStep;
           less /= 2)
        trial = runs_.retry(*trial, {{input, less}});
      break;
    }
    if (trial && trial->run.outcome >= Outcome::CutShort && change.begin()->second > 0)
      tooLarge.insert(change.begin()->first);
  }
  return runs_.trials().size() > known;
}

bool Search::isInfeasible(const Goal& way) const {
  if (llvm::any_of(runs_.trials(), [&](const Sample* trial) {
        return trial->run.visits[way.subject].went[way.value] && !runs_.brokenTie(*trial);
      }))
    return false;
  // If inputs that met the conditions missed the goal, they changed the trips of an earlier loop,
  // and with them a constant in the conditions.
  const bool keepsTrips = llvm::any_of(trialsFor(way), std::mem_fn(&Sample::isWhole));
  std::vector<const Sample*> bases = basesFor(way);
  if (llvm::any_of(bases, std::mem_fn(&Sample::isWhole)))
    llvm::erase_if(bases, [](const Sample* base) { return !base->isWhole(); });
  std::set<Conditions> paths;
  for (const Sample* base : bases) {
    for (Conditions& conditions : queries_.toMeet(way, *base, keepsTrips)) {
      const Conditions assertions = queries_.toSatisfy(base->run.trace.requirements());
      conditions.insert(conditions.begin(), assertions.begin(), assertions.end());
      if (paths.size() >= mostProofs)
        return true;
      if (paths.insert(conditions).second &&
          !areInfeasible(conditions, runs_.target, runs_.facts, runs_.roles)) {
        runs_.trace("unproved", way, conditions);
        return false;
      }
    }
  }
  return !paths.empty();
}

std::span<const Sample* const> Search::trialsFor(const Goal& goal) const {
  const auto effort = efforts_.find(goal);
  return effort == efforts_.end() ? std::span<const Sample* const>() : effort->second.aimed;
}

bool Search::seemsFeasible(const Goal& goal) const {
  const auto effort = efforts_.find(goal);
  return effort == efforts_.end() || !effort->second.wasTried || effort->second.isFeasible;
}

} // namespace warplint::explore
