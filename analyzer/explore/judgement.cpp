#include "analyzer/explore/judgement.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

using sync::Hazard;
using sync::Pattern;
using InputKind = exec::Input::Kind;

using HazardKey = std::tuple<sync::Fault, Pattern, sync::SiteId, sync::SiteId>;

/// How many sizes may be chosen in the witness of a hang where inputs are interlocked: the depth of
/// a tile, and the number of tiles.
constexpr std::size_t freeSizes = 2;
/// Beyond these, the inputs of an address are tried only all together.
constexpr std::size_t mostPitches = 3;
/// A run above this would take seconds if a size that counts its trips were made a pitch.
constexpr std::uint64_t stepsOfCheapRun = 20'000;
/// Reruns show hazards of their own, and those may ask for more reruns.
constexpr unsigned mostPasses = 3;

HazardKey keyOf(const Hazard& hazard) {
  return {hazard.fault, hazard.pattern, hazard.at.site,
          hazard.other ? hazard.other->site : sync::noSite};
}

bool showsAlike(const Sample& sample, const Hazard& hazard) {
  return llvm::any_of(sample.run.hazards,
                      [&](const Hazard& other) { return areAlike(hazard, other); }) ||
         llvm::any_of(sample.run.misfits, [&](const Misfit& misfit) {
           return misfit.hazard && areAlike(hazard, *misfit.hazard);
         });
}

struct Sighting {
  const Sample* sample = nullptr;
  const Hazard* hazard = nullptr;
};

class Judge {
public:
  explicit Judge(Exploration& exploration)
      : exploration_(exploration), runs_(exploration.runs), fit_(exploration.fit),
        inputs_(runs_.target.inputs) {}

  Judgement run() {
    std::size_t known = 0;
    for (unsigned pass = 0; pass < mostPasses && known < runs_.checks().size(); ++pass) {
      known = runs_.checks().size();
      result_ = {};
      for (auto& [key, sightings] : collect())
        weigh(sightings);
    }
    for (const Exploration::Forced& forced : exploration_.forcedRuns())
      weighForced(forced);
    // A hang that no check was spent on was seen all the same.
    for (const Sample* trial : runs_.trials())
      if (const auto unfit =
              trial->run.outcome == Outcome::Hung ? fit_.judge(*trial) : std::nullopt)
        assume(*unfit, *trial);
    return std::move(result_);
  }

private:
  using Sightings =
      llvm::MapVector<HazardKey, std::vector<Sighting>, std::map<HazardKey, unsigned>>;

  Sightings collect() {
    Sightings all;
    for (const Sample* sample : runs_.checks()) {
      if (const auto unfit = fit_.judge(*sample)) {
        assume(*unfit, *sample);
        continue;
      }
      for (const Hazard& hazard : sample->run.hazards) {
        if (hazard.fault == sync::Fault::UninitializedRead && isEmptyProblem(*sample))
          assume({"empty-problem", "a size holds no tile, and a result is never computed",
                  hazard.at.site},
                 *sample);
        else
          all[keyOf(hazard)].push_back({sample, &hazard});
      }
      for (const Misfit& misfit : sample->run.misfits) {
        if (misfit.hazard && (misfit.taint & exec::dataTaint))
          assume("data-in-range", "an index that comes from data stays inside its array",
                 misfit.site);
        else if (misfit.hazard)
          all[keyOf(*misfit.hazard)].push_back({sample, &*misfit.hazard});
      }
    }
    return all;
  }

  /// A size that counts only whole tiles is as good as 0 while it is below one.
  bool isEmptyProblem(const Sample& sample) const {
    const Roles& roles = runs_.roles;
    const bool skipsLoop =
        llvm::any_of(llvm::enumerate(runs_.program.loops()), [&](const auto& loop) {
          return runs_.program.synchronisesIn(loop.index()) &&
                 sample.run.trips[loop.index()] <= loop.value().testsFirst;
        });
    return llvm::any_of(runs_.numbersIn(runs_.relevantTo(sample)), [&](InputId input) {
      const Oddity oddity = roles.oddityOf(input, runs_.valueOf(input, sample));
      return oddity == Oddity::Empty || (oddity == Oddity::BelowOneTile && skipsLoop &&
                                         roles.countsTrips(input) && !roles.boundsThreads(input));
    });
  }

  void assume(std::string_view kind, std::string message, sync::SiteId site) {
    addAssumption(
        result_.assumptions,
        {std::string(kind), std::move(message),
         site == sync::noSite ? std::nullopt : std::optional(runs_.target.rangeOf(site))});
  }

  std::string launchOf(const Sample& sample) const {
    const std::string arguments = runs_.describe(sample);
    return arguments.empty() ? "the least arguments" : arguments;
  }

  void assume(const Unfit& unfit, const Sample& sample) {
    assume(unfit.kind, "no host passes " + launchOf(sample) + ", at which " + unfit.why,
           unfit.site);
  }

  const Visits& visitsOf(const Sample& sample, sync::SiteId site) const {
    static constexpr Visits none;
    const PointId event = runs_.program.eventAt(site);
    return event == noPoint ? none : sample.run.visits[event];
  }

  Taint addressTaintOf(const Sighting& seen) const {
    return visitsOf(*seen.sample, seen.hazard->at.site).taint |
           (seen.hazard->other ? visitsOf(*seen.sample, seen.hazard->other->site).taint : 0);
  }

  bool runsSitesOf(const Sample& sample, const Hazard& hazard) const {
    const auto runsSite = [&](sync::SiteId site) {
      return runs_.program.eventAt(site) == noPoint || visitsOf(sample, site).count;
    };
    return runsSite(hazard.at.site) && (!hazard.other || runsSite(hazard.other->site));
  }

  /// More threads write more bytes too, and that says nothing of the layout.
  bool hasSameThreads(const Sample& other, const Sighting& seen) const {
    const auto gainsThreads = [&](const sync::Party& party) {
      return visitsOf(other, party.site).threads() > visitsOf(*seen.sample, party.site).threads();
    };
    return !gainsThreads(seen.hazard->at) &&
           !(seen.hazard->other && gainsThreads(*seen.hazard->other));
  }

  void weigh(std::vector<Sighting>& sightings) {
    std::ranges::stable_sort(sightings, {}, [&](const Sighting& seen) {
      const Sample& sample = *seen.sample;
      return std::tuple(!exploration_.isObserved(sample), seen.hazard->guesses.size(),
                        runs_.oddityOf(sample), sample.run.outcome == Outcome::Hung,
                        fit_.chosenSizes(sample), sample.run.steps);
    });
    std::uint64_t spreadBytes = 0;
    for (const Sighting& seen : sightings) {
      if (seen.sample->run.writtenBytes < spreadBytes)
        continue;
      if (exploration_.isObserved(*seen.sample))
        return add(seen, {*seen.hazard, runs_.argumentsOf(*seen.sample)});
      if (needsChosenData(seen) || isAvoidedBySortedData(seen)) {
        assume("data-distinct", "indices that come from data do not collide", seen.hazard->at.site);
      } else if (const Sample* spread = findSpreadRun(seen)) {
        spreadBytes = spread->run.writtenBytes;
        assume("strides-apart",
               "arguments keep the buffers apart, as " + launchOf(*spread) + " does and " +
                   launchOf(*seen.sample) + " does not",
               seen.hazard->at.site);
      } else if (const auto size = sizeBeyondBlock(seen)) {
        assume("arguments-fit",
               inputs_[*size].name +
                   " is no larger than the block, which would leave bytes unwritten",
               seen.hazard->at.site);
      } else if (!isDoubtfulHang(seen)) {
        exec::WitnessedHazard found{*seen.hazard, runs_.argumentsOf(*seen.sample)};
        addConditions(seen, found);
        return add(seen, std::move(found));
      }
    }
  }

  void add(const Sighting& seen, exec::WitnessedHazard found) {
    // An overrun says the most about the shape.
    const bool isError = found.hazard.level() == sync::Level::Error;
    const std::pair weight(isError, isError && found.hazard.fault == sync::Fault::OutOfBounds);
    if (!result_.witness || weight > weightOfWitness_) {
      result_.witness = seen.sample;
      weightOfWitness_ = weight;
    }
    result_.hazards.push_back(std::move(found));
  }

  bool needsChosenData(const Sighting& seen) const {
    const Assignment& assignment = seen.sample->request.assignment;
    return (addressTaintOf(seen) & exec::dataTaint) &&
           (assignment.contains(exec::dataBase) || assignment.contains(exec::dataSpread));
  }

  /// A kernel with a thread for each element reads what nothing wrote, if it is told of more.
  std::optional<InputId> sizeBeyondBlock(const Sighting& seen) {
    if (seen.hazard->fault != sync::Fault::UninitializedRead)
      return std::nullopt;
    const auto threads = static_cast<std::int64_t>(runs_.shapes.threads.count());
    for (const InputId input : runs_.numbersIn(seen.sample->steering)) {
      const std::int64_t value = runs_.valueOf(input, *seen.sample);
      if (!runs_.roles.boundsThreads(input) || runs_.roles.boundsGrid(input) || value <= threads ||
          value % threads)
        continue;
      const Sample* other = runs_.recheck(*seen.sample, {{input, threads}});
      if (other && runsSitesOf(*other, *seen.hazard) && !showsAlike(*other, *seen.hazard))
        return input;
    }
    return std::nullopt;
  }

  bool isDoubtfulHang(const Sighting& seen) {
    const Sample& sample = *seen.sample;
    if (sample.run.outcome != Outcome::Hung || !runs_.hasInterlockedInputs(sample) ||
        fit_.chosenSizes(sample) <= freeSizes)
      return false;
    result_.doubtfulHang = sample.run.lastSite;
    return true;
  }

  /// Where arguments lay out memory, two buffers may overlap only because those are too small. A
  /// run shows that if it does as much, spreads its stores over more bytes, and has no such hazard.
  const Sample* findSpreadRun(const Sighting& seen) {
    std::vector<InputId> pitches = runs_.numbersIn(addressTaintOf(seen));
    llvm::erase_if(pitches, [&](InputId input) { return inputs_[input].kind != InputKind::Size; });
    const bool isCheap = seen.sample->run.steps < stepsOfCheapRun;
    if (pitches.empty() || !seen.sample->run.writtenBytes || endsRun(*seen.hazard))
      return nullptr;
    const auto isSpread = [&](const Sample* other) {
      return other && other->isWhole() && other->run.writtenBytes > seen.sample->run.writtenBytes &&
             other->work >= seen.sample->work && hasSameThreads(*other, seen) &&
             !showsAlike(*other, *seen.hazard) && !fit_.judge(*other);
    };
    std::vector<std::vector<InputId>> groups{pitches};
    for (const InputId input : pitches)
      if (pitches.size() > 1 && pitches.size() <= mostPitches)
        groups.push_back({input});
    // A pitch is a block's or a warp's worth of elements, or the bytes of those.
    const auto threads = static_cast<std::int64_t>(runs_.shapes.threads.count());
    for (const std::int64_t pitch : {threads, std::int64_t{32}, 4 * threads, std::int64_t{16}}) {
      for (const std::vector<InputId>& group : groups) {
        Assignment changes;
        for (const InputId input : group)
          if (runs_.valueOf(input, *seen.sample) < pitch &&
              (isCheap || !runs_.roles.countsTrips(input)))
            changes[input] = pitch;
        if (const Sample* other = runs_.recheck(*seen.sample, changes); isSpread(other))
          return other;
      }
    }
    return nullptr;
  }

  void addConditions(const Sighting& seen, exec::WitnessedHazard& found) {
    if (addReversedRange(seen, found) || addOddities(seen, found) || addCap(seen, found) ||
        addFloor(seen, found))
      return;
    if (seen.hazard->level() == sync::Level::Error && !showsWithOrderlyData(seen))
      return addCondition(found, "indices that come from data are out of order", "");
    if (needsAgreement(seen))
      return addCondition(found, "the host passes " + launchOf(*seen.sample) + " together", "");
    if (seen.sample->run.outcome == Outcome::Hung && endsRun(*seen.hazard) &&
        seen.hazard->pattern != Pattern::NeverInitialised &&
        (hasLargerRunThatEnds(*seen.sample) || endsWithLargerShares(*seen.sample)))
      addCondition(
          found,
          "the host passes " + launchOf(*seen.sample) + ", as other arguments run to the end", "");
  }

  /// An index may be the difference of two sorted keys. Made-up ones then give a negative one,
  /// which leads into another warp's part of the array.
  bool showsWithOrderlyData(const Sighting& seen) {
    return !isIndexedByData(seen) ||
           llvm::any_of(std::array{ascendingData(), equalData()}, [&](const Assignment& data) {
             const Sample* other = runs_.recheck(*seen.sample, data);
             return !other || showsAlike(*other, *seen.hazard);
           });
  }

  /// Whether the same accesses run on ascending data, and stay apart.
  bool isAvoidedBySortedData(const Sighting& seen) {
    if (showsWithOrderlyData(seen))
      return false;
    const Sample* sorted = runs_.recheck(*seen.sample, ascendingData());
    return sorted && runsSitesOf(*sorted, *seen.hazard);
  }

  bool isIndexedByData(const Sighting& seen) const {
    return seen.hazard->other && (addressTaintOf(seen) & exec::dataTaint);
  }

  /// Whether the hazard needs several of a scheduler's inputs moved at once. They may then
  /// disagree, as a count of tiles does with a size that has fewer.
  bool needsAgreement(const Sighting& seen) const {
    if (endsRun(*seen.hazard) || !runs_.hasInterlockedInputs(*seen.sample) ||
        fit_.chosenSizes(*seen.sample) <= freeSizes)
      return false;
    // Made-up offsets in memory are among those inputs, once the search has moved them.
    if (seen.sample->request.assignment.contains(exec::dataBase))
      return true;
    const Sample& main = *exploration_.mainRun();
    return runsSitesOf(main, *seen.hazard) && !showsAlike(main, *seen.hazard);
  }

  bool addReversedRange(const Sighting& seen, exec::WitnessedHazard& found) {
    for (const InputId start : runs_.numbersIn(seen.sample->steering)) {
      const auto end = runs_.roles.endOf(start);
      if (!end || runs_.valueOf(start, *seen.sample) <= runs_.valueOf(*end, *seen.sample))
        continue;
      const Sample* rising = runs_.recheck(*seen.sample, {{start, 0}});
      if (!rising || showsAlike(*rising, *seen.hazard) || !runsSitesOf(*rising, *seen.hazard))
        continue;
      addCondition(found, inputs_[start].name + " is above " + inputs_[*end].name, "");
      return true;
    }
    return false;
  }

  /// A hang that every larger problem has too is the kernel's own. A trial may slip past a wait for
  /// the wrong phase, so it takes a check to show that one ends.
  bool hasLargerRunThatEnds(const Sample& hung) {
    const auto isLarger = [&](const Sample* other) {
      return other->isWhole() && other->reached >= hung.reached && other->depth >= hung.depth &&
             llvm::all_of(hung.request.assignment, [&](const auto& entry) {
               return runs_.roles.isSize(entry.first)
                          ? runs_.valueOf(entry.first, *other) >= entry.second
                          : runs_.valueOf(entry.first, *other) == entry.second;
             });
    };
    return llvm::any_of(runs_.trials(), [&](const Sample* trial) {
      if (!isLarger(trial))
        return false;
      const Sample* check = runs_.recheck(*trial, {});
      return !check || check->run.outcome != Outcome::Hung;
    });
  }

  /// Work that is split too finely leaves a share below one tile.
  bool endsWithLargerShares(const Sample& hung) {
    return llvm::any_of(runs_.numbersIn(hung.steering), [&](InputId input) {
      const std::int64_t value = runs_.valueOf(input, hung);
      const Sample* other = runs_.roles.splitsWork(input) && value > 1
                                ? runs_.recheck(hung, {{input, value / 2}})
                                : nullptr;
      return other && other->isWhole() && other->reached >= hung.reached;
    });
  }

  /// Whether the hazard needs arguments that are not round, and that the kernel has no code for.
  bool addOddities(const Sighting& seen, exec::WitnessedHazard& found) {
    const Sample& sample = *seen.sample;
    Assignment rounding;
    for (const InputId input : runs_.numbersIn(runs_.relevantTo(sample))) {
      const std::int64_t value = runs_.valueOf(input, sample);
      const std::int64_t round = runs_.roles.rounded(input, value);
      // What the facts leave no choice in is no oddity.
      Assignment changed = sample.request.assignment;
      changed[input] = round;
      if (round != value && runs_.facts.admit(runs_.facts.valuesOf(changed)))
        rounding[input] = round;
    }
    const auto persists = [&](const Assignment& changes) {
      const Sample* other = runs_.recheck(sample, changes);
      return other && showsAlike(*other, *seen.hazard) && !fit_.judge(*other);
    };
    if (rounding.empty() || persists(rounding))
      return false;
    const Sample* round = runs_.recheck(sample, rounding);
    Assignment needed;
    for (const auto& entry : rounding)
      if (rounding.size() > 1 && rounding.size() <= 2 * mostPitches && !persists({entry}))
        needed.insert(entry);
    if (needed.empty())
      needed = rounding;
    // A kernel that turns away the blocks with no work provides for all the others.
    const bool guardsGrid = llvm::any_of(runs_.trials(), [&](const Sample* trial) {
      return trial->reached == 0 && runs_.oddityOf(*trial) == Oddity::LaterBlock;
    });
    const bool isOnlyRagged = llvm::all_of(needed, [&](const auto& entry) {
      const Oddity oddity = runs_.roles.oddityOf(entry.first, runs_.valueOf(entry.first, sample));
      return oddity == Oddity::Ragged || (oddity == Oddity::LaterBlock && guardsGrid);
    });
    if (round && !endsRun(*seen.hazard)) {
      const bool isInTailCode = isOnlyRagged && !runsSitesOf(*round, *seen.hazard);
      const bool hasNoRoundLaunch = fit_.judge(*round) && isAlwaysShown(*seen.hazard);
      // A count, or the length of a segment, may be 0. A size that is cut into tiles seldom is.
      const InputId first = needed.begin()->first;
      const bool isEmptyLoop = needed.size() == 1 && runs_.valueOf(first, sample) == 0 &&
                               runs_.roles.countsTrips(first) &&
                               (runs_.roles.tileOf(first) == 1 || inputs_[first].isLoaded);
      if (isInTailCode || hasNoRoundLaunch || isEmptyLoop)
        return false;
    }
    for (const auto& [input, value] : needed)
      addOddity(input, seen, found);
    return true;
  }

  /// Whether every run that fits, and brings several threads to both its sites, shows the hazard.
  bool isAlwaysShown(const Hazard& hazard) const {
    return llvm::all_of(runs_.checks(), [&](const Sample* other) {
      return showsAlike(*other, hazard) || !runsSitesOf(*other, hazard) ||
             runs_.oddityOf(*other) >= Oddity::Empty || other->request.assignment.empty() ||
             fit_.judge(*other);
    });
  }

  /// The least size from which the hazard is gone. A tile is larger than that where the compiler
  /// has unrolled its loop.
  std::int64_t thresholdOf(InputId input, const Sighting& seen) {
    std::int64_t least = runs_.roles.tileOf(input);
    for (; least % 2 == 0 && least / 2 > runs_.valueOf(input, *seen.sample); least /= 2)
      if (const Sample* other = runs_.recheck(*seen.sample, {{input, least / 2}});
          !other || showsAlike(*other, *seen.hazard))
        break;
    return least;
  }

  void addOddity(InputId input, const Sighting& seen, exec::WitnessedHazard& found) {
    const std::int64_t value = runs_.valueOf(input, *seen.sample);
    const std::string& name = inputs_[input].name;
    const std::string tile = std::to_string(runs_.roles.tileOf(input));
    const std::string spelt = inputs_[input].isLoaded ? "" : CExpression::spell(name);
    const auto add = [&](const std::string& condition, const std::string& test) {
      addCondition(found, name + condition, spelt.empty() ? "" : spelt + test);
    };
    switch (runs_.roles.oddityOf(input, value)) {
    case Oddity::LaterBlock:
      return addCondition(found,
                          "the grid has a block with " + name + " = " + std::to_string(value) +
                              " for these sizes",
                          "");
    case Oddity::Ragged: return add(" is no multiple of " + tile, " % " + tile + " == 0");
    case Oddity::BelowOneTile: {
      const std::string least = std::to_string(thresholdOf(input, seen));
      return add(" is below " + least, " >= " + least);
    }
    default: return add(" is 0", " > 0");
    }
  }

  /// Whether two accesses meet only because a size takes one of them out of its own part of an
  /// array. With a smaller size they run as deep, and stay apart.
  bool addCap(const Sighting& seen, exec::WitnessedHazard& found) const {
    const Hazard& hazard = *seen.hazard;
    if (!hazard.other || hazard.other->site == hazard.at.site)
      return false;
    for (const Sample* other : runs_.checks()) {
      const auto first = other->run.spans.find(hazard.at.site);
      const auto second = other->run.spans.find(hazard.other->site);
      if (first == other->run.spans.end() || second == other->run.spans.end() ||
          other->depth < seen.sample->depth || !other->isWhole() || showsAlike(*other, hazard) ||
          (first->second.first <= second->second.second &&
           second->second.first <= first->second.second) ||
          fit_.judge(*other))
        continue;
      for (const InputId input : runs_.numbersIn(seen.sample->steering)) {
        const std::int64_t cap = runs_.valueOf(input, *other);
        if (!runs_.roles.boundsThreads(input) || cap < 2 ||
            cap >= runs_.valueOf(input, *seen.sample))
          continue;
        const std::string& name = inputs_[input].name;
        addCondition(
            found, name + " is above " + std::to_string(cap),
            inputs_[input].isLoaded ? "" : CExpression::spell(name) + " <= " + std::to_string(cap));
        return true;
      }
    }
    return false;
  }

  /// Whether two stores meet only while one size is too small for the block, as the length of a
  /// transform may be.
  bool addFloor(const Sighting& seen, exec::WitnessedHazard& found) const {
    const std::vector<InputId> sizes = runs_.numbersIn(addressTaintOf(seen));
    if (seen.hazard->fault != sync::Fault::WawRace || sizes.size() != 1)
      return false;
    std::optional<std::int64_t> least;
    std::int64_t greatestShown = 0;
    for (const Sample* other : runs_.checks()) {
      const std::int64_t value = runs_.valueOf(sizes[0], *other);
      if (!other->isWhole() || !runsSitesOf(*other, *seen.hazard) ||
          other->reached < seen.sample->reached)
        continue;
      if (showsAlike(*other, *seen.hazard))
        greatestShown = std::max(greatestShown, value);
      else if (other->run.misfits.empty() && other->breadth >= seen.sample->breadth)
        least = std::min(value, least.value_or(value));
    }
    const exec::Input& size = inputs_[sizes[0]];
    if (!least || *least <= greatestShown || !(seen.sample->steering & exec::taintOf(sizes[0])))
      return false;
    const std::string floor = std::to_string(*least);
    addCondition(found, size.name + " is below " + floor,
                 size.isLoaded ? "" : CExpression::spell(size.name) + " >= " + floor);
    return true;
  }

  void weighForced(const Exploration::Forced& forced) {
    const Sample& sample = *forced.sample;
    for (const Hazard& hazard : sample.run.hazards) {
      const auto isKnown = [&](const exec::WitnessedHazard& found) {
        return areAlike(found.hazard, hazard);
      };
      if (forced.isClean || llvm::any_of(result_.hazards, isKnown))
        continue;
      if (!forced.isByData || !sample.isWhole()) {
        assume("branch-not-taken",
               "no launch takes a way that no arguments were found for; forced, it shows a fault",
               runs_.program[sample.request.forced.begin()->first].site);
        continue;
      }
      // The branch that was forced may be just what keeps such an index in its place.
      if (isIndexedByData({&sample, &hazard})) {
        assume("data-distinct", "indices that come from data do not collide", hazard.at.site);
        continue;
      }
      exec::WitnessedHazard found{hazard, runs_.argumentsOf(sample)};
      addCondition(found, "the data takes a branch that made-up data did not", "");
      add({&sample, &hazard}, std::move(found));
    }
  }

  Exploration& exploration_;
  Runs& runs_;
  const Fit& fit_;
  const exec::Inputs& inputs_;
  Judgement result_;
  std::pair<bool, bool> weightOfWitness_;
};

} // namespace

bool endsRun(const Hazard& hazard) {
  const bool isTiming = hazard.pattern == Pattern::PhaseOverrun ||
                        hazard.pattern == Pattern::Oversubscribed ||
                        hazard.pattern == Pattern::RepeatedArrival;
  return hazard.fault == sync::Fault::Deadlock ? !isTiming
                                               : hazard.pattern == Pattern::NeverInitialised;
}

void addCondition(exec::WitnessedHazard& found, std::string condition, const std::string& assume) {
  found.hazard.guesses.push_back("when " + std::move(condition));
  if (!assume.empty())
    found.assume += (found.assume.empty() ? "" : " && ") + assume;
}

void addAssumption(std::vector<exec::Assumption>& assumptions, exec::Assumption assumption) {
  if (llvm::none_of(assumptions, [&](const exec::Assumption& known) {
        return known.kind == assumption.kind && known.range == assumption.range;
      }))
    assumptions.push_back(std::move(assumption));
}

Judgement judge(Exploration& exploration) {
  return Judge(exploration).run();
}

} // namespace warplint::explore
