#include "analyzer/ptx/check/trial.h"

namespace warplint::ptx {
namespace {

using Kind = Command::Kind;

/// Two phases that have ended, and the start of a third, show every way in which one can follow
/// another.
constexpr std::uint32_t wantedPhases = 3;

/// Whether the code from `pc` on reaches something new before it joins code that ran.
bool leadsToNewCode(const Code& code, const RunResult& result, Pc pc) {
  constexpr unsigned longestSearch = 16;
  for (unsigned jumps = 0; jumps < longestSearch; ++pc) {
    const Command& command = code.commands[pc];
    const Point& point = result.points[pc];
    if (command.kind == Kind::Leave || point.executions)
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

bool hasUnexploredSide(const Code& code, const RunResult& result, Pc pc) {
  const Command& command = code.commands[pc];
  const std::uint8_t features = result.points[pc].features;
  if (command.kind == Kind::Switch)
    return true;
  if (command.kind != Kind::Jump)
    return !(features & exec::Reached);
  return (!(features & exec::WentTrue) && leadsToNewCode(code, result, command.target)) ||
         (!(features & exec::WentFalse) && leadsToNewCode(code, result, pc + 1));
}

void addPoints(const Code& code, const RunResult& result, exec::Trial& trial) {
  trial.features.resize(result.points.size());
  for (Pc pc = 0; pc < result.points.size(); ++pc) {
    const Command& command = code.commands[pc];
    const Point& point = result.points[pc];
    trial.features[pc] = command.isGoal ? point.features : point.features & ~exec::Reached;
    trial.reached += trial.features[pc] & exec::Reached;
    // A generic pointer may be shared for some arguments only.
    const bool missed = command.isGoal && point.executions && !(point.features & exec::Reached);
    const exec::Taint taint = point.taint | (missed ? point.addressTaint : 0);
    if (!taint)
      continue;
    if (command.kind == Kind::Compute) {
      trial.comparisons.push_back({pc, point.difference, taint});
      continue;
    }
    trial.steering |= taint;
    if (hasUnexploredSide(code, result, pc))
      trial.wanted |= taint;
  }
}

void addDepth(const Code& code, const RunResult& result, exec::Trial& trial) {
  bool hasShallowBarrier = false;
  for (const auto& [address, phases] : result.phases) {
    trial.depth += std::min(phases, wantedPhases);
    hasShallowBarrier |= phases < wantedPhases;
  }
  for (LoopId loop = 0; loop < code.loops.size(); ++loop) {
    const LoopCode& info = code.loops[loop];
    const exec::Taint taint = steeringOf(info, result);
    trial.depth += std::min(result.trips[loop], info.wantedTrips);
    trial.steeringLoops |= taint;
    if (result.trips[loop] < info.wantedTrips || hasShallowBarrier)
      trial.wanted |= taint;
  }
}

} // namespace

exec::Taint steeringOf(const LoopCode& loop, const RunResult& result) {
  exec::Taint taint = 0;
  for (const Pc exit : loop.exits)
    taint |= result.points[exit].taint;
  return taint;
}

exec::Trial summarise(const Code& code, const RunResult& result) {
  exec::Trial trial{
      .outcome = result.outcome, .steps = result.steps, .gridBounds = result.gridBounds};
  addPoints(code, result, trial);
  addDepth(code, result, trial);
  trial.steering |= result.signalTaint;
  // What keeps a run from finishing is not known, so anything that steers it is worth a try.
  if (result.outcome != exec::Outcome::Finished)
    trial.wanted |= trial.steering;
  return trial;
}

} // namespace warplint::ptx
