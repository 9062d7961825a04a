#include "analyzer/sync/lifetimes.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {

Lifetimes::Lifetimes(const Config& config, Threads& threads, Completions& completions,
                     HazardLog& log)
    : config_(config), threads_(threads), completions_(completions), log_(log),
      ctas_(config.checkOrder ? config.ctas : 0) {}

void Lifetimes::noteAccess(const AccessRecord& access, std::span<const Range> ranges) {
  if (access.traits.space != Space::Shared || access.traits.guessed)
    return;
  const Actor& actor = access.actor;
  std::uint32_t noted = 1U << config_.ctaOf(actor.warp);
  for (const Range range : ranges) {
    const unsigned target = rankOf(range.address);
    if (noted & (1U << target))
      continue;
    noted |= 1U << target;
    judgeStart(access, range);
    ctas_[target].uses[{actor.warp, actor.site}] = {
        log_.party(actor, access.traits.action, access.traits.unit),
        access.stamp(),
        access.completion,
        {Space::Shared, range.address, range.size}};
  }
}

bool Lifetimes::hasStarted(const Actor& actor, unsigned cta) const {
  const WarpTimes& executed = threads_.clockOf(actor).executed;
  const WarpId first = cta * config_.warpsPerCta();
  for (WarpId warp = first; warp < first + config_.warpsPerCta(); ++warp)
    if (executed[warp] > 0)
      return true;
  return false;
}

void Lifetimes::judgeStart(const AccessRecord& access, Range range) {
  if (hasStarted(access.actor, rankOf(range.address)))
    return;
  const Party party = log_.party(access.actor, access.traits.action, access.traits.unit);
  if (Hazard* hazard = log_.report(Fault::ClusterExit, Pattern::AccessBeforeStart, party))
    hazard->extent = {Space::Shared, range.address, range.size};
}

void Lifetimes::noteArrival(const Actor& actor, Address barrier) {
  if (config_.checkOrder && rankOf(barrier) != config_.ctaOf(actor.warp))
    ctas_[rankOf(barrier)].uses[{actor.warp, actor.site}] = {
        log_.party(actor, Action::Arrive),
        threads_.stamp(actor),
        noCompletion,
        {Space::Shared, barrier, mbarrierBytes}};
}

void Lifetimes::noteBulkRead(const Actor& actor, CompletionId completion) {
  if (config_.checkOrder && config_.strict)
    ctas_[config_.ctaOf(actor.warp)].uses[{actor.warp, actor.site}] = {
        log_.party(actor, Action::Read, Unit::Bulk), threads_.stamp(actor), completion, {}};
}

void Lifetimes::noteAllocation(const Actor& actor, unsigned column, unsigned columns,
                               bool forPair) {
  if (!config_.checkOrder)
    return;
  const unsigned cta = config_.ctaOf(actor.warp);
  if (const unsigned peer = cta ^ 1; forPair && peer < config_.ctas && !hasStarted(actor, peer))
    log_.report(Fault::ClusterExit, Pattern::AllocBeforeStart, log_.party(actor, Action::Write));
  auto& allocations = ctas_[cta].allocations;
  std::erase_if(allocations, [&](const Allocation& old) { return old.overlaps(column, columns); });
  allocations.push_back({actor, threads_.now(actor.warp), column, columns});
}

// An allocation stores nothing in its columns, so the order of execution is enough.
void Lifetimes::judgeAllocated(const Actor& actor, const Traits& traits, unsigned column,
                               unsigned columns) {
  if (!config_.checkOrder)
    return;
  const unsigned cta = config_.ctaOf(actor.warp);
  for (const Allocation& allocation : ctas_[cta].allocations) {
    const WarpId owner = allocation.actor.warp;
    const auto knows = [&](const LaneGroup& group) {
      return group.clock.executed[owner] >= allocation.time;
    };
    if (owner == actor.warp || !allocation.overlaps(column, columns) ||
        llvm::any_of(threads_.groups(actor.warp), knows))
      continue;
    const Party first = log_.party(allocation.actor, Action::Write);
    const Party second = log_.party(actor, traits.action, traits.unit);
    if (Hazard* hazard = log_.report(Fault::TmemRace, Pattern::UsedBeforeAlloc, second, first)) {
      hazard->extent = {Space::Tensor, inCta(cta, column), columns};
      hazard->timeline = {first, second};
    }
  }
}

void Lifetimes::noteExit(const Actor& actor) {
  if (!config_.checkOrder || (config_.ctas == 1 && !config_.strict))
    return;
  Cta& cta = ctas_[config_.ctaOf(actor.warp)];
  threads_.release(actor, Semantics::Ordered, cta.atExit);
  cta.lastExit = log_.party(actor, Action::Exit);
}

// Visibility does not matter to a CTA that is leaving, so the order of execution is enough.
bool Lifetimes::endsBeforeExit(const Use& use, const Cta& target) {
  if (use.completion == noCompletion)
    return target.atExit.executed[use.stamp.warp] >= use.stamp.time;
  Knowledge executed;
  for (WarpId warp = 0; warp < config_.warps(); ++warp)
    executed.learn({warp, allLanes, target.atExit.executed[warp]});
  const Viewpoint viewpoint(executed, noWarp, 0, false, 0);
  return completions_.query(use.completion, use.stamp.lanes, viewpoint).order != Order::None;
}

void Lifetimes::judge() {
  for (unsigned rank = 0; rank < ctas_.size(); ++rank) {
    const Cta& cta = ctas_[rank];
    for (const auto& [key, use] : cta.uses) {
      if (endsBeforeExit(use, cta))
        continue;
      if (use.party.cta == rank) {
        log_.report(Fault::AsyncWait, Pattern::ExitWithStoreReading, cta.lastExit, use.party);
        continue;
      }
      const Pattern pattern =
          use.party.action == Action::Arrive ? Pattern::ArriveAfterExit : Pattern::AccessAfterExit;
      if (Hazard* hazard = log_.report(Fault::ClusterExit, pattern, cta.lastExit, use.party)) {
        hazard->extent = use.extent;
        hazard->timeline = {cta.lastExit, use.party};
      }
    }
  }
}

} // namespace warplint::sync
