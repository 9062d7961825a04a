#include "analyzer/mlir/interpreter/coverage.h"

namespace warplint::ir {
namespace {

using Kind = Instruction::Kind;

constexpr std::uint32_t outerTrips = 3;
constexpr std::uint32_t wantedTurns = 5;
constexpr std::uint64_t eventWeight = 64;

} // namespace

std::vector<std::uint32_t> wantedTrips(const Program& program) {
  // A loop is innermost if no loop inside it holds an event.
  std::vector<std::uint32_t> trips(program.loops.size(), outerTrips);
  std::vector<bool> isOuter(program.loops.size());
  for (const Instruction& instruction : program.instructions)
    if (instruction.isEvent() && instruction.loop != noLoop) {
      trips[instruction.loop] = deepTrips;
      for (unsigned loop = program.loops[instruction.loop].parent; loop != noLoop && !isOuter[loop];
           loop = program.loops[loop].parent)
        isOuter[loop] = true;
    }
  for (std::size_t loop = 0; loop < trips.size(); ++loop)
    trips[loop] = isOuter[loop] ? outerTrips : trips[loop];
  return trips;
}

Coverage coverageOf(const Program& program, llvm::ArrayRef<std::uint32_t> wanted,
                    const Trace& trace) {
  Coverage coverage;
  for (const auto [instruction, visits] : llvm::zip(program.instructions, trace.visits)) {
    if (instruction.isEvent()) {
      coverage.features.push_back(visits.count > 0);
      coverage.depth += visits.count > 0 ? eventWeight : 0;
    } else if (instruction.kind == Kind::Branch) {
      for (const bool seen :
           {visits.jumps > 0, visits.count > visits.jumps, visits.turns > 0, visits.turns > 2})
        coverage.features.push_back(seen);
      coverage.depth += std::min(visits.turns, wantedTurns);
    }
  }
  for (const auto [loop, trips, goal] : llvm::zip(program.loops, trace.trips, wanted)) {
    for (const bool seen : {trips == 0, trips == 1, trips == 2, trips >= goal})
      coverage.features.push_back(seen && trace.visits[loop.head].count > 0);
    coverage.depth += std::min(trips, goal);
  }
  return coverage;
}

void addVisits(std::vector<Visits>& total, const std::vector<Visits>& more) {
  total.resize(more.size());
  for (auto [sum, visits] : llvm::zip(total, more)) {
    sum.count += visits.count;
    sum.jumps += visits.jumps;
    sum.isOpen |= visits.isOpen;
    sum.agents |= visits.agents;
  }
}

std::vector<sync::SiteId> unreachedEvents(const Program& program,
                                          const std::vector<Visits>& visits) {
  std::vector<bool> isLive(program.instructions.size());
  llvm::SmallVector<Pc> pending{0};
  while (!pending.empty()) {
    const Pc pc = pending.pop_back_val();
    if (isLive[pc])
      continue;
    isLive[pc] = true;
    const Instruction& instruction = program.instructions[pc];
    const bool branches = instruction.kind == Kind::Branch || instruction.kind == Kind::LoopTest;
    const bool isFixed = branches && visits[pc].count > 0 && !visits[pc].isOpen;
    if (instruction.kind == Kind::Jump || (branches && (!isFixed || visits[pc].jumps > 0)))
      pending.push_back(instruction.target);
    if (instruction.kind != Kind::Jump && instruction.kind != Kind::Exit &&
        (!isFixed || visits[pc].count > visits[pc].jumps))
      pending.push_back(pc + 1);
    llvm::append_range(pending, instruction.workers);
  }
  std::vector<sync::SiteId> sites;
  for (const auto [pc, instruction] : llvm::enumerate(program.instructions))
    if (instruction.isEvent() && isLive[pc] && visits[pc].count == 0)
      sites.push_back(instruction.site);
  llvm::sort(sites);
  sites.erase(llvm::unique(sites), sites.end());
  return sites;
}

} // namespace warplint::ir
