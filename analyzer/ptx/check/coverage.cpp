#include "analyzer/ptx/check/coverage.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {

using Kind = Command::Kind;

void Coverage::add(const RunResult& result) {
  finished_ |= result.outcome == exec::Outcome::Finished;
  for (Pc pc = 0; pc < points_.size(); ++pc) {
    const Point& seen = result.points[pc];
    points_[pc].features |= seen.features;
    points_[pc].executions |= seen.executions;
    points_[pc].warps |= seen.warps;
    points_[pc].taint |= seen.taint;
    points_[pc].addressTaint |= seen.addressTaint;
  }
  for (LoopId loop = 0; loop < deepLoops_.size(); ++loop)
    if (result.trips[loop] >= code_.loops[loop].wantedTrips)
      deepLoops_[loop] = true;
}

/// The commands that the untaken side of a steered branch leads to. Until all loops are deep, a
/// path may pass through code that ran, where a counter could take a branch that it has not yet.
std::vector<bool> Coverage::findLiveCode() const {
  const auto isSteered = [&](Pc exit) { return points_[exit].taint != 0; };
  bool isDeep = true;
  for (LoopId loop = 0; loop < deepLoops_.size(); ++loop)
    isDeep &= deepLoops_[loop] || llvm::none_of(code_.loops[loop].exits, isSteered);

  std::vector<bool> live(points_.size());
  std::vector<Pc> work;
  const auto visit = [&](Pc pc) {
    if (!live[pc] && !(isDeep && points_[pc].executions)) {
      live[pc] = true;
      work.push_back(pc);
    }
  };
  const auto visitSuccessors = [&](Pc pc, std::uint8_t taken) {
    const Command& command = code_.commands[pc];
    if (command.kind == Kind::Switch) {
      for (Pc entry = pc + 1; entry <= pc + command.argumentCount; ++entry)
        if (!points_[entry].executions || !taken)
          visit(entry);
      return;
    }
    if (command.kind == Kind::Jump && !(taken & exec::WentTrue))
      visit(command.target);
    const bool alwaysJumps = command.kind == Kind::Jump && command.guard == zeroSlot;
    if (command.kind != Kind::Leave && !alwaysJumps && !(taken & exec::WentFalse))
      visit(pc + 1);
  };
  for (Pc pc = 0; pc < points_.size(); ++pc) {
    const Kind kind = code_.commands[pc].kind;
    if (points_[pc].taint && (kind == Kind::Jump || kind == Kind::Switch))
      visitSuccessors(pc, points_[pc].features | exec::Reached);
  }
  while (!work.empty()) {
    const Pc pc = work.back();
    work.pop_back();
    visitSuccessors(pc, 0);
  }
  return live;
}

// An access that ran and missed every array has been judged too if it is generic, or if it takes a
// bound larger than the array to get there.
bool Coverage::isMissed(Pc pc) const {
  const Command& command = code_.commands[pc];
  const Point& point = points_[pc];
  if (!command.isGoal || (point.features & exec::Reached))
    return false;
  return !point.executions ||
         (command.opcode->space != Space::Generic &&
          ((point.addressTaint & exec::dataTaint) || !isBoundedByArgument(kernel_, command.site)));
}

std::vector<InstructionId> Coverage::unreached() const {
  const std::vector<bool> live = findLiveCode();
  std::vector<InstructionId> sites;
  for (Pc pc = 0; pc < points_.size(); ++pc) {
    if (!isMissed(pc))
      continue;
    const Point& point = points_[pc];
    const bool wasPassed = point.features & exec::WentFalse;
    if (!finished_ || point.executions || (wasPassed ? point.taint != 0 : live[pc]))
      sites.push_back(code_.commands[pc].site);
  }
  return sites;
}

unsigned Coverage::reachedCount() const {
  return llvm::count_if(points_, [](const Point& point) { return point.features & exec::Reached; });
}

std::map<InstructionId, std::uint32_t> Coverage::warpsOfSites() const {
  std::map<InstructionId, std::uint32_t> warps;
  for (Pc pc = 0; pc < points_.size(); ++pc)
    if (points_[pc].warps)
      warps.try_emplace(warps.end(), code_.commands[pc].site)->second |= points_[pc].warps;
  return warps;
}

} // namespace warplint::ptx
