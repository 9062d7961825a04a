#include "analyzer/sync/machine.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {

Machine::Machine(Config settings) : config(std::move(settings)) {}

void Machine::exit(const Actor& actor) {
  lifetimes.noteExit(actor);
  barriers.prepareExit(actor);
  threads.retire(actor.warp, actor.lanes);
  barriers.noteExit(actor.warp);
}

bool Machine::advance() {
  return mbarriers.landOldest() || mbarriers.endUncountedPhase() || registerPool.grantStarved() ||
         barriers.releaseAbandoned();
}

void Machine::finish() {
  while (mbarriers.landOldest() || mbarriers.endUncountedPhase()) {
  }
  lifetimes.judge();
  const auto isRace = [](const Hazard& hazard) { return hazard.pattern == Pattern::Unordered; };
  if (llvm::any_of(log.hazards(), isRace))
    barriers.reportMismatches();
}

StuckWait Machine::describe(const Blocked& blocked) const {
  if (blocked.ticket)
    return barriers.describe(blocked.actor, blocked.ticket);
  if (blocked.mbarrier)
    return mbarriers.describe(blocked.actor, *blocked.mbarrier);
  return {log.party(blocked.actor, Action::Wait), blocked.other, "no thread can change it"};
}

Hazard Machine::hangAt(const Blocked& blocked) const {
  const StuckWait wait = describe(blocked);
  Hazard hazard{.fault = Fault::Deadlock, .pattern = Pattern::Hang, .at = wait.waiter};
  hazard.detail = "at " + wait.object + ", " + wait.state;
  if (blocked.ticket)
    hazard.fittingCount = barriers.fittingCount(blocked.ticket);
  else if (blocked.mbarrier)
    mbarriers.explainHang(*blocked.mbarrier, hazard);
  return hazard;
}

void Machine::reportDeadlock(std::span<const Blocked> blocked) {
  bool explained = false;
  for (const Blocked& waiter : blocked)
    explained |= waiter.mbarrier && mbarriers.reportHang(waiter.actor, *waiter.mbarrier);
  if (explained || blocked.empty())
    return;

  // A half-filled count is the likeliest cause. A barrier of the whole CTA is the least likely,
  // since it also holds all who have merely finished.
  const auto suspicion = [&](const Blocked& waiter) {
    return hangAt(waiter).fittingCount ? 2 : waiter.ticket ? 0 : 1;
  };
  const Blocked& cause = *llvm::max_element(
      blocked, [&](const Blocked& a, const Blocked& b) { return suspicion(a) < suspicion(b); });
  if (!log.claim(Fault::Deadlock, Pattern::Hang, cause.actor.site))
    return;
  Hazard& hazard = log.add(Fault::Deadlock, Pattern::Hang, {});
  hazard = hangAt(cause);
  for (const Blocked& waiter : blocked)
    hazard.waits.push_back(describe(waiter));
}

} // namespace warplint::sync
