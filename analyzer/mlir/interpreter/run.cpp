#include "analyzer/mlir/interpreter/run.h"

#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {
namespace {

using Kind = Instruction::Kind;

/// The loops round an instruction, outermost first.
llvm::SmallVector<unsigned, 4> loopsAt(const Program& program, Pc pc) {
  llvm::SmallVector<unsigned, 4> loops;
  for (unsigned loop = program.instructions[pc].loop; loop != noLoop;
       loop = program.loops[loop].parent)
    loops.push_back(loop);
  std::ranges::reverse(loops);
  return loops;
}

/// Its bit in `Visits::agents`.
std::uint32_t bitOf(const Agent& agent, const Agents& layout) {
  return 1U << agent.index % layout.perCta % sync::warpSize;
}

void mergeStrands(Agent& agent) {
  llvm::erase_if(agent.strands, [](const Strand& strand) { return strand.lanes == 0; });
  for (std::size_t later = agent.strands.size(); later-- > 1;)
    for (Strand& earlier : llvm::MutableArrayRef(agent.strands).take_front(later)) {
      const Strand& other = agent.strands[later];
      if (earlier.pc != other.pc || earlier.blocked || other.blocked)
        continue;
      earlier.lanes |= other.lanes;
      agent.strands.erase(agent.strands.begin() + later);
      break;
    }
}

} // namespace

Run::Run(const Program& program, Semantics& semantics, exec::Inputs& inputs,
         const exec::Assignment& assignment, sync::Config config)
    : program(program), semantics(semantics), inputs(inputs), assignment(assignment),
      layout(semantics.agents()), machine(std::move(config)), agents_(layout.count()) {
  trace.visits.resize(program.instructions.size());
  trace.trips.resize(program.loops.size());
  for (sync::WarpId warp = 0; warp < machine.config.warps(); ++warp)
    machine.threads.retire(warp, ~layout.lanes);
  for (auto [index, agent] : llvm::enumerate(agents_)) {
    agent.index = index;
    agent.live = machine.threads.live(index * layout.warpsPerAgent);
    agent.trips.resize(program.loops.size());
    if (index % layout.perCta < layout.launched) {
      agent.registers.resize(program.slotCount);
      agent.strands.push_back({.lanes = agent.live});
    }
  }
}

void Run::execute(const RunLimits& limits) {
  limits_ = &limits;
  semantics.startRun(*this);
  for (bool goesOn = true; goesOn;) {
    Agent* agent = nextAgent();
    goesOn = agent ? runAgent(*agent) : machine.advance();
    if (!goesOn && !agent)
      end();
  }
  semantics.endRun(*this);
}

void Run::end() {
  std::vector<sync::Blocked> blocked;
  for (const Agent& agent : agents_)
    for (const Strand& strand : agent.strands)
      if (strand.blocked)
        blocked.push_back(*strand.blocked);
  if (blocked.empty())
    return machine.finish();
  trace.ending = Ending::Hung;
  machine.reportDeadlock(blocked);
}

sync::Actor Run::actorOf(const Agent& agent, const Strand& strand) const {
  sync::Actor actor{agent.index * layout.warpsPerAgent, strand.lanes,
                    program.instructions[strand.pc].site};
  const auto loops = loopsAt(program, strand.pc);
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

void Run::noteGap(sync::SiteId site, std::string code, std::string message) {
  if (!trace.gap)
    trace.gap = {std::move(code), std::move(message),
                 semantics.module.siteOf(semantics.flow.operations()[site]).range};
}

llvm::ArrayRef<Agent> Run::workersOf(const Agent& agent) const {
  return llvm::ArrayRef(agents_).slice(agent.index + 1, layout.perCta - 1);
}

bool Run::canRun(const Agent& agent, const Strand& strand) const {
  if (strand.awaitsWorkers)
    return llvm::all_of(workersOf(agent), [](const Agent& other) { return other.strands.empty(); });
  if (!strand.blocked)
    return true;
  return strand.blocked->ticket ? strand.blocked->ticket->released
                                : machine.mbarriers.changes() != strand.blockedAt;
}

// Running the agent that is earliest in the program first gives races their natural names.
bool Run::comesBefore(const Agent& a, const Strand& first, const Agent& b,
                      const Strand& second) const {
  const bool isAbove =
      std::pair(first.pc, first.hasYielded) < std::pair(second.pc, second.hasYielded);
  if (program.instructions[first.pc].loop == program.instructions[second.pc].loop &&
      a.trips == b.trips)
    return isAbove;
  // A partition's straight code comes before the others' loops, so that all start their loops
  // together.
  const bool isInLoop = program.instructions[first.pc].loop != noLoop;
  const bool workersLead = layout.launched < layout.perCta;
  if (workersLead && isInLoop != (program.instructions[second.pc].loop != noLoop))
    return !isInLoop;
  const auto hasBeenIn = [&](const Agent& agent, unsigned loop) {
    return (trace.visits[program.loops[loop].head].agents & bitOf(agent, layout)) != 0;
  };
  for (const auto [own, other] :
       llvm::zip(loopsAt(program, first.pc), loopsAt(program, second.pc))) {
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

Strand* Run::nextStrand(Agent& agent) const {
  Strand* best = nullptr;
  for (Strand& strand : agent.strands)
    if (canRun(agent, strand) && (!best || strand.pc < best->pc))
      best = &strand;
  return best;
}

Agent* Run::nextAgent() {
  Agent* best = nullptr;
  const Strand* bestStrand = nullptr;
  machine.meter.spend(agents_.size());
  for (Agent& agent : agents_)
    if (const Strand* strand = nextStrand(agent);
        strand && (!best || comesBefore(agent, *strand, *best, *bestStrand))) {
      best = &agent;
      bestStrand = strand;
    }
  return best;
}

/// Runs up to the agent's second event from now. False if the whole run is over.
bool Run::runAgent(Agent& agent) {
  bool isFirst = true;
  while (Strand* strand = nextStrand(agent)) {
    const Instruction& instruction = program.instructions[strand->pc];
    if (!std::exchange(isFirst, false) && agents_.size() > 1 && instruction.isEvent())
      break;
    if (++trace.steps > limits_->steps || machine.meter.isSpent()) {
      trace.ending = Ending::TooLong;
      noteGap(instruction.site, "budget", "the run was cut off here, at the limit of steps");
      return false;
    }
    const Flow flow = step(agent, *strand);
    if (flow == Flow::EndRun)
      return false;
    if (flow == Flow::Exit)
      retire(agent, *strand);
    else if (agent.strands.size() > 1)
      mergeStrands(agent);
  }
  return true;
}

Flow Run::step(Agent& agent, Strand& strand) {
  const Instruction& instruction = program.instructions[strand.pc];
  Visits& visits = trace.visits[strand.pc];
  visits.count += strand.blocked || strand.hasYielded || strand.awaitsWorkers ? 0 : 1;
  visits.agents |= bitOf(agent, layout);
  Flow flow = Flow::Next;
  switch (instruction.kind) {
  case Kind::Execute: {
    Context context(*this, agent, strand);
    flow = instruction.behaviour->run(context);
    break;
  }
  case Kind::LoopStep: flow = stepLoop(agent, strand, instruction); break;
  case Kind::Move: move(agent, strand, instruction); break;
  case Kind::Jump: return jump(agent, strand, instruction.target);
  case Kind::Branch:
  case Kind::LoopTest: return branch(agent, strand, instruction);
  case Kind::Fork: fork(agent, strand, instruction); break;
  case Kind::Join: flow = join(agent, strand); break;
  case Kind::Exit: return Flow::Exit;
  }
  if (flow != Flow::Next)
    return flow;
  strand.blocked.reset();
  strand.hasYielded = false;
  return jump(agent, strand, strand.pc + 1);
}

Flow Run::stepLoop(Agent& agent, Strand& strand, const Instruction& instruction) {
  Context context(*this, agent, strand);
  const Register& counter = agent.registers[instruction.operands[0]];
  const Register& stride = agent.registers[instruction.operands[1]];
  if (const Scalar& first = stride[sync::firstLane(strand.lanes)];
      first.bits <= 0 && first.origins.fromInput)
    return context.rejectArguments();
  return context.compute(0, [&](unsigned lane) {
    const std::uint64_t sum = static_cast<std::uint64_t>(counter[lane].bits) + stride[lane].bits;
    return Scalar{static_cast<std::int64_t>(sum), counter[lane].origins | stride[lane].origins};
  });
}

void Run::move(Agent& agent, const Strand& strand, const Instruction& instruction) {
  const std::size_t count = instruction.results.size();
  const unsigned first = sync::firstLane(strand.lanes);
  Origins chosen;
  for (const Slot decider : llvm::drop_begin(instruction.operands, count))
    chosen |= agent.registers[decider][first].origins.chosen();
  copies_.clear();
  for (const Slot source : llvm::ArrayRef(instruction.operands).take_front(count))
    copies_.push_back(agent.registers[source]);
  for (const auto [copy, slot] : llvm::zip(copies_, instruction.results)) {
    const auto valueAt = [&](unsigned lane) {
      return Scalar{copy[lane].bits, copy[lane].origins | chosen, copy[lane].view};
    };
    if (copy.isUniform() && strand.lanes == agent.live)
      agent.registers[slot].fill(valueAt(0));
    else
      for (const unsigned lane : sync::LanesOf(strand.lanes))
        agent.registers[slot].set(lane, valueAt(lane));
  }
}

Flow Run::branch(Agent& agent, Strand& strand, const Instruction& instruction) {
  const Register& left = agent.registers[instruction.operands.front()];
  const Register& right = agent.registers[instruction.operands.back()];
  const bool isUniform = left.isUniform() && right.isUniform();
  const bool isForced =
      instruction.forcedTrips > 0 && agent.trips[instruction.loop] < instruction.forcedTrips;
  sync::LaneMask jumping = 0;
  Origins origins;
  for (const unsigned lane : sync::LanesOf(isUniform ? 1 : strand.lanes)) {
    const bool stays = instruction.kind == Kind::Branch ? left[lane].bits != 0
                                                        : left[lane].bits < right[lane].bits;
    jumping |= stays || isForced ? 0 : isUniform ? strand.lanes : sync::laneBit(lane);
    origins |= left[lane].origins | right[lane].origins;
  }
  trace.steering |= origins;
  Visits& visits = trace.visits[strand.pc];
  visits.taint |= origins.taint;
  visits.difference =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(left[0].bits) - right[0].bits);
  visits.jumps += jumping ? 1 : 0;
  const bool jumps = jumping != 0;
  visits.turns += std::exchange(visits.jumpedLast, jumps) != jumps && visits.count > 1 ? 1 : 0;
  if (jumping == 0 || jumping == strand.lanes)
    return jump(agent, strand, jumps ? instruction.target : strand.pc + 1);

  // Both ways count as taken.
  ++visits.count;
  strand.lanes &= ~jumping;
  ++strand.pc;
  agent.strands.push_back({instruction.target, jumping});
  return Flow::Next;
}

Flow Run::jump(Agent& agent, Strand& strand, Pc target) {
  const Pc from = std::exchange(strand.pc, target);
  const unsigned loop = program.instructions[target].loop;
  if (loop == noLoop || program.loops[loop].head != target)
    return Flow::Next;
  std::uint32_t& trips = agent.trips[loop];
  trips = target <= from ? trips + 1 : 0;
  trace.trips[loop] = std::max(trace.trips[loop], trips);
  const bool hasFixedBounds =
      program.instructions[target].kind == Kind::LoopTest && !trace.visits[target].taint;
  if (hasFixedBounds || limits_->trips.empty() || trips <= limits_->trips[loop])
    return Flow::Next;
  trace.ending = Ending::TooLong;
  return Flow::EndRun;
}

void Run::fork(Agent& agent, const Strand& strand, const Instruction& instruction) {
  const auto workers = llvm::MutableArrayRef(agents_).slice(agent.index + 1, layout.perCta - 1);
  for (const auto [start, worker] : llvm::zip(instruction.workers, workers)) {
    worker.registers = agent.registers;
    worker.trips = agent.trips;
    worker.live = agent.live;
    worker.strands.push_back({start, worker.live});
  }
  meet(actorOf(agent, strand), layout.perCta * layout.warpsPerAgent);
}

Flow Run::join(Agent& agent, Strand& strand) {
  strand.awaitsWorkers = true;
  if (!canRun(agent, strand))
    return Flow::Blocked;
  strand.awaitsWorkers = false;
  meet(actorOf(agent, strand), layout.perCta * layout.warpsPerAgent);
  return Flow::Next;
}

void Run::retire(Agent& agent, const Strand& strand) {
  // A worker may be started again, so its warps leave with the agent that starts it.
  const bool startsWorkers = layout.launched < layout.perCta;
  const bool isWorker = agent.index % layout.perCta >= layout.launched;
  const unsigned agents = isWorker ? 0 : startsWorkers ? layout.perCta : 1;
  sync::Actor actor = actorOf(agent, strand);
  for (unsigned warp = 0; warp < agents * layout.warpsPerAgent; ++warp, ++actor.warp)
    machine.exit(actor);
  agent.live &= ~strand.lanes;
  agent.strands.erase(&strand);
}

} // namespace warplint::ir
