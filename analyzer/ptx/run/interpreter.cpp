#include "analyzer/ptx/run/interpreter.h"

#include "analyzer/ptx/lower/fast_forward.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/tracing.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Kind = Command::Kind;

// The budgets of one run, which keep its time near a second and its memory under a gigabyte.
constexpr std::uint64_t mostSteps = 30'000'000;
constexpr std::uint64_t mostPerformed = 3'000'000;
constexpr std::size_t mostAccesses = 500'000;
constexpr std::size_t mostValueBytes = std::size_t{256} << 20;

/// Where a loop of more trips than this cannot be skipped through, it is checked only at its ends.
/// Its synchronisation still runs in between.
constexpr std::uint32_t longLoop = 192;
constexpr std::uint32_t tripsAtEachEnd = 40;
/// Watching costs time, so it starts late unless the loop is known to be long.
constexpr std::uint32_t firstWatchedTrip = 64;
constexpr std::uint32_t firstWatchedTripOfLongLoop = 4;

/// Lanes move from `strand` to a new one, which is returned. That may move `strand` too.
Strand& split(Warp& warp, Strand& strand, LaneMask lanes) {
  Strand part = strand;
  part.lanes = lanes;
  strand.lanes &= ~lanes;
  return warp.strands.emplace_back(std::move(part));
}

void noteSteered(const Warp& warp, CommandVisits& point) {
  point.firstSteered = std::min(point.firstSteered, warp.id);
  point.isTraced |= warp.isTraced();
}

/// The nearest command ahead at which other lanes of the warp stand.
Pc nextMeetingPoint(const Warp& warp, const Strand& strand) {
  Pc nearest = noIndex;
  for (const Strand& other : warp.strands)
    if (other.pc > strand.pc)
      nearest = std::min(nearest, other.pc);
  return nearest;
}

} // namespace

bool Interpreter::run(Warp& warp, Strand& strand) {
  const Pc meetingPoint = nextMeetingPoint(warp, strand);
  while (strand.pc < meetingPoint) {
    if (strand.fastForwarding && strand.isFastForwarding(commands_[strand.pc].depth) &&
        fastForwardPath_[strand.pc] != strand.pc) {
      strand.pc = std::min(fastForwardPath_[strand.pc], meetingPoint);
      continue;
    }
    const Command& command = commands_[strand.pc];
    ++world_.result.steps;
    const LaneMask lanes =
        command.guard == zeroSlot ? strand.lanes : guardedLanes(warp, strand, command);
    switch (command.kind) {
    case Kind::Compute:
      if (lanes)
        compute(Step(world_, warp, strand, command, lanes));
      break;
    case Kind::Perform:
      if (lanes && !perform(warp, strand, command, lanes))
        return false;
      break;
    case Kind::Jump:
      if (!branch(warp, strand, command, lanes))
        return false;
      continue;
    case Kind::Switch: dispatch(warp, strand, command); return false;
    case Kind::Leave: leave(warp, strand, command); return false;
    case Kind::EnterLoop:
      strand.trips[command.depth - 1] = 0;
      strand.fastForwarding &= ~(1U << (command.depth - 1));
      world_.result.trips[command.loop] = std::max(world_.result.trips[command.loop], 1U);
      if (warp.isTraced())
        world_.result.trace->enterLoop(warp.id, command.loop);
      break;
    case Kind::Count:
      if (lanes)
        noteExecution(warp, strand, command, lanes);
      break;
    case Kind::Assert: checkAssertion(warp, strand, command, lanes); break;
    case Kind::Yield: ++strand.pc; return true;
    case Kind::Meet:
      if (strand.lanes == warp.live)
        world_.machine.threads.meet(warp.id);
      break;
    case Kind::Follow:
      world_.uninitialized.follow(Step(world_, warp, strand, command, lanes));
      break;
    case Kind::Touch:
      if (warp.wgmma && !strand.isFastForwarding(command.depth))
        warp.wgmma->touch(actorOf(warp, strand, command),
                          {&world_.code.touches[command.firstArgument], command.argumentCount});
      break;
    }
    ++strand.pc;
  }
  return false;
}

void Interpreter::compute(const Step& step) {
  if (step.warp.isTraced())
    return computeAndTrace(step);
  ptx::compute(step);
  if (step.command.op != Op::Setp || world_.plan.forced.empty())
    return;
  if (const Taint taint = step.read(0).taint())
    if (const auto outcome = forcedOutcome(step.warp, step.strand))
      step.write(0, *outcome, taint);
}

std::optional<bool> Interpreter::forcedOutcome(Warp& warp, const Strand& strand) {
  const auto forced = world_.plan.forced.find(strand.pc);
  if (forced == world_.plan.forced.end() || llvm::is_contained(warp.forced, strand.pc))
    return std::nullopt;
  warp.forced.push_back(strand.pc);
  return forced->second;
}

LaneMask Interpreter::guardedLanes(Warp& warp, const Strand& strand, const Command& command) {
  const bool decides = command.kind == Kind::Jump || command.isGoal;
  if (const auto outcome =
          decides && !world_.plan.forced.empty() ? forcedOutcome(warp, strand) : std::nullopt) {
    const Lanes old = warp.registers.read(command.guard, strand.lanes);
    if (old.isUniform() || (old.taint() & exec::dataTaint))
      warp.registers.write(command.guard, strand.lanes, warp.live, *outcome, old.taint());
  }
  const Lanes guard = warp.registers.read(command.guard, strand.lanes);
  const LaneMask lanes = truthOf(guard, strand.lanes, command.guardNegated);
  if (!decides)
    return lanes;
  CommandVisits& point = world_.result.points[strand.pc];
  point.went[true] |= lanes != 0;
  point.went[false] |= lanes != strand.lanes;
  if (!guard.taint())
    return lanes;
  point.taint |= guard.taint();
  noteSteered(warp, point);
  if (warp.isTraced())
    traceGuard(world_, warp, strand, command, lanes);
  return lanes;
}

void Interpreter::checkAssertion(Warp& warp, const Strand& strand, const Command& command,
                                 LaneMask failing) {
  const Taint taint = warp.registers.read(command.guard, strand.lanes).taint();
  if (taint & exec::dataTaint)
    return;
  if (failing && !world_.result.failedAssertion)
    world_.result.failedAssertion = {explore::Misfit::Kind::Assertion, command.site, taint};
  if (taint && warp.isTraced())
    traceAssertion(world_, warp, strand, command);
}

// An access counts as reached only once it has hit an array, and says so itself.
void Interpreter::noteExecution(const Warp& warp, const Strand& strand, const Command& command,
                                LaneMask lanes) {
  CommandVisits& point = world_.result.points[strand.pc];
  ++point.count;
  point.warps |= 1U << warp.index;
  point.lanes |= lanes;
  const bool hasAddress =
      (isPlainMemory(command.op) || isOnChipAccess(command.op)) && (command.duties & Acts);
  point.isReached |= command.isGoal && !hasAddress;
}

bool Interpreter::perform(Warp& warp, Strand& strand, const Command& command, LaneMask lanes) {
  noteExecution(warp, strand, command, lanes);
  Step step(world_, warp, strand, command, lanes);
  if (warp.isTraced())
    performAndTrace(step);
  else
    ptx::perform(step);
  // What it stores may steer another warp.
  if ((command.duties & Stores) && command.op == Op::St && step.read(1).taint() &&
      !(step.read(1).taint() & exec::dataTaint))
    noteSteered(warp, step.point());
  strand.forced = false;
  if (world_.result.needsTracking)
    stop(Outcome::CutShort, command.site);
  else if (++performed_ > mostPerformed || world_.machine.meter.isSpent())
    stop(Outcome::OutOfBudget, command.site);
  if (step.blocked == strand.lanes) {
    strand.wait = std::move(step.wait);
  } else if (step.blocked) {
    const Pc pc = strand.pc++;
    Strand& stuck = split(warp, strand, step.blocked);
    stuck.pc = pc;
    stuck.wait = std::move(step.wait);
  } else if (stopped_ || (command.op == Op::BarWarp && warp.strands.size() > 1)) {
    ++strand.pc;
  } else {
    return true;
  }
  return false;
}

bool Interpreter::branch(Warp& warp, Strand& strand, const Command& command, LaneMask lanes) {
  CommandVisits& point = world_.result.points[strand.pc];
  ++point.count;
  if (command.join && (point.taint & exec::dataTaint))
    strand.steeredByDataUntil = std::max(strand.steeredByDataUntil, command.join);
  if (!lanes) {
    ++strand.pc;
    return true;
  }
  if (lanes != strand.lanes) {
    const Pc pc = strand.pc++;
    Strand& taken = split(warp, strand, lanes);
    taken.pc = pc;
    jump(warp, taken, command.target);
    return false;
  }
  const bool goesBack = command.target <= strand.pc;
  jump(warp, strand, command.target);
  return !stopped_ && !(goesBack && warp.strands.size() > 1);
}

void Interpreter::jump(Warp& warp, Strand& strand, Pc target) {
  const bool goesBack = target <= strand.pc;
  strand.pc = target;
  if (!goesBack)
    return;
  strand.steeredByDataUntil = 0;
  const Command& entry = commands_[std::max<Pc>(target, 1) - 1];
  const std::size_t valueBytes = world_.local.bytes() + world_.environment.bytes();
  if (world_.result.steps > mostSteps || world_.machine.memory.accessCount() > mostAccesses ||
      valueBytes > mostValueBytes)
    stop(Outcome::OutOfBudget, entry.site);
  else if (world_.plan.stepLimit && world_.result.steps > world_.plan.stepLimit)
    stop(Outcome::CutShort, entry.site);
  if (entry.kind == Kind::EnterLoop && !std::exchange(strand.spun, false))
    startTrip(warp, strand, entry);
}

bool Interpreter::isSteered(LoopId loop) const {
  return llvm::any_of(world_.code.loops[loop].exits,
                      [&](Pc exit) { return world_.result.points[exit].taint != 0; });
}

std::uint32_t Interpreter::knownTripsOf(LoopId loop) const {
  return world_.plan.knownTrips.empty() ? 0 : world_.plan.knownTrips[loop];
}

void Interpreter::startTrip(Warp& warp, Strand& strand, const Command& entry) {
  const unsigned level = entry.depth - 1;
  std::uint32_t& trip = ++strand.trips[level];
  LoopWatch* watch = strand.lanes == warp.live ? watchOf(warp, entry.loop, trip) : nullptr;
  if (const std::uint32_t skipped = watch ? watch->observe(warp.registers, warp.live, trip) : 0) {
    trip += skipped;
    warp.skippedTrips += skipped;
    world_.findingsBeforeSkip = world_.findingsBeforeSkip.value_or(world_.findings());
  }
  std::uint32_t& most = world_.result.trips[entry.loop];
  most = std::max(most, trip + 1);
  if (warp.isTraced())
    world_.result.trace->startTrip(warp.id, entry.loop, trip);
  if (trip >= world_.plan.tripLimit && isSteered(entry.loop) &&
      world_.result.steps > explore::stepsOfShortRun)
    stop(Outcome::CutShort, entry.site);

  const bool skipsAhead = shouldFastForward(entry.loop, trip, watch);
  world_.hasFastForwarded |= skipsAhead;
  if (skipsAhead && fastForwardPath_.empty())
    fastForwardPath_ = findFastForwardPath(world_.kernel, world_.code);
  strand.fastForwarding = (strand.fastForwarding & ((1U << level) - 1)) | skipsAhead << level;
}

bool Interpreter::shouldFastForward(LoopId loop, std::uint32_t trip, const LoopWatch* watch) {
  const std::uint32_t total = knownTripsOf(loop);
  if (total <= longLoop || trip < tripsAtEachEnd || trip + tripsAtEachEnd >= total)
    return false;
  if (!watch || watch->hasGivenUp())
    return world_.maySkip || !world_.checkedTrips.contains({loop, trip});
  world_.checkedTrips.insert({loop, trip});
  return false;
}

LoopWatch* Interpreter::watchOf(Warp& warp, LoopId loop, std::uint32_t trip) {
  const std::uint32_t first =
      knownTripsOf(loop) > longLoop ? firstWatchedTripOfLongLoop : firstWatchedTrip;
  if (!world_.maySkip || trip < first || isSteered(loop))
    return nullptr;
  if (trip == first)
    warp.watches.insert_or_assign(loop, LoopWatch(world_.kernel, world_.code, loop, trip));
  const auto watch = warp.watches.find(loop);
  return watch == warp.watches.end() ? nullptr : &watch->second;
}

void Interpreter::dispatch(Warp& warp, Strand& strand, const Command& command) {
  const Lanes index =
      warp.registers.read(world_.code.arguments[command.firstArgument].slot, strand.lanes);
  CommandVisits& point = world_.result.points[strand.pc];
  point.taint |= index.taint();
  ++point.count;
  if (index.taint()) {
    noteSteered(warp, point);
    if (warp.isTraced())
      traceSwitch(world_, warp, strand, command);
  }
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the strand is erased below.
  const Strand whole = strand;
  warp.strands.erase(&strand);
  forEachDistinct(index, whole.lanes, [&](LaneMask lanes, std::uint32_t entry) {
    Strand& part = warp.strands.emplace_back(whole);
    part.lanes = lanes;
    part.pc += 1 + entry % command.argumentCount;
  });
}

void Interpreter::leave(Warp& warp, Strand& strand, const Command& command) {
  world_.machine.exit(actorOf(warp, strand, command));
  world_.mayWake = true;
  warp.live &= ~strand.lanes;
  warp.strands.erase(&strand);
  for (Strand& other : warp.strands)
    if (other.wait.kind == Wait::Kind::Lanes)
      other.wait = {};
}

void Interpreter::stop(Outcome outcome, InstructionId site) {
  stopped_ = true;
  world_.result.outcome = outcome;
  world_.result.lastSite = site;
}

} // namespace warplint::ptx
