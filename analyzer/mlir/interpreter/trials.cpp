#include "analyzer/mlir/interpreter/trials.h"

#include "analyzer/mlir/model/types.h"

namespace warplint::ir {
namespace {

using Kind = Instruction::Kind;

constexpr std::uint32_t outerTrips = 3;
/// A flattened nest of loops turns a branch twice for each trip of its outer loop.
constexpr std::uint32_t wantedTurns = 5;
constexpr std::uint64_t stepsPerAgent = 40'000;

/// The slots of the kernel's largest ring of buffers. Only Triton IR shows them.
std::uint32_t ringSlots(const Semantics& semantics) {
  constexpr std::int64_t most = 16;
  std::int64_t slots = semantics.module.chunk.flavour == Flavour::Triton ? 4 : 8;
  for (mlir::Operation* op : semantics.flow.operations()) {
    const OpKind kind = semantics.flow.kindOf(op);
    if (kind != OpKind::ViewIndex && kind != OpKind::ViewSubview)
      continue;
    if (const auto ring = memDescOf(op->getOperand(0).getType()); ring && !ring->shape.empty())
      slots = std::max(slots, std::min(ring->shape.front(), most));
  }
  return slots;
}

/// An innermost loop should go round its ring more than twice.
std::vector<std::uint32_t> wantedTrips(const Program& program, std::uint32_t slots) {
  // A loop is innermost if no loop inside it holds an event.
  std::vector<std::uint32_t> trips(program.loops.size(), outerTrips);
  std::vector<bool> isOuter(program.loops.size());
  for (const Instruction& instruction : program.instructions)
    if (instruction.isEvent() && instruction.loop != noLoop) {
      trips[instruction.loop] = 2 * slots + 1;
      for (unsigned loop = program.loops[instruction.loop].parent; loop != noLoop && !isOuter[loop];
           loop = program.loops[loop].parent)
        isOuter[loop] = true;
    }
  for (std::size_t loop = 0; loop < trips.size(); ++loop)
    trips[loop] = isOuter[loop] ? outerTrips : trips[loop];
  return trips;
}

exec::Outcome outcomeOf(const Trace& trace) {
  switch (trace.ending) {
  case Ending::Finished:
  case Ending::Stopped: return exec::Outcome::Finished;
  case Ending::Hung: return exec::Outcome::Hung;
  default: return trace.gap ? exec::Outcome::OutOfBudget : exec::Outcome::CutShort;
  }
}

class Trials {
public:
  Trials(const Program& program, Semantics& semantics, exec::Inputs& inputs)
      : program_(program), semantics_(semantics), inputs_(inputs),
        wanted_(wantedTrips(program, ringSlots(semantics))), config_(semantics.machineShape()) {
    config_.checkOrder = false;
  }

  exec::Trial run(const exec::Assignment& assignment) {
    Run run(program_, semantics_, inputs_, assignment, config_);
    run.execute(limits_);
    if (std::exchange(isFirst_, false))
      limitLaterRuns(run.trace);
    for (const auto [instruction, visits] : llvm::zip(program_.instructions, run.trace.visits))
      if (instruction.branches())
        branching_ |= visits.taint;
    return summarise(run.trace);
  }

  /// An input that only picks a slot changes no path, so the search leaves it alone. Two indices
  /// may still meet for just some of its values.
  void addSlotChoices(std::vector<exec::ChosenTrial>& chosen) const {
    constexpr std::size_t mostInputs = 2;
    constexpr std::int64_t values = 12;
    const exec::Trial deepest = chosen.front().trial;
    const std::vector<exec::InputId> picking =
        inputs_.freeIn(deepest.steering & ~branching_ & ~exec::dataTaint);
    if (deepest.outcome != exec::Outcome::Finished || deepest.steps > stepsPerAgent / values)
      return;
    for (const exec::InputId input : llvm::ArrayRef(picking).take_front(mostInputs))
      for (std::int64_t value = 0; value < values; ++value)
        if (value != inputs_.valueOf(input, deepest.assignment)) {
          chosen.push_back({.trial = {deepest.assignment}});
          chosen.back().trial.assignment[input] = value;
        }
  }

private:
  /// The first run has the least arguments, so what it needs, all need.
  void limitLaterRuns(const Trace& first) {
    const bool isKnown = first.ending != Ending::TooLong;
    limits_.steps = stepsPerAgent * semantics_.agents().count() + (isKnown ? 2 * first.steps : 0);
    for (const auto [wanted, seen] : llvm::zip(wanted_, first.trips))
      limits_.trips.push_back(std::max(4 * wanted + 2, isKnown ? seen : 0));
  }

  /// Whether a branch has a way that this run did not take, and that holds an event.
  bool hidesEvent(const Trace& trace, Pc pc) const {
    const Visits& visits = trace.visits[pc];
    if (visits.jumps > 0 && visits.jumps < visits.count)
      return false;
    Pc next = visits.jumps == 0 ? program_.instructions[pc].target : pc + 1;
    for (; trace.visits[next].count == 0 && program_.instructions[next].kind != Kind::Exit; ++next)
      if (program_.instructions[next].isEvent() || program_.instructions[next].kind == Kind::Branch)
        return true;
    return program_.instructions[next - 1].kind == Kind::Jump && trace.visits[next - 1].count == 0;
  }

  void addPoint(const Trace& trace, Pc pc, exec::Trial& trial) const {
    const Instruction& instruction = program_.instructions[pc];
    const Visits& visits = trace.visits[pc];
    std::uint8_t& features = trial.features[pc];
    const bool jumped = visits.jumps > 0;
    const bool stayed = visits.count > visits.jumps;
    if (instruction.isEvent()) {
      // What a run reaches with impossible arguments is not checked.
      features = trace.ending == Ending::Rejected ? 0 : exec::Reached;
      trial.reached += features;
    } else if (instruction.kind == Kind::Execute && visits.taint) {
      features = (jumped ? exec::ComparedTrue : 0) | (stayed ? exec::ComparedFalse : 0);
      trial.comparisons.push_back({pc, visits.difference, visits.taint});
    } else if (instruction.branches()) {
      features = (jumped ? exec::WentTrue : 0) | (stayed ? exec::WentFalse : 0) |
                 (visits.turns > 0 ? exec::TurnedTrue : 0) |
                 (visits.turns > 2 ? exec::TurnedFalse : 0);
      const bool shouldTurn = instruction.kind == Kind::Branch && instruction.loop != noLoop;
      trial.depth += shouldTurn ? std::min(visits.turns, wantedTurns) : 0;
      if (hidesEvent(trace, pc) || (shouldTurn && visits.turns > 0 && visits.turns < wantedTurns))
        trial.wanted |= visits.taint;
      if (instruction.kind == Kind::LoopTest && visits.taint)
        trial.comparisons.push_back({pc, visits.difference, visits.taint});
    }
  }

  exec::Trial summarise(const Trace& trace) const {
    exec::Trial trial{
        .outcome = outcomeOf(trace), .steps = trace.steps, .steering = trace.steering.taint};
    trial.features.resize(program_.instructions.size());
    std::vector<exec::Taint> exits(program_.loops.size());
    for (const auto [pc, instruction] : llvm::enumerate(program_.instructions)) {
      if (trace.visits[pc].count == 0)
        continue;
      addPoint(trace, pc, trial);
      if (instruction.branches() && instruction.loop != noLoop)
        exits[instruction.loop] |= trace.visits[pc].taint;
    }
    for (const auto [loop, trips, goal, taint] :
         llvm::zip(program_.loops, trace.trips, wanted_, exits)) {
      const Visits& head = trace.visits[loop.head];
      const exec::Taint bounds =
          program_.instructions[loop.head].kind == Kind::LoopTest ? head.taint : taint;
      trial.depth += std::min(trips, goal);
      trial.steeringLoops |= bounds;
      trial.wanted |= trips < goal ? bounds : 0;
      // A loop that runs never, once or twice is a case of its own.
      if (head.count > 0 && trips <= 2)
        trial.features[loop.end] |= trips == 0   ? exec::WentTrue
                                    : trips == 1 ? exec::WentFalse
                                                 : exec::TurnedTrue;
    }
    if (trial.outcome != exec::Outcome::Finished)
      trial.wanted |= trial.steering;
    for (const exec::Comparison& comparison : trial.comparisons)
      if (comparison.taint & trial.wanted)
        trial.obstacles.push_back(comparison.point);
    return trial;
  }

  const Program& program_;
  Semantics& semantics_;
  exec::Inputs& inputs_;
  const std::vector<std::uint32_t> wanted_;
  sync::Config config_;
  RunLimits limits_{mostSteps};
  bool isFirst_ = true;
  /// The inputs that have steered a branch or loop.
  exec::Taint branching_ = 0;
};

} // namespace

std::vector<exec::ChosenTrial> chooseTrials(const Program& program, Semantics& semantics,
                                            exec::Inputs& inputs) {
  Trials trials(program, semantics, inputs);
  std::vector<exec::ChosenTrial> chosen = exec::searchArguments(
      {.inputs = inputs,
       .run = [&](const exec::Assignment& assignment) { return trials.run(assignment); },
       .goal = static_cast<unsigned>(
           llvm::count_if(program.instructions, std::mem_fn(&Instruction::isEvent)))});
  trials.addSlotChoices(chosen);
  return chosen;
}

} // namespace warplint::ir
