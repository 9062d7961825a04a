#include "analyzer/exec/search.h"

#include "analyzer/exec/trial_choice.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <set>

namespace warplint::exec {
namespace {

/// Each about four times the last, and never a multiple of a tile, so that tails are ragged.
constexpr std::int64_t ladder[] = {3, 11, 43, 171, 683, 2731, 10923, 43691, 174763, 699051};
/// While nothing changes, the ladder is climbed this many rungs at a time.
constexpr std::size_t stride = 3;

constexpr std::size_t mostTrials = 400;
constexpr std::uint64_t mostSteps = 12'000'000;
constexpr unsigned mostClimbs = 4;
/// A comparison that depends on more inputs says little about any one of them.
constexpr std::size_t mostInputsOfComparison = 6;

bool behaveAlike(const Trial& a, const Trial& b) {
  return a.outcome == b.outcome && a.steps == b.steps && a.depth == b.depth &&
         a.reached == b.reached;
}

class Search {
public:
  explicit Search(const SearchProblem& problem) : problem_(problem), inputs_(problem.inputs) {}

  std::vector<ChosenTrial> run() {
    const Trial* start = &attempt({});
    if (problem_.clusterSize > 1 && start->gridBounds)
      start = &attempt({});
    for (unsigned climbs = 0; start && climbs < mostClimbs; ++climbs) {
      const Trial& top = climb(*start);
      markClimbed(top);
      tryBoundaries(top);
      followComparisons();
      start = findUnclimbedCode();
    }
    return chooseTrials(trials_, inputs_);
  }

private:
  using Group = std::vector<InputId>;

  bool isSpent() const { return trials_.size() >= mostTrials || steps_ >= mostSteps; }

  Assignment normalised(Assignment assignment) const {
    for (const InputId input : inputs_.freeIn(gridBounds_))
      if (const std::int64_t value = inputs_.valueOf(input, assignment);
          inputs_[input].kind == Input::Kind::Size && value > 0 && input > dataSpread)
        assignment[input] = llvm::alignTo(value, problem_.clusterSize);
    std::erase_if(assignment,
                  [&](const auto& entry) { return entry.second == inputs_[entry.first].initial; });
    return assignment;
  }

  const Trial& attempt(const Assignment& wanted) {
    const Assignment assignment = normalised(wanted);
    if (const auto known = tried_.find(assignment); known != tried_.end())
      return *known->second;
    Trial& trial = trials_.emplace_back(problem_.run(assignment));
    trial.assignment = assignment;
    tried_[assignment] = &trial;
    steps_ += trial.steps;
    if (problem_.clusterSize > 1)
      gridBounds_ |= trial.gridBounds;
    seen_.resize(trial.features.size());
    for (std::size_t point = 0; point < seen_.size(); ++point)
      seen_[point] |= trial.features[point];
    return trial;
  }

  const Trial& attempt(const Trial& base, const Group& group, std::int64_t value) {
    if (isSpent())
      return base;
    Assignment assignment = base.assignment;
    for (const InputId input : group)
      assignment[input] = value;
    return attempt(assignment);
  }

  /// The inputs in `taint` that stand for sizes and indices.
  Group numbersIn(Taint taint) const {
    Group group = inputs_.freeIn(taint);
    llvm::erase_if(group, [&](InputId input) {
      return inputs_[input].kind > Input::Kind::Index || input == dataSpread;
    });
    return group;
  }

  const Trial& climb(const Trial& start) {
    const Trial* best = &start;
    // For each input, the reach of the trial from which raising it last failed.
    std::map<InputId, unsigned> failedAt;
    for (const Trial* before = nullptr; best != before && !isSpent();) {
      before = best;
      for (const InputId input : numbersIn(best->wanted)) {
        const auto failed = failedAt.find(input);
        if (!(best->wanted & taintOf(input)) ||
            (failed != failedAt.end() && failed->second >= best->reached))
          continue;
        best = &raise(*best, {input});
        failedAt[input] = best->reached;
      }
      if (best == before)
        best = &raiseTogether(*best);
    }
    return *best;
  }

  /// For inputs that bound each other, as in `min(a, b)`, or that a host passes alike.
  const Trial& raiseTogether(const Trial& base) {
    Group sizes = numbersIn(base.wanted);
    llvm::erase_if(sizes, [&](InputId input) { return inputs_[input].kind != Input::Kind::Size; });
    const Trial* best = sizes.size() > 1 ? &raise(base, sizes) : &base;
    const Group all = numbersIn(base.wanted & ~dataTaint);
    if (best == &base && all.size() > std::max<std::size_t>(sizes.size(), 1))
      best = &raise(base, all);
    return *best;
  }

  const Trial& raise(const Trial& base, const Group& group) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const InputId input : group)
      least = std::min(least, inputs_.valueOf(input, base.assignment));
    std::size_t rung = llvm::upper_bound(ladder, least) - std::begin(ladder);
    // Skip the rungs on which nothing happens.
    while (rung < std::size(ladder)) {
      const std::size_t probe = std::min(rung + (rung ? stride - 1 : 0), std::size(ladder) - 1);
      if (!behaveAlike(attempt(base, group, ladder[probe]), base))
        break;
      rung = probe + 1;
    }
    const Trial* best = &base;
    for (unsigned idleRungs = 0; rung < std::size(ladder); ++rung) {
      const Trial& trial = attempt(base, group, ladder[rung]);
      if (isDeeper(trial, *best)) {
        best = &trial;
        idleRungs = 0;
      } else if (trial.steps > 2 * best->steps || ++idleRungs > stride) {
        break;
      }
      const bool satisfied =
          llvm::none_of(group, [&](InputId input) { return best->wanted & taintOf(input); });
      if (satisfied || (trial.outcome > Outcome::Hung && trial.outcome != base.outcome))
        break;
    }
    return *best;
  }

  const Trial& cheapestSteeredBy(InputId input, const Trial& fallback) const {
    const Trial* cheapest = &fallback;
    for (const Trial& trial : trials_)
      if (trial.outcome == Outcome::Finished && (trial.steering & taintOf(input)) &&
          trial.reached >= fallback.reached && trial.steps < cheapest->steps)
        cheapest = &trial;
    return *cheapest;
  }

  void tryBoundaries(const Trial& top) {
    for (const InputId input : inputs_.freeIn(top.steering)) {
      const bool steersLoop = top.steeringLoops & taintOf(input);
      const Trial& base = steersLoop ? top : cheapestSteeredBy(input, top);
      if (input == dataSpread) {
        attempt(base, {input}, 1);
        attempt(base, {input}, std::int64_t{1} << 32);
        continue;
      }
      attempt(base, {input}, 0);
      if (inputs_[input].kind > Input::Kind::Index)
        continue;
      attempt(base, {input}, 1);
      if (steersLoop || !isGoalMet())
        attempt(base, {input}, 2);
    }
  }

  bool isGoalMet() const {
    return llvm::count_if(seen_, [](std::uint8_t features) { return features & Reached; }) >=
           problem_.goal;
  }

  bool isOneSided(const Comparison& comparison) const {
    constexpr std::uint8_t both = ComparedTrue | ComparedFalse;
    return (seen_[comparison.point] & both) != both;
  }

  void followComparisons() {
    for (std::size_t number = 0; number < trials_.size(); ++number) {
      const Trial& trial = trials_[number];
      for (const Comparison& comparison : trial.comparisons) {
        if (isSpent())
          return;
        if (isOneSided(comparison) && (comparison.taint & trial.wanted) &&
            followed_.insert(comparison.point).second && !isGoalMet())
          follow(trial, comparison);
      }
    }
  }

  /// Takes the difference to be linear in each input, measures the slope, and steps to the root.
  void follow(const Trial& base, const Comparison& comparison) {
    const Group group = inputs_.freeIn(comparison.taint & ~taintOf(dataSpread));
    if (group.size() > mostInputsOfComparison)
      return;
    for (const InputId input : group) {
      const std::uint64_t value = inputs_.valueOf(input, base.assignment);
      const std::int64_t step = comparison.difference ? comparison.difference : 1;
      const Trial& probe = attempt(base, {input}, value + magnitude(step));
      const auto moved = llvm::find_if(probe.comparisons, [&](const Comparison& other) {
        return other.point == comparison.point;
      });
      const double slope = moved == probe.comparisons.end()
                               ? 1
                               : (static_cast<double>(moved->difference) -
                                  static_cast<double>(comparison.difference)) /
                                     static_cast<double>(magnitude(step));
      if (slope == 0)
        continue;
      const double distance =
          std::clamp(-static_cast<double>(comparison.difference) / slope, -1e18, 1e18);
      const std::uint64_t root = value + static_cast<std::int64_t>(distance);
      for (const std::uint64_t candidate : {root, root + 1, root - 1})
        if (isOneSided(comparison))
          attempt(base, {input}, candidate);
      if (!isOneSided(comparison))
        return;
    }
  }

  static std::uint64_t magnitude(std::int64_t value) {
    return value < 0 ? -static_cast<std::uint64_t>(value) : value;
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
    for (const Trial& trial : trials_) {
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
    return isSpent() ? nullptr : best;
  }

  const SearchProblem& problem_;
  const Inputs& inputs_;
  /// A deque, so that references to trials stay valid.
  std::deque<Trial> trials_;
  std::map<Assignment, const Trial*> tried_;
  std::vector<std::uint8_t> seen_;
  std::vector<std::uint8_t> climbed_;
  std::set<std::uint32_t> followed_;
  Taint gridBounds_ = 0;
  std::uint64_t steps_ = 0;
};

} // namespace

std::vector<ChosenTrial> searchArguments(const SearchProblem& problem) {
  return Search(problem).run();
}

} // namespace warplint::exec
