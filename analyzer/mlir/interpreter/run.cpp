#include "analyzer/mlir/interpreter/run.h"

#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {
namespace {

using Kind = Instruction::Kind;

/// Operations of one run, which keeps its time near a second.
constexpr std::uint64_t mostSteps = 2'000'000;

constexpr sync::LaneMask ownLane = sync::laneBit(0);

/// The loops round an instruction, outermost first.
llvm::SmallVector<unsigned, 4> loopsAt(const Program& program, Pc pc) {
  llvm::SmallVector<unsigned, 4> loops;
  for (unsigned loop = program.instructions[pc].loop; loop != noLoop;
       loop = program.loops[loop].parent)
    loops.push_back(loop);
  std::ranges::reverse(loops);
  return loops;
}

/// Its bit in `Visits::warps`.
std::uint32_t bitOf(const Agent& agent, const Agents& layout) {
  return 1U << agent.index % layout.perCta % sync::warpSize;
}

} // namespace

Run::Run(const Program& program, Semantics& semantics, explore::Target& target,
         const explore::Request& request, sync::Config config)
    : program(program), semantics(semantics), inputs(target.inputs), terms(target.terms),
      request(request), layout(semantics.agents()), machine(std::move(config)),
      result(target.program()), agents_(layout.count()) {
  for (sync::WarpId warp = 0; warp < machine.config.warps(); ++warp)
    machine.threads.retire(warp, ~ownLane);
  for (auto [index, agent] : llvm::enumerate(agents_)) {
    agent.index = index;
    agent.isRunning = index % layout.perCta == 0;
    agent.trips.resize(program.loops.size());
    agent.registers.resize(program.slotCount);
  }
}

void Run::execute() {
  semantics.startRun(*this);
  for (bool goesOn = true; goesOn;) {
    Agent* agent = nextAgent();
    goesOn = agent ? runAgent(*agent) : machine.advance();
    if (!goesOn && !agent)
      end();
  }
}

void Run::end() {
  std::vector<sync::Blocked> blocked;
  for (const Agent& agent : agents_)
    if (agent.blocked)
      blocked.push_back(*agent.blocked);
  if (blocked.empty())
    return machine.finish();
  result.outcome = explore::Outcome::Hung;
  result.lastSite = blocked.front().actor.site;
  machine.reportDeadlock(blocked);
}

sync::Actor Run::actorOf(const Agent& agent) const {
  sync::Actor actor{agent.index * layout.warpsPerAgent, ownLane,
                    program.instructions[agent.pc].site};
  const auto loops = loopsAt(program, agent.pc);
  for (const unsigned loop : llvm::ArrayRef(loops).take_back(sync::Trips::maxDepth))
    actor.trips.counts[actor.trips.depth++] = agent.trips[loop];
  return actor;
}

void Run::meet(const sync::Actor& first, unsigned count) {
  if (count == 1 || !machine.config.checkOrder)
    return;
  const auto actorAt = [&](unsigned offset) {
    return sync::Actor{first.warp + offset, first.lanes, first.site, first.trips};
  };
  sync::BarrierTicket ticket;
  for (unsigned offset = 0; offset < count; ++offset)
    ticket = machine.barriers.arrive(actorAt(offset), {.threads = count * sync::warpSize});
  for (unsigned offset = 0; offset < count; ++offset)
    machine.barriers.pass(actorAt(offset), ticket);
}

explore::TermId Run::termOf(const Scalar& value) const {
  if (value.term)
    return value.term;
  const explore::TermId seen = terms.constant(value.bits);
  return value.origins.fromInput || value.origins.fromData
             ? terms.unknown(seen, value.origins.taint)
             : seen;
}

void Run::noteGap(sync::SiteId site, exec::GapCode code, std::string message) {
  if (!result.gap)
    result.gap = {code, std::move(message),
                  semantics.module.siteOf(semantics.flow.operations()[site]).range};
}

llvm::ArrayRef<Agent> Run::workersOf(const Agent& agent) const {
  return llvm::ArrayRef(agents_).slice(agent.index + 1, layout.perCta - 1);
}

bool Run::canRun(const Agent& agent) const {
  if (!agent.isRunning)
    return false;
  if (agent.awaitsWorkers)
    return llvm::all_of(workersOf(agent), [](const Agent& other) { return !other.isRunning; });
  if (!agent.blocked)
    return true;
  return agent.blocked->ticket ? agent.blocked->ticket->released
                               : machine.mbarriers.changes() != agent.blockedAt;
}

// Running the agent that is earliest in the program first gives races their natural names.
bool Run::comesBefore(const Agent& a, const Agent& b) const {
  const bool isAbove = a.pc < b.pc;
  if (program.instructions[a.pc].loop == program.instructions[b.pc].loop && a.trips == b.trips)
    return isAbove;
  // A partition's straight code comes before the others' loops, so that all start their loops
  // together.
  const bool isInLoop = program.instructions[a.pc].loop != noLoop;
  const bool workersLead = layout.perCta > 1;
  if (workersLead && isInLoop != (program.instructions[b.pc].loop != noLoop))
    return !isInLoop;
  const auto hasBeenIn = [&](const Agent& agent, unsigned loop) {
    return (result.visits[program.loops[loop].head].warps & bitOf(agent, layout)) != 0;
  };
  for (const auto [own, other] : llvm::zip(loopsAt(program, a.pc), loopsAt(program, b.pc))) {
    // Two roles share no program order. They keep pace, or one would run out of the other's phase
    // and hang before the race that caused it could show.
    if (own != other && !hasBeenIn(a, other) && !hasBeenIn(b, own)) {
      return a.trips[own] != b.trips[other] ? a.trips[own] < b.trips[other]
                                            : isAbove != workersLead;
    }
    if (own != other)
      break;
    if (a.trips[own] != b.trips[own])
      return a.trips[own] < b.trips[own];
  }
  return isAbove;
}

Agent* Run::nextAgent() {
  Agent* best = nullptr;
  machine.meter.spend(agents_.size());
  for (Agent& agent : agents_)
    if (canRun(agent) && (!best || comesBefore(agent, *best)))
      best = &agent;
  return best;
}

/// Runs up to the agent's second event from now. False if the whole run is over.
bool Run::runAgent(Agent& agent) {
  bool isFirst = true;
  while (canRun(agent)) {
    const Instruction& instruction = program.instructions[agent.pc];
    if (!std::exchange(isFirst, false) && agents_.size() > 1 && instruction.isEvent())
      break;
    const bool isSpent = ++result.steps > mostSteps || machine.meter.isSpent();
    if (isSpent || (request.stepLimit && result.steps > request.stepLimit)) {
      result.outcome = isSpent ? explore::Outcome::OutOfBudget : explore::Outcome::CutShort;
      result.lastSite = instruction.site;
      return false;
    }
    const Flow flow = step(agent);
    if (flow == Flow::EndRun)
      return false;
    if (flow == Flow::Exit)
      retire(agent);
  }
  return true;
}

Flow Run::step(Agent& agent) {
  const Instruction& instruction = program.instructions[agent.pc];
  explore::Visits& visits = result.visits[agent.pc];
  visits.count += agent.blocked || agent.awaitsWorkers ? 0 : 1;
  visits.warps |= bitOf(agent, layout);
  visits.lanes = ownLane;
  visits.isReached = true;
  if (instruction.isEvent())
    for (const Slot operand : instruction.operands)
      visits.taint |= operand == noSlot ? 0 : agent.registers[operand].origins.taint;
  Flow flow = Flow::Next;
  switch (instruction.kind) {
  case Kind::Execute: {
    Context context(*this, agent);
    flow = instruction.behaviour->run(context);
    break;
  }
  case Kind::LoopStep: flow = stepLoop(agent, instruction); break;
  case Kind::Move: move(agent, instruction); break;
  case Kind::Jump: return jump(agent, instruction.target);
  case Kind::Branch:
  case Kind::LoopTest: return branch(agent, instruction);
  case Kind::Fork: fork(agent, instruction); break;
  case Kind::Join: flow = join(agent); break;
  case Kind::Exit: return Flow::Exit;
  }
  if (flow != Flow::Next)
    return flow;
  agent.blocked.reset();
  return jump(agent, agent.pc + 1);
}

Flow Run::stepLoop(Agent& agent, const Instruction& instruction) {
  Context context(*this, agent);
  const Scalar counter = agent.registers[instruction.operands[0]];
  const Scalar stride = agent.registers[instruction.operands[1]];
  constexpr explore::NumberType type;
  explore::TermId term = explore::noTerm;
  if (stride.origins.fromInput) {
    const explore::TermId advances =
        terms.make(explore::Operator::Less, type, terms.constant(0), termOf(stride));
    if (context.require(stride.bits > 0, advances, stride.origins) == Flow::EndRun)
      return Flow::EndRun;
  }
  if (counter.term || stride.term)
    term = terms.make(explore::Operator::Add, type, termOf(counter), termOf(stride));
  const std::uint64_t sum = static_cast<std::uint64_t>(counter.bits) + stride.bits;
  return context.set(0,
                     {static_cast<std::int64_t>(sum), counter.origins | stride.origins, 0, term});
}

void Run::move(Agent& agent, const Instruction& instruction) {
  const std::size_t count = instruction.results.size();
  Origins chosen;
  for (const Slot decider : llvm::drop_begin(instruction.operands, count))
    chosen |= agent.registers[decider].origins.chosen();
  copies_.clear();
  for (const Slot source : llvm::ArrayRef(instruction.operands).take_front(count))
    copies_.push_back(agent.registers[source]);
  for (const auto [copy, slot] : llvm::zip(copies_, instruction.results)) {
    agent.registers[slot] = copy;
    agent.registers[slot].origins |= chosen;
  }
}

Flow Run::branch(Agent& agent, const Instruction& instruction) {
  Scalar& left = agent.registers[instruction.operands.front()];
  const Scalar& right = agent.registers[instruction.operands.back()];
  const bool testsTruth = instruction.kind == Kind::Branch;
  bool stays = testsTruth ? left.bits != 0 : left.bits < right.bits;
  const Origins origins = left.origins | right.origins;
  // A loop that is forced to run must repeat too, or a fault between its trips would pass.
  constexpr std::ptrdiff_t forcedTrips = 3;
  if (const auto forced = request.forced.find(agent.pc);
      forced != request.forced.end() && origins.taint &&
      llvm::count(agent.forced, agent.pc) < (!testsTruth && forced->second ? forcedTrips : 1)) {
    agent.forced.push_back(agent.pc);
    stays = forced->second;
    // Whatever else the condition decides goes the same way.
    if (testsTruth)
      left.bits = stays ? 1 : 0;
  }
  isSteeredByData |= origins.fromData;
  explore::Visits& visits = result.visits[agent.pc];
  visits.taint |= origins.taint;
  visits.went[stays] = true;
  if (origins.taint && request.mode == explore::Mode::Trial) {
    explore::TermId condition =
        testsTruth ? termOf(left)
                   : terms.make(explore::Operator::Less, {}, termOf(left), termOf(right));
    // It is steered through control alone, so other inputs may give another constant.
    if (terms.constantOf(condition))
      condition = terms.unknown(condition, origins.taint);
    if (condition)
      result.trace.decide(agent.index, agent.pc, condition, ownLane, stays ? ownLane : 0);
  }
  return jump(agent, stays ? agent.pc + 1 : instruction.target);
}

Flow Run::jump(Agent& agent, Pc target) {
  const Pc from = std::exchange(agent.pc, target);
  const unsigned loop = program.instructions[target].loop;
  if (loop == noLoop || program.loops[loop].head != target)
    return Flow::Next;
  std::uint32_t& trips = agent.trips[loop];
  trips = target <= from ? trips + 1 : 0;
  result.trips[loop] = std::max(result.trips[loop], trips);
  if (trips == 0)
    result.trace.enterLoop(agent.index, loop);
  else
    result.trace.startTrip(agent.index, loop, trips);
  const bool hasFixedBounds =
      program.instructions[target].kind == Kind::LoopTest && !result.visits[target].taint;
  if (hasFixedBounds || trips <= request.tripLimit || result.steps < explore::stepsOfShortRun)
    return Flow::Next;
  result.outcome = explore::Outcome::CutShort;
  result.lastSite = program.instructions[target].site;
  return Flow::EndRun;
}

void Run::fork(Agent& agent, const Instruction& instruction) {
  const auto workers = llvm::MutableArrayRef(agents_).slice(agent.index + 1, layout.perCta - 1);
  for (const auto [start, worker] : llvm::zip(instruction.workers, workers)) {
    worker.registers = agent.registers;
    worker.trips = agent.trips;
    worker.pc = start;
    worker.isRunning = true;
  }
  meet(actorOf(agent), layout.perCta * layout.warpsPerAgent);
}

Flow Run::join(Agent& agent) {
  agent.awaitsWorkers = true;
  if (!canRun(agent))
    return Flow::Blocked;
  agent.awaitsWorkers = false;
  meet(actorOf(agent), layout.perCta * layout.warpsPerAgent);
  return Flow::Next;
}

void Run::retire(Agent& agent) {
  agent.isRunning = false;
  // A worker may be started again, so its warps leave with the agent that starts it.
  if (agent.index % layout.perCta != 0)
    return;
  sync::Actor actor = actorOf(agent);
  for (unsigned warp = 0; warp < layout.perCta * layout.warpsPerAgent; ++warp, ++actor.warp)
    machine.exit(actor);
}

} // namespace warplint::ir
