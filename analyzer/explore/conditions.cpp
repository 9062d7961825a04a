#include "analyzer/explore/conditions.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

using sync::Hazard;
using sync::Pattern;

/// Beyond these, odd inputs are rounded only all together, since each alone costs a run.
constexpr std::size_t mostOddInputs = 6;

class ConditionFinder {
public:
  explicit ConditionFinder(Exploration& exploration)
      : exploration_(exploration), runs_(exploration.runs), fit_(exploration.fit),
        inputs_(runs_.target.inputs) {}

  void addAll(const Sighting& seen, exec::WitnessedHazard& found) {
    if (addReversedRange(seen, found) || addOddities(seen, found) || addCap(seen, found) ||
        addFloor(seen, found))
      return;
    if (seen.hazard->level() == sync::Level::Error && !showsWithOrderlyData(runs_, seen))
      return addCondition(found, "indices that come from data are out of order", "");
    if (needsAgreement(seen))
      return addCondition(found, "the host passes " + launchOf(runs_, *seen.sample) + " together",
                          "");
    if (seen.sample->run.outcome == Outcome::Hung && endsRun(*seen.hazard) &&
        seen.hazard->pattern != Pattern::NeverInitialised &&
        (hasLargerRunThatEnds(*seen.sample) || endsWithLargerShares(*seen.sample)))
      addCondition(found,
                   "the host passes " + launchOf(runs_, *seen.sample) +
                       ", as other arguments run to the end",
                   "");
  }

private:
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
    return runsSitesOf(runs_.program, main, *seen.hazard) && !showsAlike(main, *seen.hazard);
  }

  bool addReversedRange(const Sighting& seen, exec::WitnessedHazard& found) {
    for (const InputId start : runs_.numbersIn(seen.sample->steering)) {
      const auto end = runs_.roles.endOf(start);
      if (!end || runs_.valueOf(start, *seen.sample) <= runs_.valueOf(*end, *seen.sample))
        continue;
      const Sample* rising = runs_.recheck(*seen.sample, {{start, 0}});
      if (!rising || showsAlike(*rising, *seen.hazard) ||
          !runsSitesOf(runs_.program, *rising, *seen.hazard))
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
      if (rounding.size() > 1 && rounding.size() <= mostOddInputs && !persists({entry}))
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
      const bool isInTailCode = isOnlyRagged && !runsSitesOf(runs_.program, *round, *seen.hazard);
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
      return showsAlike(*other, hazard) || !runsSitesOf(runs_.program, *other, hazard) ||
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
    const std::vector<InputId> sizes = runs_.numbersIn(addressTaintOf(runs_.program, seen));
    if (seen.hazard->fault != sync::Fault::WawRace || sizes.size() != 1)
      return false;
    std::optional<std::int64_t> least;
    std::int64_t greatestShown = 0;
    for (const Sample* other : runs_.checks()) {
      const std::int64_t value = runs_.valueOf(sizes[0], *other);
      if (!other->isWhole() || !runsSitesOf(runs_.program, *other, *seen.hazard) ||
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

  Exploration& exploration_;
  Runs& runs_;
  const Fit& fit_;
  const exec::Inputs& inputs_;
};

} // namespace

void addConditions(Exploration& exploration, const Sighting& seen, exec::WitnessedHazard& found) {
  ConditionFinder(exploration).addAll(seen, found);
}

void addCondition(exec::WitnessedHazard& found, std::string condition, const std::string& assume) {
  found.hazard.guesses.push_back("when " + std::move(condition));
  if (!assume.empty())
    found.assume += (found.assume.empty() ? "" : " && ") + assume;
}

} // namespace warplint::explore
