#include "analyzer/explore/judgement.h"

#include "analyzer/explore/conditions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

using sync::Hazard;
using sync::Pattern;
using InputKind = exec::Input::Kind;

using HazardKey = std::tuple<sync::Fault, Pattern, sync::SiteId, sync::SiteId>;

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

  void assume(const Unfit& unfit, const Sample& sample) {
    assume(unfit.kind, "no host passes " + launchOf(runs_, sample) + ", at which " + unfit.why,
           unfit.site);
  }

  /// More threads write more bytes too, and that says nothing of the layout.
  bool hasSameThreads(const Sample& other, const Sighting& seen) const {
    const auto gainsThreads = [&](const sync::Party& party) {
      return visitsOf(runs_.program, other, party.site).threads() >
             visitsOf(runs_.program, *seen.sample, party.site).threads();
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
               "arguments keep the buffers apart, as " + launchOf(runs_, *spread) + " does and " +
                   launchOf(runs_, *seen.sample) + " does not",
               seen.hazard->at.site);
      } else if (const auto size = sizeBeyondBlock(seen)) {
        assume("arguments-fit",
               inputs_[*size].name +
                   " is no larger than the block, which would leave bytes unwritten",
               seen.hazard->at.site);
      } else if (!isDoubtfulHang(seen)) {
        exec::WitnessedHazard found{*seen.hazard, runs_.argumentsOf(*seen.sample)};
        addConditions(exploration_, seen, found);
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
    return (addressTaintOf(runs_.program, seen) & exec::dataTaint) &&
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
      if (other && runsSitesOf(runs_.program, *other, *seen.hazard) &&
          !showsAlike(*other, *seen.hazard))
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
    std::vector<InputId> pitches = runs_.numbersIn(addressTaintOf(runs_.program, seen));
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

  /// Whether the same accesses run on ascending data, and stay apart.
  bool isAvoidedBySortedData(const Sighting& seen) {
    if (showsWithOrderlyData(runs_, seen))
      return false;
    const Sample* sorted = runs_.recheck(*seen.sample, ascendingData());
    return sorted && runsSitesOf(runs_.program, *sorted, *seen.hazard);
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
      if (isIndexedByData(runs_.program, {&sample, &hazard})) {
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
