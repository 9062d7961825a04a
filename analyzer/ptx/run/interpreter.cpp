#include "analyzer/ptx/run/interpreter.h"

#include "analyzer/ptx/lower/coasting.h"
#include "analyzer/ptx/run/effects.h"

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
    if (strand.coasting && strand.isCoasting(commands_[strand.pc].depth) &&
        coastingPath_[strand.pc] != strand.pc) {
      strand.pc = std::min(coastingPath_[strand.pc], meetingPoint);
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
      strand.coasting &= ~(1U << (command.depth - 1));
      world_.result.trips[command.loop] = std::max(world_.result.trips[command.loop], 1U);
      break;
    case Kind::Count:
      if (lanes)
        noteExecution(warp, strand, command, lanes);
      break;
    case Kind::Yield: ++strand.pc; return true;
    case Kind::Meet:
      if (strand.lanes == warp.live)
        world_.machine.threads.meet(warp.id);
      break;
    case Kind::Touch:
      if (warp.wgmma && !strand.isCoasting(command.depth))
        warp.wgmma->touch(actorOf(warp, strand, command),
                          {&world_.code.touches[command.firstArgument], command.argumentCount});
      break;
    }
    ++strand.pc;
  }
  return false;
}

LaneMask Interpreter::guardedLanes(Warp& warp, const Strand& strand, const Command& command) {
  const Lanes guard = warp.registers.read(command.guard, strand.lanes);
  const LaneMask lanes = truthOf(guard, strand.lanes, command.guardNegated);
  if (command.kind != Kind::Jump && !command.isGoal)
    return lanes;
  Point& point = world_.result.points[strand.pc];
  point.taint |= guard.taint();
  const bool went = lanes != 0;
  point.features |= went ? exec::WentTrue : exec::WentFalse;
  if (went && lanes != strand.lanes)
    point.features |=
        command.kind == Kind::Jump ? exec::WentFalse | exec::Diverged : exec::Diverged;
  else if (command.kind != Kind::Jump)
    return lanes;
  else if (point.executions && point.lastWarp == warp.id && point.lastWent != went)
    point.features |= went ? exec::TurnedTrue : exec::TurnedFalse;
  point.lastWarp = warp.id;
  point.lastWent = went;
  return lanes;
}

// An access counts as reached only once it has hit an array, and says so itself.
void Interpreter::noteExecution(const Warp& warp, const Strand& strand, const Command& command,
                                LaneMask lanes) {
  Point& point = world_.result.points[strand.pc];
  ++point.executions;
  point.warps |= 1U << warp.index;
  point.lanes |= lanes;
  const bool hasAddress =
      (isPlainMemory(command.op) || isOnChipAccess(command.op)) && (command.duties & Acts);
  if (command.isGoal && !hasAddress)
    point.features |= exec::Reached;
}

bool Interpreter::hasFoundSought() {
  const auto& hazards = world_.machine.log.hazards();
  const std::size_t known = std::exchange(knownHazards_, hazards.size());
  return llvm::any_of(llvm::drop_begin(hazards, known), world_.plan.isSought);
}

bool Interpreter::perform(Warp& warp, Strand& strand, const Command& command, LaneMask lanes) {
  noteExecution(warp, strand, command, lanes);
  Step step(world_, warp, strand, command, lanes);
  ptx::perform(step);
  strand.forced = false;
  if (world_.result.needsTracking || (world_.plan.isSought && hasFoundSought()))
    stop(exec::Outcome::CutShort, command.site);
  else if (++performed_ > mostPerformed || world_.machine.meter.isSpent())
    stop(exec::Outcome::OutOfBudget, command.site);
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
  Point& point = world_.result.points[strand.pc];
  ++point.executions;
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
    stop(exec::Outcome::OutOfBudget, entry.site);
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
  if (trip >= world_.session.tripLimits[entry.loop] && isSteered(entry.loop))
    stop(exec::Outcome::CutShort, entry.site);

  const bool coasts = shouldCoast(entry.loop, trip, watch);
  if (coasts && coastingPath_.empty())
    coastingPath_ = findCoastingPath(world_.kernel, world_.code);
  strand.coasting = (strand.coasting & ((1U << level) - 1)) | coasts << level;
}

bool Interpreter::shouldCoast(LoopId loop, std::uint32_t trip, const LoopWatch* watch) {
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
  Point& point = world_.result.points[strand.pc];
  point.taint |= index.taint();
  ++point.executions;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the strand is erased below.
  const Strand whole = strand;
  warp.strands.erase(&strand);
  forEachDistinct(index, whole.lanes, [&](LaneMask lanes, std::uint32_t entry) {
    Strand& part = warp.strands.emplace_back(whole);
    part.lanes = lanes;
    part.pc += 1 + entry % command.argumentCount;
    world_.result.points[part.pc].features |= exec::WentTrue;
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

void Interpreter::stop(exec::Outcome outcome, InstructionId site) {
  stopped_ = true;
  world_.result.outcome = outcome;
  world_.result.lastSite = site;
}

} // namespace warplint::ptx
