#include "analyzer/explore/runs.h"

#include "analyzer/explore/debug_trace.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

/// Of each mode. That is a fraction of a second, and as the compiler's time does, it grows with
/// the kernel.
constexpr std::uint64_t leastSteps = 1'500'000;
constexpr std::uint64_t stepsPerPoint = 1'000;
/// A check computes every address, which makes about this many steps of each of a trial's.
constexpr std::uint64_t checkCost = 4;
/// A run has a fixed cost too, and each is kept.
constexpr std::size_t mostRuns = 300;

/// Setting up a run costs about as much as this many steps.
constexpr std::uint64_t stepsToStart = 1'500;

} // namespace

std::uint64_t stepLimitAfter(const Sample& base) {
  constexpr std::uint64_t least = 100'000;
  return least + 8 * base.run.steps;
}

std::string toText(const Dim3& shape) {
  return std::to_string(shape.x) + "x" + std::to_string(shape.y) + "x" + std::to_string(shape.z);
}

Runs::Runs(Target& owner, const Launch& known, const Shapes& at)
    : target(owner), program(owner.program()), launch(known), shapes(at),
      roles(program, owner.terms, owner.inputs), facts(owner, known, at, roles) {}

const Sample& Runs::make(Request request) {
  request.shapes = shapes;
  std::erase_if(request.assignment, [&](const auto& entry) {
    return entry.second == target.inputs[entry.first].initial;
  });
  const Sample*& sample = known_[{request.mode, request.assignment, request.tripLimit,
                                  request.forced, request.peeksFail}];
  if (sample)
    return *sample;
  // One run may cost what all the others of its mode may.
  if (!request.stepLimit && !trials_.empty())
    request.stepLimit =
        budget() * shapes.cluster.count() * (request.mode == Mode::Check ? checkCost : 1);
  Run run = target.run(request);
  // Clocks grow with the cluster, and so does the cost of a step; but so does the kernel's work.
  steps_[static_cast<unsigned>(request.mode)] += stepsToStart + run.steps / shapes.cluster.count();
  roles.learn(run.trace, facts.valuesOf(request.assignment));
  sample = &samples_.emplace_back(program, std::move(request), std::move(run));
  if (sample->request.forced.empty())
    (sample->request.mode == Mode::Trial ? trials_ : checks_).push_back(sample);
  if (isTracing())
    traceRun(*this, *sample);
  return *sample;
}

const Sample& Runs::trial(const Assignment& assignment, std::optional<std::uint32_t> limit) {
  return make({.assignment = assignment,
               .mode = Mode::Trial,
               .tripLimit = limit.value_or(tripLimit),
               // A long trial is a gamble, and must leave most of the budget to the rest.
               .stepLimit = limit > tripLimit ? budget() * shapes.cluster.count() / 3 : 0});
}

void Runs::followTies(Assignment& assignment, const Sample& base) const {
  for (auto [from, to] : ties_) {
    if (target.inputs.valueOf(from, assignment) == valueOf(from, base))
      std::swap(from, to);
    const std::int64_t value = target.inputs.valueOf(from, assignment);
    assignment[to] = value;
    if (value == target.inputs[to].initial)
      assignment.erase(to);
  }
}

std::optional<std::pair<InputId, InputId>> Runs::brokenTie(const Sample& sample) const {
  for (const auto& [a, b] : ties_)
    if (valueOf(a, sample) != valueOf(b, sample))
      return {{a, b}};
  return std::nullopt;
}

const Sample* Runs::vary(const Sample& base, Mode mode, const Assignment& changes) {
  Request request = base.request;
  request.stepLimit = stepLimitAfter(base);
  request.mode = mode;
  for (const auto& [input, value] : changes) {
    const auto allowed = facts.nearest(input, value);
    if (!allowed)
      return nullptr;
    request.assignment[input] = *allowed;
    if (*allowed == target.inputs[input].initial)
      request.assignment.erase(input);
  }
  followTies(request.assignment, base);
  const bool isKnown = known_.contains(
      {request.mode, request.assignment, request.tripLimit, request.forced, request.peeksFail});
  if (!facts.admit(facts.valuesOf(request.assignment)) || (!isKnown && isSpent(request.mode)))
    return nullptr;
  return &make(std::move(request));
}

const Sample* Runs::recheck(const Sample& base, const Assignment& changes) {
  return vary(base, Mode::Check, changes);
}

const Sample* Runs::retry(const Sample& base, const Assignment& changes) {
  return vary(base, Mode::Trial, changes);
}

void Runs::trace(std::string_view what, const Goal& goal,
                 std::span<const Literal> conditions) const {
  if (isTracing())
    traceGoal(target, what, goal, conditions);
}

std::uint64_t Runs::budget() const {
  return leastSteps + stepsPerPoint * program.points().size();
}

bool Runs::isSpent(Mode mode) const {
  return (mode == Mode::Trial ? trials_ : checks_).size() >= mostRuns ||
         steps_[static_cast<unsigned>(mode)] >= budget();
}

std::vector<InputId> Runs::numbersIn(Taint taint) const {
  std::vector<InputId> inputs = target.inputs.freeIn(taint & ~exec::dataTaint);
  llvm::erase_if(
      inputs, [&](InputId input) { return target.inputs[input].kind > exec::Input::Kind::Block; });
  return inputs;
}

Taint Runs::relevantTo(const Sample& sample) const {
  Taint taint = sample.steering | sample.run.signalTaint;
  for (const PointId event : program.events())
    taint |= sample.run.visits[event].taint;
  return taint;
}

bool Runs::hasInterlockedInputs(const Sample& sample) const {
  const auto isSize = [&](InputId input) {
    return target.inputs[input].kind == exec::Input::Kind::Size;
  };
  return std::cmp_greater(llvm::count_if(numbersIn(sample.steering), isSize), independentSizes);
}

std::vector<InputId> Runs::stridesBesideNull(const Sample& sample) const {
  const auto isNull = [&](const auto& entry) {
    return target.inputs[entry.first].kind == exec::Input::Kind::Pointer && entry.second == 0;
  };
  if (llvm::none_of(sample.request.assignment, isNull))
    return {};
  std::vector<InputId> strides = numbersIn(sample.steering);
  llvm::erase_if(strides, [&](InputId input) {
    return target.inputs[input].bits != 64 || roles.isSize(input) || valueOf(input, sample) == 0;
  });
  return strides;
}

Oddity Runs::oddityOf(const Sample& sample) const {
  Oddity worst = Oddity::None;
  for (const InputId input : numbersIn(relevantTo(sample)))
    worst = std::max(worst, roles.oddityOf(input, valueOf(input, sample)));
  return worst;
}

std::vector<Argument> Runs::argumentsOf(const Sample& sample) const {
  return target.inputs.describe(relevantTo(sample), sample.request.assignment);
}

std::string Runs::describe(const Sample& sample) const {
  std::string text;
  for (const Argument& argument : target.inputs.describe(0, sample.request.assignment))
    text += (text.empty() ? "" : ", ") + argument.name + " = " + std::to_string(argument.value);
  return text;
}

} // namespace warplint::explore
