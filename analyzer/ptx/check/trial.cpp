#include "analyzer/ptx/check/trial.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Kind = Command::Kind;

/// Each slot of a ring has then been waited for at both parities.
constexpr std::uint32_t wantedPhases = 2;
/// A first, a middle and a last one.
constexpr std::uint32_t wantedVisits = 3;

/// Whether the code from `pc` on reaches something new before it joins code that ran.
bool leadsToNewCode(const Code& code, std::span<const Point> points, Pc pc) {
  constexpr unsigned longestSearch = 16;
  for (unsigned jumps = 0; jumps < longestSearch; ++pc) {
    const Command& command = code.commands[pc];
    if (command.kind == Kind::Leave || points[pc].executions)
      return false;
    if (command.isGoal || command.kind == Kind::Switch ||
        (command.kind == Kind::Jump && command.guard != zeroSlot))
      return true;
    if (command.kind == Kind::Jump) {
      pc = command.target - 1;
      ++jumps;
    }
  }
  return false;
}

enum class Measure : std::uint8_t { Visits, Phases, Trips };

class Summariser {
public:
  Summariser(const Code& code, const RunResult& result)
      : code_(code), result_(result), hasRareCode_(code.loops.size()) {
    trial_.outcome = result.outcome;
    trial_.steps = result.steps;
    trial_.gridBounds = result.gridBounds;
    trial_.steering = result.signalTaint;
    trial_.features.resize(result.points.size());
  }

  exec::Trial run() {
    for (Pc pc = 0; pc < result_.points.size(); ++pc)
      addPoint(pc);
    addDepth();
    llvm::sort(trial_.shortfalls);
    // What keeps a run from finishing is not known, so anything that steers it is worth a try.
    if (result_.outcome != exec::Outcome::Finished)
      trial_.wanted |= trial_.steering;
    return std::move(trial_);
  }

private:
  void addPoint(Pc pc) {
    const Command& command = code_.commands[pc];
    const Point& point = result_.points[pc];
    trial_.features[pc] = command.isGoal ? point.features : point.features & ~exec::Reached;
    if (command.kind == Kind::Compute) {
      if (point.taint)
        trial_.comparisons.push_back({pc, point.difference, point.taint});
      return;
    }
    if (command.isGoal)
      addGoal(pc);
    trial_.steering |= point.taint;
    if (!point.taint)
      return;
    if (point.features & exec::Diverged)
      trial_.wanted |= point.taint & ~exec::dataTaint;
    if (command.kind == Kind::Switch)
      trial_.wanted |= point.taint;
    else if (const auto outcome = unexploredOutcome(code_, result_.points, pc))
      addWish(pc, *outcome);
  }

  // A loop that the compiler has flattened shows its outer trips only in how often its rarer parts
  // are visited.
  void addGoal(Pc pc) {
    const Command& command = code_.commands[pc];
    const Point& point = result_.points[pc];
    if (point.features & exec::Reached) {
      ++trial_.reached;
    } else if (point.executions) {
      // A generic pointer may be shared for some arguments only.
      trial_.steering |= point.addressTaint;
      trial_.wanted |= point.addressTaint;
    }
    // Two threads can race only if both take part.
    trial_.breadth += std::popcount(point.warps) + std::popcount(point.lanes);
    if (command.kind != Kind::Count || command.loop == noIndex)
      return;
    const unsigned runners = std::max(std::popcount(point.warps), 1) * result_.ctas;
    const std::uint32_t visits = (point.executions + runners - 1) / runners;
    addProgress(Measure::Visits, pc, visits, wantedVisits);
    if (visits < wantedVisits && (visits || !(point.features & exec::WentFalse)))
      hasRareCode_[command.loop] = true;
  }

  /// The guard at `pc` should for once be `outcome`.
  void addWish(Pc pc, bool outcome) {
    const Command& command = code_.commands[pc];
    const Condition& condition = code_.conditions.at(command.guard);
    if (condition.isOpen)
      trial_.wanted |= result_.points[pc].taint;
    for (const Clause& clause : condition.clauses) {
      const Pc comparison = code_.pcOfSite[clause.comparison];
      if (comparison == noIndex || !result_.points[comparison].taint)
        continue;
      if (hasSupported(result_.points[comparison], clause, outcome)) {
        ++trial_.closeness;
      } else {
        trial_.wanted |= result_.points[comparison].taint;
        trial_.obstacles.push_back(comparison);
      }
    }
  }

  void addProgress(Measure measure, std::uint32_t subject, unsigned got, unsigned wanted) {
    trial_.depth += std::min(got, wanted);
    if (got < wanted)
      trial_.shortfalls.emplace_back(static_cast<std::uint64_t>(measure) << 32 | subject, got);
  }

  void addDepth() {
    bool hasShallowBarrier = false;
    for (const auto& [address, phases] : result_.phases) {
      addProgress(Measure::Phases, address, phases, wantedPhases);
      hasShallowBarrier |= phases < wantedPhases;
    }
    for (LoopId loop = 0; loop < code_.loops.size(); ++loop) {
      const LoopCode& info = code_.loops[loop];
      const exec::Taint taint = steeringOf(info);
      addProgress(Measure::Trips, loop, result_.trips[loop], info.wantedTrips);
      trial_.steeringLoops |= taint;
      trial_.hasUnrepeatedLoop |= taint && info.wantedTrips && result_.trips[loop] == 1;
      if (result_.trips[loop] < info.wantedTrips || hasShallowBarrier || hasRareCode_[loop])
        trial_.wanted |= taint;
    }
  }

  /// The inputs that decide whether the loop goes on.
  exec::Taint steeringOf(const LoopCode& loop) const {
    exec::Taint taint = 0;
    for (const Pc exit : loop.exits)
      taint |= result_.points[exit].taint;
    return taint;
  }

  const Code& code_;
  const RunResult& result_;
  std::vector<bool> hasRareCode_;
  exec::Trial trial_;
};

} // namespace

std::optional<bool> unexploredOutcome(const Code& code, std::span<const Point> points, Pc pc) {
  const Command& command = code.commands[pc];
  const std::uint8_t features = points[pc].features;
  if (command.guard == zeroSlot)
    return std::nullopt;
  const bool isJump = command.kind == Kind::Jump;
  if (!(features & exec::WentTrue) && (!isJump || leadsToNewCode(code, points, command.target)))
    return !command.guardNegated;
  if (!(features & exec::WentFalse) && isJump && leadsToNewCode(code, points, pc + 1))
    return command.guardNegated;
  return std::nullopt;
}

bool hasSupported(const Point& comparison, const Clause& clause, bool outcome) {
  return comparison.features &
         (clause.supportsWhen == outcome ? exec::ComparedTrue : exec::ComparedFalse);
}

exec::Trial summarise(const Code& code, const RunResult& result) {
  return Summariser(code, result).run();
}

} // namespace warplint::ptx
