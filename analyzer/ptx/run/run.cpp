// The scheduler. The warp that is earliest in the program runs first, so warps of one role keep in
// step and races get their natural names. Asynchronous work finishes only when no warp can run.
#include "analyzer/ptx/run/run.h"

#include "analyzer/ptx/run/interpreter.h"
#include "analyzer/ptx/run/strands.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <queue>

namespace warplint::ptx {
namespace {

/// A loop that polls may also count its tries, so it gets some more before it is called a hang.
constexpr unsigned extraPolls = 2048;
/// A loop that counts nothing shows it within these.
constexpr unsigned watchedPolls = 4;

class Scheduler {
public:
  explicit Scheduler(World& world) : world_(world), interpreter_(world) {}

  void run() {
    proceed();
    if (!interpreter_.hasStopped())
      conclude();
  }

  /// Goes on until every warp is blocked. Returns whether anything ran.
  bool proceed() {
    if (interpreter_.hasStopped())
      return false;
    const std::uint64_t stepsBefore = world_.result.steps;
    wake();
    for (Warp& warp : world_.warps)
      enqueue(warp);
    do {
      while (!ready_.empty() && !interpreter_.hasStopped()) {
        Warp& warp = world_.warps[ready_.top().second];
        ready_.pop();
        runWarp(warp);
      }
    } while (!interpreter_.hasStopped() && unstick());
    return world_.result.steps != stepsBefore;
  }

private:
  using Entry = std::pair<Position, sync::WarpId>;

  void enqueue(Warp& warp) {
    if (warp.isQueued)
      return;
    if (const Strand* strand = pickStrand(world_, warp)) {
      ready_.emplace(positionOf(world_, *strand), warp.id);
      warp.isQueued = true;
    }
  }

  void wake() {
    if (!std::exchange(world_.mayWake, false))
      return;
    for (Warp& warp : world_.warps)
      if (wakeStrands(world_, warp))
        enqueue(warp);
  }

  void runWarp(Warp& warp) {
    while (Strand* strand = pickStrand(world_, warp)) {
      const bool yields = interpreter_.run(warp, *strand);
      wake();
      if (interpreter_.hasStopped() ||
          (yields && !ready_.empty() && ready_.top().first < positionOf(world_, *strand)))
        break;
    }
    warp.isQueued = false;
    enqueue(warp);
  }

  /// Lets the strands that `condition` names go on as `release` says. False if there are none.
  template <typename Condition, typename Release>
  bool releaseStrands(Condition condition, Release release) {
    const auto waitsOutside = [](const Strand& strand) { return strand.wait.isExternal; };
    for (Warp& warp : world_.warps) {
      // Another block may yet end that wait, and the other lanes must not go on without it.
      if (world_.code.purpose == Purpose::Global && llvm::any_of(warp.strands, waitsOutside))
        continue;
      auto* strand = llvm::find_if(warp.strands, condition);
      if (strand != warp.strands.end()) {
        release(*strand);
        enqueue(warp);
      }
    }
    return !ready_.empty();
  }

  bool mayPollAgain() {
    if (++forcedPolls_ > watchedPolls)
      return forcedPolls_ <= extraPolls;
    std::uint64_t state = world_.changes();
    for (const Warp& warp : world_.warps)
      for (const Strand& strand : warp.strands)
        if (strand.wait.kind == Wait::Kind::Poll)
          state = exec::scramble(state + strand.pc) + warp.registers.digest();
    return std::exchange(stateAtLastPoll_, state) != state;
  }

  /// With no warp ready, takes the safest step that could change that.
  bool unstick() {
    const auto isHeld = [](const Strand& strand) { return !strand.isBlocked(); };
    const auto waitsForLanes = [&](const Strand& strand) {
      return strand.wait.kind == Wait::Kind::Lanes &&
             world_.code.commands[strand.pc].op != Op::BarWarp;
    };
    const auto polls = [](const Strand& strand) {
      return strand.wait.kind == Wait::Kind::Poll && !strand.wait.isExternal;
    };
    const auto force = [](Strand& strand) {
      strand.wait = {};
      strand.forced = true;
    };
    const std::uint64_t changesBefore = world_.changes();
    if (world_.machine.mbarriers.landOldest()) {
      world_.mayWake = world_.changes() != changesBefore;
    } else if (releaseStrands(isHeld, [](Strand& strand) { strand.detached = true; })) {
      return true;
    } else if (world_.machine.advance()) {
      world_.mayWake = true;
    } else {
      return releaseStrands(waitsForLanes, force) ||
             (mayPollAgain() && releaseStrands(polls, force));
    }
    wake();
    return true;
  }

  sync::Blocked describe(const Warp& warp, const Strand& strand) const {
    const Wait& wait = strand.wait;
    sync::Blocked blocked{actorOf(warp, strand, world_.code.commands[strand.pc]), wait.ticket};
    if (wait.kind == Wait::Kind::Mbarrier)
      blocked.mbarrier = wait.address;
    blocked.other = wait.kind == Wait::Kind::Lanes
                        ? "a warp barrier that some of its lanes never reach"
                        : "a loop that polls shared memory";
    return blocked;
  }

  void conclude() {
    std::vector<sync::Blocked> blocked;
    for (const Warp& warp : world_.warps) {
      for (const Strand& strand : warp.strands) {
        blocked.push_back(describe(warp, strand));
        if (strand.wait.isExternal) {
          world_.result.outcome = Outcome::WaitsOutside;
          world_.result.lastSite = blocked.back().actor.site;
          return;
        }
      }
    }
    if (blocked.empty())
      return world_.machine.finish();
    world_.result.outcome = Outcome::Hung;
    world_.result.lastSite = blocked.front().actor.site;
    if (world_.checks())
      world_.machine.reportDeadlock(blocked);
  }

  World& world_;
  Interpreter interpreter_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready_;
  unsigned forcedPolls_ = 0;
  std::optional<std::uint64_t> stateAtLastPoll_;
};

/// Warps that skip different stretches could end together where the whole loops would hang.
bool haveSkippedAlike(const World& world) {
  std::uint64_t most = 0;
  for (const Warp& warp : world.warps)
    most = std::max(most, warp.skippedTrips);
  return llvm::all_of(world.warps, [&](const Warp& warp) {
    return warp.skippedTrips == 0 || warp.skippedTrips == most;
  });
}

/// Whether skipped trips may be to blame for how the run went.
bool isSpoiltBySkip(const World& world) {
  if (!world.findingsBeforeSkip)
    return false;
  if (world.findings() > *world.findingsBeforeSkip)
    return true;
  if (world.result.outcome == Outcome::Finished)
    return !haveSkippedAlike(world);
  return world.result.outcome == Outcome::Hung || world.result.outcome == Outcome::OutOfBudget;
}

RunResult takeResult(World& world) {
  world.result.hazards = world.machine.log.hazards();
  for (const sync::PhaseLedger& ledger : world.machine.mbarriers.ledgers())
    if (!world.checks() && !world.openExpectations.contains(ledger.expecter.site))
      world.session.copyEvidence.notePhase(ledger);
  if (world.checks()) {
    const Kernel& kernel = world.kernel;
    world.result.readsUninitialized = readsUninitialized(world);
    world.result.usage = exec::usageOf(world.machine.memory.history(), [&](sync::SiteId site) {
      const Instruction& store = kernel.at(site);
      return (store.op == Op::St || store.op == Op::CpAsync) &&
             (kernel.facts.originOf(addressOf(kernel.function, store)) & FromThreadId);
    });
  }
  return std::move(world.result);
}

} // namespace

void runTogether(std::span<World* const> worlds) {
  std::deque<Scheduler> schedulers;
  for (World* world : worlds)
    schedulers.emplace_back(*world);
  for (bool hasRun = true; hasRun;) {
    hasRun = false;
    for (Scheduler& scheduler : schedulers)
      hasRun |= scheduler.proceed();
  }
}

RunResult run(Session& session, const Code& code, const RunPlan& plan) {
  std::optional<World> world(std::in_place, session, code, plan);
  Scheduler(*world).run();
  if (isSpoiltBySkip(*world)) {
    auto checkedTrips = std::move(world->checkedTrips);
    world.emplace(session, code, plan);
    world->maySkip = false;
    world->checkedTrips = std::move(checkedTrips);
    Scheduler(*world).run();
  }
  return takeResult(*world);
}

} // namespace warplint::ptx
