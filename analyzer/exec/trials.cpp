#include "analyzer/exec/trials.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::exec {
namespace {

constexpr std::size_t mostTrials = 400;
/// One part in this many of the budget may go by with no gain.
constexpr unsigned idleShare = 4;

} // namespace

const Trial& Trials::start() {
  // The first trial shows which inputs a cluster must divide.
  attempt({});
  return attempt({});
}

const Trial& Trials::vary(const Trial& base, const InputGroup& group, std::int64_t value) {
  const auto isIndex = [&](InputId input) {
    return input != dataBase && problem_.inputs[input].kind == Input::Kind::Index;
  };
  if (isSpent() || (value < 0 && llvm::any_of(group, isIndex)))
    return base; // NOLINT(bugprone-return-const-ref-from-parameter): no trial is a temporary.
  Assignment assignment = base.assignment;
  for (const InputId input : group)
    assignment[input] = value;
  return attempt(assignment);
}

bool Trials::isSpent() const {
  const bool isStuck = !isGoalMet() && steps_ - stepsAtLastGain_ > problem_.mostSteps / idleShare;
  return isStuck || trials_.size() >= mostTrials || steps_ + heldBack_ >= problem_.mostSteps;
}

void Trials::holdBackHalf() {
  heldBack_ = (problem_.mostSteps - std::min(steps_, problem_.mostSteps)) / 2;
}

bool Trials::isOneSided(std::uint32_t point) const {
  constexpr std::uint8_t both = ComparedTrue | ComparedFalse;
  return (seen_[point] & both) != both;
}

Assignment Trials::normalised(Assignment assignment) const {
  const Inputs& inputs = problem_.inputs;
  for (const InputId input : inputs.freeIn(gridBounds_ & ~dataTaint))
    if (const std::int64_t value = inputs.valueOf(input, assignment);
        inputs[input].kind == Input::Kind::Size && value > 0)
      assignment[input] = llvm::alignTo(value, problem_.clusterSize);
  std::erase_if(assignment,
                [&](const auto& entry) { return entry.second == inputs[entry.first].initial; });
  return assignment;
}

const Trial& Trials::attempt(const Assignment& wanted) {
  const Assignment assignment = normalised(wanted);
  if (const auto known = tried_.find(assignment); known != tried_.end())
    return *known->second;
  Trial& trial = trials_.emplace_back(problem_.run(assignment));
  trial.assignment = assignment;
  tried_[assignment] = &trial;
  steps_ += trial.steps;
  if (problem_.clusterSize > 1)
    gridBounds_ |= trial.gridBounds;
  const unsigned reachedBefore = reached_;
  seen_.resize(trial.features.size());
  for (std::size_t point = 0; point < seen_.size(); ++point) {
    reached_ += trial.features[point] & ~seen_[point] & Reached;
    seen_[point] |= trial.features[point];
  }
  if (reached_ > reachedBefore || trial.depth > depth_)
    renewPatience();
  depth_ = std::max(depth_, trial.depth);
  return trial;
}

} // namespace warplint::exec
