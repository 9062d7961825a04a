#include "analyzer/exec/trial_choice.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warplint::exec {
namespace {

/// Trials that only add a path stop being chosen at this many; those that add code never do.
constexpr std::size_t mostForPaths = 8;
constexpr std::uint64_t stepsForPaths = 30'000;
/// With more inputs than this, some must agree with each other in ways that only the host knows.
constexpr std::size_t independentInputs = 4;

constexpr std::uint8_t codeFeatures = Reached;
constexpr std::uint8_t pathFeatures =
    Reached | WentTrue | WentFalse | TurnedTrue | TurnedFalse | Diverged;

bool hasEmptySize(const Trial& trial, const Inputs& inputs) {
  return llvm::any_of(trial.assignment, [&](const auto& entry) {
    return entry.second < 0 ||
           (entry.second == 0 && inputs[entry.first].kind != Input::Kind::Index);
  });
}

bool isAtLeast(const Assignment& larger, const Assignment& smaller, const Inputs& inputs) {
  return llvm::all_of(smaller, [&](const auto& entry) {
    return inputs.valueOf(entry.first, larger) >= entry.second;
  });
}

HangVerdict judgeHang(const Trial& hung, const std::deque<Trial>& trials, const Inputs& inputs) {
  if (hung.outcome != Outcome::Hung || hasEmptySize(hung, inputs))
    return HangVerdict::Excused;
  // A run that finishes because it stops short of the hang says nothing against it.
  const bool manyInputs = inputs.freeIn(hung.steering).size() > independentInputs;
  const bool avoidable = llvm::any_of(trials, [&](const Trial& other) {
    const bool goesFurther = other.reached >= hung.reached && other.depth >= hung.depth;
    return other.outcome == Outcome::Finished && goesFurther &&
           (manyInputs || isAtLeast(other.assignment, hung.assignment, inputs));
  });
  if (!avoidable)
    return HangVerdict::Certain;
  return manyInputs ? HangVerdict::Excused : HangVerdict::DependsOnArguments;
}

/// The more inputs a trial changes beyond a depth and a count of tiles, the less likely it is that
/// a host passes them together.
std::size_t oddityOf(const Trial& trial) {
  return std::max<std::size_t>(trial.assignment.size(), 2);
}

class Chooser {
public:
  Chooser(const std::deque<Trial>& trials, const Inputs& inputs)
      : trials_(trials), inputs_(inputs), covered_(trials.front().features.size()),
        cheapestFirst_(trials.size()) {
    std::iota(cheapestFirst_.begin(), cheapestFirst_.end(), 0);
    llvm::sort(cheapestFirst_, [&](std::size_t a, std::size_t b) {
      return std::pair(trials[a].steps, a) < std::pair(trials[b].steps, b);
    });
  }

  std::vector<ChosenTrial> run() {
    choose(*llvm::max_element(cheapestFirst_, [&](std::size_t a, std::size_t b) {
      return isDeeper(trials_[b], trials_[a]);
    }));
    if (!chooseHang(HangVerdict::Certain))
      chooseHang(HangVerdict::DependsOnArguments);
    for (const std::size_t number : cheapestFirst_)
      if (trials_[number].outcome == Outcome::Finished && adds(number, codeFeatures))
        choose(number);
    for (const std::size_t number : cheapestFirst_)
      if (canAffordPath(number) && isPlausible(number) && adds(number, pathFeatures))
        choose(number);
    for (const std::size_t number : cheapestFirst_)
      if (adds(number, codeFeatures) && (isPlausible(number) || isCutShort(number)))
        choose(number);
    return std::move(chosen_);
  }

private:
  /// Together, the other trials may cost about half as much as the deepest.
  bool canAffordPath(std::size_t number) const {
    std::uint64_t steps = trials_[number].steps;
    for (const ChosenTrial& other : llvm::drop_begin(chosen_))
      steps += other.trial.steps;
    return chosen_.size() < mostForPaths &&
           steps <= chosen_.front().trial.steps / 2 + stepsForPaths;
  }

  bool isCutShort(std::size_t number) const { return trials_[number].outcome > Outcome::Hung; }

  /// A race on the way to a hang counts, unless the arguments are in doubt.
  bool isPlausible(std::size_t number) const {
    const Trial& trial = trials_[number];
    return trial.outcome == Outcome::Finished ||
           (trial.outcome == Outcome::Hung &&
            (hasEmptySize(trial, inputs_) ||
             judgeHang(trial, trials_, inputs_) != HangVerdict::Excused));
  }

  bool chooseHang(HangVerdict verdict) {
    std::optional<std::size_t> plainest;
    for (const std::size_t number : cheapestFirst_)
      if (judgeHang(trials_[number], trials_, inputs_) == verdict &&
          (!plainest || oddityOf(trials_[number]) < oddityOf(trials_[*plainest])))
        plainest = number;
    if (plainest && *plainest != chosen_.front().number)
      choose(*plainest);
    return plainest.has_value();
  }

  bool adds(std::size_t number, std::uint8_t kinds) const {
    const auto& features = trials_[number].features;
    for (std::size_t point = 0; point < features.size(); ++point)
      if (features[point] & ~covered_[point] & kinds)
        return true;
    return false;
  }

  void choose(std::size_t number) {
    const Trial& trial = trials_[number];
    for (std::size_t point = 0; point < covered_.size(); ++point)
      covered_[point] |= trial.features[point];
    chosen_.push_back({number, trial, judgeHang(trial, trials_, inputs_)});
  }

  const std::deque<Trial>& trials_;
  const Inputs& inputs_;
  std::vector<std::uint8_t> covered_;
  std::vector<std::size_t> cheapestFirst_;
  std::vector<ChosenTrial> chosen_;
};

} // namespace

bool isDeeper(const Trial& a, const Trial& b) {
  const auto score = [](const Trial& trial) {
    return std::tuple(trial.outcome == Outcome::Finished, trial.outcome == Outcome::Hung,
                      trial.reached, trial.depth, trial.closeness, trial.breadth);
  };
  return score(a) > score(b);
}

std::vector<ChosenTrial> chooseTrials(const std::deque<Trial>& trials, const Inputs& inputs) {
  return Chooser(trials, inputs).run();
}

} // namespace warplint::exec
