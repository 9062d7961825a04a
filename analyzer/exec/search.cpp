#include "analyzer/exec/search.h"

#include "analyzer/exec/trial_choice.h"
#include "analyzer/exec/trials.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warplint::exec {
namespace {

/// Each about twice the last, and never a multiple of a tile, so that tails are ragged.
constexpr std::int64_t ladder[] = {3,     5,     11,     21,     43,    85,    171,
                                   341,   683,   1365,   2731,   5461,  10923, 21845,
                                   43691, 87381, 174763, 349525, 699051};
/// While nothing changes, the ladder is climbed this many rungs at a time.
constexpr std::size_t stride = 5;

constexpr unsigned mostClimbs = 4;
/// A comparison that depends on more inputs says little about any one of them.
constexpr std::size_t mostInputsOfComparison = 6;
/// Below this many steps, a trial is not worth shrinking, and a whole search not worth cutting
/// short.
constexpr std::uint64_t cheapSteps = 10'000;
/// Above this many, a trial is run only with good reason.
constexpr std::uint64_t dearSteps = 100'000;

bool behaveAlike(const Trial& a, const Trial& b) {
  return a.outcome == b.outcome && a.steps == b.steps && !isDeeper(a, b) && !isDeeper(b, a);
}

Taint taintOfAll(const InputGroup& group) {
  Taint taint = 0;
  for (const InputId input : group)
    taint |= taintOf(input);
  return taint;
}

bool isMuchLonger(const Trial& a, const Trial& b) {
  return 2 * a.steps > 3 * b.steps + cheapSteps / 4;
}

std::uint64_t magnitude(std::int64_t value) {
  return value < 0 ? -static_cast<std::uint64_t>(value) : value;
}

const Comparison* findComparison(const Trial& trial, std::uint32_t point) {
  const auto found = llvm::partition_point(
      trial.comparisons, [&](const Comparison& comparison) { return comparison.point < point; });
  return found != trial.comparisons.end() && found->point == point ? &*found : nullptr;
}

class Search {
public:
  explicit Search(const SearchProblem& problem) : inputs_(problem.inputs), trials_(problem) {}

  std::vector<ChosenTrial> run() {
    const Trial* start = &trials_.start();
    for (unsigned climbs = 0; start && climbs < mostClimbs; ++climbs) {
      // A climb after code that is dead would leave nothing for the boundaries.
      trials_.holdBackHalf();
      const Trial& summit = climb(*start);
      trials_.releaseBudget();
      if (climbs == 0)
        trials_.renewPatience();
      const Trial& top = shrink(summit);
      markClimbed(top);
      tryBoundaries(top);
      turnComparisons();
      start = findUnclimbedCode();
    }
    return chooseTrials(trials_.all(), inputs_);
  }

private:
  /// The inputs in `taint` that stand for sizes and indices.
  InputGroup numbersIn(Taint taint) const {
    InputGroup group = inputs_.freeIn(taint);
    llvm::erase_if(group, [&](InputId input) {
      return inputs_[input].kind > Input::Kind::Index || input == dataSpread;
    });
    // Sizes come first: raising an index mostly takes work away.
    llvm::sort(group, [&](InputId a, InputId b) {
      return std::pair(!isSize(a), a) < std::pair(!isSize(b), b);
    });
    return group;
  }

  bool isSize(InputId input) const { return inputs_[input].kind == Input::Kind::Size; }

  const Trial& climb(const Trial& start) {
    const Trial* best = &start;
    // For each input: how far the best trial had got when it was last raised.
    std::map<InputId, std::pair<unsigned, unsigned>> raisedAt;
    for (const Trial* before = nullptr; best != before && !trials_.isSpent();) {
      before = best;
      for (const InputId input : numbersIn(best->wanted)) {
        const auto last = raisedAt.find(input);
        const bool isNews =
            last == raisedAt.end() || (last->second < progressOf(*best) && !isGoodEnough(*best));
        if (!isNews || !(best->wanted & taintOf(input)))
          continue;
        best = &raise(*best, {input});
        raisedAt[input] = progressOf(*best);
      }
      if (best == before && !isGoodEnough(*best))
        best = &raiseTogether(*best);
      if (best == before)
        best = &removeObstacles(*best);
    }
    return *best;
  }

  static std::pair<unsigned, unsigned> progressOf(const Trial& trial) {
    return {trial.reached, trial.closeness};
  }

  /// For inputs that bound each other, as in `min(a, b)`, or that a host passes alike.
  const Trial& raiseTogether(const Trial& base) {
    InputGroup sizes = numbersIn(base.wanted);
    llvm::erase_if(sizes, [&](InputId input) { return !isSize(input); });
    const Trial* best = sizes.size() > 1 ? &raise(base, sizes) : &base;
    const InputGroup all = numbersIn(base.wanted & ~dataTaint);
    const bool mayGain = !trials_.isGoalMet() || base.steps < cheapSteps;
    if (best == &base && mayGain && all.size() > std::max<std::size_t>(sizes.size(), 1))
      best = &raise(base, all);
    return *best;
  }

  /// Whether even the top rung changes nothing. A loop would run long there, so a cheap trial is
  /// not asked about what steers one.
  bool ignores(const Trial& base, const InputGroup& group) {
    const auto mayLengthen = [&](InputId input) {
      return isSize(input) && (base.steeringLoops & taintOf(input));
    };
    const bool isWorthAsking = base.steps > 2 * cheapSteps || llvm::none_of(group, mayLengthen);
    return isWorthAsking && behaveAlike(trials_.vary(base, group, std::end(ladder)[-1]), base);
  }

  /// The first rung at which the group makes a difference, give or take a stride.
  std::size_t firstTellingRung(const Trial& base, const InputGroup& group) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const InputId input : group)
      least = std::min(least, inputs_.valueOf(input, base.assignment));
    std::size_t rung = llvm::upper_bound(ladder, least) - std::begin(ladder);
    for (std::size_t leap = 1; rung < std::size(ladder); leap = stride) {
      const std::size_t probe = std::min(rung + leap - 1, std::size(ladder) - 1);
      if (!behaveAlike(trials_.vary(base, group, ladder[probe]), base))
        break;
      if (leap == 1 && ignores(base, group))
        return std::size(ladder);
      rung = probe + 1;
    }
    return rung;
  }

  bool lacksCode(const Trial& trial) const {
    return trial.hasUnrepeatedLoop || (!trial.obstacles.empty() && !trials_.isGoalMet());
  }

  /// Longer inner loops may still bring the second tile of a persistent kernel.
  bool seeksCode(const Trial& best, const Trial& last) const {
    return lacksCode(best) && last.steps < dearSteps;
  }

  /// Whether trying an input a second time would cost more than it is likely to bring.
  bool isGoodEnough(const Trial& best) const {
    return best.outcome == Outcome::Finished &&
           best.steps > (lacksCode(best) ? 2 * dearSteps : dearSteps / 2);
  }

  /// Whether a rung that gained nothing shows that higher ones will not.
  bool isPastUse(const Trial& trial, const Trial& best) const {
    return (isMuchLonger(trial, best) && !seeksCode(best, trial)) ||
           trial.reached < best.reached / 2;
  }

  /// Whether all that is still too shallow stood still while the run grew, as a barrier that is
  /// used once does. The next rung would cost as much as all the others together.
  bool hasLevelledOff(const Trial& trial, const Trial& before) const {
    return trial.steps > 2 * cheapSteps && isMuchLonger(trial, before) &&
           !seeksCode(trial, trial) && !trial.shortfalls.empty() &&
           std::ranges::includes(before.shortfalls, trial.shortfalls);
  }

  const Trial& raise(const Trial& base, const InputGroup& group) {
    const Trial* best = &base;
    const Trial* previous = &base;
    unsigned idleRungs = 0;
    for (std::size_t rung = firstTellingRung(base, group); rung < std::size(ladder); ++rung) {
      const Trial& trial = trials_.vary(base, group, ladder[rung]);
      const Trial& below = *std::exchange(previous, &trial);
      if (isDeeper(trial, *best)) {
        best = &trial;
        idleRungs = 0;
        if (hasLevelledOff(trial, below))
          break;
      } else if (isPastUse(trial, *best) || ++idleRungs > stride) {
        break;
      } else if (&below != &base && behaveAlike(trial, below) && ignores(trial, group)) {
        break;
      }
      if (!(best->wanted & taintOfAll(group)) ||
          (trial.outcome > Outcome::Hung && trial.outcome != base.outcome))
        break;
    }
    return *best;
  }

  /// Raising one input may have made it needless to keep another high.
  const Trial& shrink(const Trial& top) {
    const Trial* best = &top;
    for (const auto& [input, value] : top.assignment) {
      if (top.assignment.size() < 2 || !(top.steeringLoops & taintOf(input)))
        continue;
      // Half may miss the remainder of an unrolled loop where a quarter does not.
      unsigned misses = 0;
      for (std::int64_t lower = value / 2; lower > 1 && misses < 2 && best->steps > cheapSteps;
           lower /= 2) {
        const Trial& trial = trials_.vary(*best, {input}, lower | 1);
        if (!isDeeper(*best, trial) && trial.steps < best->steps)
          best = &trial;
        else
          misses += trial.reached < best->reached ? 1 : 2;
      }
    }
    return *best;
  }

  const Trial& cheapestSteeredBy(InputId input, const Trial& fallback) const {
    const Trial* cheapest = &fallback;
    for (const Trial& trial : trials_.all())
      if (trial.outcome == Outcome::Finished && (trial.steering & taintOf(input)) &&
          trial.reached >= fallback.reached && trial.steps < cheapest->steps)
        cheapest = &trial;
    return *cheapest;
  }

  void tryBoundaries(const Trial& top) {
    for (const InputId input : inputs_.freeIn(top.steering)) {
      const bool steersLoop = top.steeringLoops & taintOf(input) & ~dataTaint;
      const Trial& base =
          top.steps < (steersLoop ? dearSteps : cheapSteps) ? top : cheapestSteeredBy(input, top);
      if (input == dataSpread) {
        trials_.vary(base, {input}, 1);
        trials_.vary(base, {input}, std::int64_t{1} << 32);
        continue;
      }
      trials_.vary(base, {input}, 0);
      const bool isCheap = base.steps < cheapSteps || !trials_.isGoalMet();
      if (isSize(input) || (inputs_[input].kind == Input::Kind::Index && isCheap))
        trials_.vary(base, {input}, 1);
      if (inputs_[input].kind <= Input::Kind::Index && isCheap)
        trials_.vary(base, {input}, 2);
    }
  }

  /// An unrolled `if (index < size)` is a row of them, and no other input helps in between.
  const Trial& removeObstacles(const Trial& base) {
    const Trial* best = &base;
    for (const Trial* before = nullptr; best != before && !trials_.isGoalMet();) {
      before = best;
      best = &removeObstacle(*best);
    }
    return *best;
  }

  /// Turning one comparison may turn another the wrong way, which raising a size then mends.
  const Trial& removeObstacle(const Trial& base) {
    for (const std::uint32_t point : base.obstacles) {
      const Trial* turned = attempts_[point]++ < 2 ? turn(base, point) : nullptr;
      if (!turned)
        continue;
      if (!isDeeper(*turned, base) && turned->reached == base.reached)
        for (const InputId input : numbersIn(turned->wanted & ~base.wanted))
          turned = &raise(*turned, {input});
      if (isDeeper(*turned, base))
        return *turned;
    }
    return base; // NOLINT(bugprone-return-const-ref-from-parameter): no trial is a temporary.
  }

  /// Even a trial that loses other code is worth having if it reaches some that none has.
  void turnComparisons() {
    for (std::size_t number = 0; number < trials_.all().size(); ++number) {
      const Trial& trial = trials_.all()[number];
      for (const std::uint32_t point : trial.obstacles) {
        if (trials_.isSpent() || trials_.isGoalMet())
          return;
        if (trials_.isOneSided(point) && attempts_[point]++ == 0)
          turn(trial, point);
      }
    }
  }

  /// Returns a trial in which the comparison goes the other way, if it finds one.
  const Trial* turn(const Trial& base, std::uint32_t point) {
    const Comparison& comparison = *findComparison(base, point);
    const InputGroup group = inputs_.freeIn(comparison.taint & ~taintOf(dataSpread));
    if (group.size() > mostInputsOfComparison)
      return nullptr;
    for (const InputId input : group) {
      for (const std::int64_t candidate : candidatesToTurn(base, comparison, input)) {
        const Trial& trial = trials_.vary(base, {input}, candidate);
        if (trial.features[point] & ~base.features[point] & (ComparedTrue | ComparedFalse))
          return &trial;
      }
    }
    return nullptr;
  }

  /// Takes the difference to be linear in the input, measures the slope, and steps to the root. In
  /// case the input acts through a division or a mask, a few rungs follow.
  std::vector<std::int64_t> candidatesToTurn(const Trial& base, const Comparison& comparison,
                                             InputId input) {
    const std::uint64_t value = inputs_.valueOf(input, base.assignment);
    const std::uint64_t step = std::max<std::uint64_t>(magnitude(comparison.difference), 1);
    std::vector<std::int64_t> candidates{static_cast<std::int64_t>(value + step)};
    const Comparison* moved =
        findComparison(trials_.vary(base, {input}, candidates[0]), comparison.point);
    const auto difference = static_cast<double>(comparison.difference);
    const double slope =
        moved ? (static_cast<double>(moved->difference) - difference) / static_cast<double>(step)
              : 1;
    if (slope != 0) {
      const std::uint64_t root =
          value + static_cast<std::int64_t>(std::clamp(-difference / slope, -1e18, 1e18));
      for (const std::uint64_t near : {root, root + 1, root - 1})
        candidates.push_back(near);
    }
    candidates.insert(candidates.end(), {ladder[1], ladder[stride], ladder[2 * stride]});
    return candidates;
  }

  void markClimbed(const Trial& top) {
    climbed_.resize(top.features.size());
    for (std::size_t point = 0; point < climbed_.size(); ++point)
      climbed_[point] |= top.features[point] & Reached;
  }

  /// A trial that reached code which no climb has: another mode of the kernel, with its own loops.
  const Trial* findUnclimbedCode() {
    const Trial* best = nullptr;
    unsigned mostNew = 0;
    for (const Trial& trial : trials_.all()) {
      unsigned fresh = 0;
      for (std::size_t point = 0; point < climbed_.size(); ++point)
        fresh += trial.features[point] & ~climbed_[point] & Reached;
      if (fresh > mostNew && trial.outcome == Outcome::Finished && trial.wanted) {
        mostNew = fresh;
        best = &trial;
      }
    }
    if (best)
      markClimbed(*best);
    return trials_.isSpent() ? nullptr : best;
  }

  const Inputs& inputs_;
  Trials trials_;
  std::vector<std::uint8_t> climbed_;
  /// How often the search has tried to turn each comparison.
  std::map<std::uint32_t, unsigned> attempts_;
};

} // namespace

std::vector<ChosenTrial> searchArguments(const SearchProblem& problem) {
  return Search(problem).run();
}

} // namespace warplint::exec
