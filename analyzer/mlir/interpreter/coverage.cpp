#include "analyzer/mlir/interpreter/coverage.h"

#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {
namespace {

using Kind = Instruction::Kind;

/// Twice round a ring of four slots.
constexpr std::uint32_t forcedTrips = 9;

/// Where control can go next. A branch that no input steers goes only where it has gone.
llvm::SmallVector<Pc> successorsOf(const Instruction& instruction, Pc pc, const Visits& visits) {
  if (instruction.kind == Kind::Jump)
    return {instruction.target};
  llvm::SmallVector<Pc> next(instruction.workers.begin(), instruction.workers.end());
  const bool isFixed = instruction.branches() && visits.count > 0 && !visits.taint;
  if (instruction.branches() && (!isFixed || visits.jumps > 0))
    next.push_back(instruction.target);
  if (instruction.kind != Kind::Exit && (!isFixed || visits.count > visits.jumps))
    next.push_back(pc + 1);
  return next;
}

/// For each register that arithmetic sets, the instruction that does.
llvm::DenseMap<Slot, Pc> definitionsOf(const Program& program) {
  llvm::DenseMap<Slot, Pc> definitions;
  for (const auto [pc, instruction] : llvm::enumerate(program.instructions))
    if (instruction.behaviour && !instruction.acts() && instruction.results.size() == 1 &&
        instruction.results.front() != noSlot)
      definitions[instruction.results.front()] = pc;
  return definitions;
}

} // namespace

void Coverage::add(const Trace& trace) {
  for (auto [sum, visits] : llvm::zip(visits_, trace.visits)) {
    sum.count += visits.count;
    sum.jumps += visits.jumps;
    sum.taint |= visits.taint;
    sum.agents |= visits.agents;
  }
}

std::vector<Pc> Coverage::unreachedFrom(Pc start, bool staysUnreached) const {
  std::vector<Pc> events;
  std::vector<bool> isSeen(visits_.size());
  for (llvm::SmallVector<Pc> pending{start}; !pending.empty();) {
    const Pc pc = pending.pop_back_val();
    const bool hasRun = visits_[pc].count > 0;
    if (isSeen[pc] || (hasRun && staysUnreached))
      continue;
    isSeen[pc] = true;
    const Instruction& instruction = program_.instructions[pc];
    if (instruction.isEvent() && !hasRun)
      events.push_back(pc);
    pending.append(successorsOf(instruction, pc, visits_[pc]));
  }
  return events;
}

std::vector<sync::SiteId> Coverage::unreachedEvents() const {
  std::vector<sync::SiteId> sites;
  for (const Pc pc : unreachedFrom(0, /*staysUnreached=*/false))
    sites.push_back(program_.instructions[pc].site);
  llvm::sort(sites);
  sites.erase(llvm::unique(sites), sites.end());
  return sites;
}

std::vector<Obstacle> Coverage::obstacles() const {
  const llvm::DenseMap<Slot, Pc> definitions = definitionsOf(program_);
  std::vector<Obstacle> found;
  for (const auto [pc, instruction, visits] : llvm::enumerate(program_.instructions, visits_)) {
    const bool wanted = visits.jumps > 0;
    if (!instruction.branches() || !visits.taint ||
        unreachedFrom(wanted ? pc + 1 : instruction.target, /*staysUnreached=*/true).empty())
      continue;
    const auto definition = definitions.find(instruction.operands.front());
    if (instruction.kind == Kind::LoopTest)
      found.push_back({static_cast<Pc>(pc)});
    else if (definition != definitions.end())
      found.push_back({definition->second, wanted, visits.taint});
  }
  return found;
}

Program withoutObstacles(const Program& program, llvm::ArrayRef<Obstacle> obstacles) {
  Program forced{program.instructions, program.loops, program.slotCount};
  for (const Obstacle& obstacle : obstacles) {
    Instruction& instruction = forced.instructions[obstacle.pc];
    if (instruction.kind == Kind::LoopTest) {
      instruction.forcedTrips = forcedTrips;
      continue;
    }
    // It keeps its taint, or whatever else it decides would pass for dead code.
    const Scalar value{obstacle.wanted ? 1 : 0, {obstacle.taint}};
    instruction.behaviour = &forced.behaviours.emplace_back(
        computation({}, [value](Context& context) { return context.set(0, value); }));
  }
  return forced;
}

} // namespace warplint::ir
