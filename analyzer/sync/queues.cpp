#include "analyzer/sync/queues.h"

namespace warplint::sync {
namespace {

bool isWarpWide(Unit unit) {
  return unit == Unit::Wgmma || unit == Unit::TmemLoad || unit == Unit::TmemStore;
}

/// Lanes that have committed the same groups from `end` on, and look for an older one.
struct Search {
  LaneMask lanes = 0;
  std::size_t end = 0;
  unsigned toSkip = 0;
};

} // namespace

Queues::Queues(const Config& config, Threads& threads, Completions& completions)
    : config_(config), threads_(threads), completions_(completions),
      queues_(config.checkOrder ? config.warps() * unitCount : 0) {}

CompletionId Queues::openBatch(Queue& queue) {
  if (!queue.batchOpen) {
    const CompletionId next = completions_.create();
    if (queue.batch != noCompletion)
      completions_.imply(queue.batch, next);
    queue.batch = next;
    queue.batchOpen = true;
  }
  return queue.batch;
}

CompletionId Queues::closeBatch(Queue& queue) {
  if (queue.batch == noCompletion)
    openBatch(queue);
  queue.batchOpen = false;
  return queue.batch;
}

CompletionId Queues::issue(const Actor& actor, Unit unit) {
  if (!config_.checkOrder)
    return noCompletion;
  Queue& queue = queueOf(actor.warp, unit);
  queue.lastIssue = threads_.now(actor.warp);
  if (isWarpWide(unit))
    threads_.meet(actor.warp);
  return openBatch(queue);
}

void Queues::commit(const Actor& actor, Unit unit) {
  if (!config_.checkOrder)
    return;
  Queue& queue = queueOf(actor.warp, unit);
  queue.groups.push_back({actor.lanes, closeBatch(queue), queue.lastIssue});
  queue.committers |= actor.lanes;
}

CompletionId Queues::everythingIssued(const Actor& actor, Unit unit) {
  if (!config_.checkOrder)
    return noCompletion;
  return closeBatch(queueOf(actor.warp, unit));
}

void Queues::wait(const Actor& actor, Unit unit, unsigned keep) {
  if (!config_.checkOrder)
    return;
  const Queue& queue = queueOf(actor.warp, unit);
  // Lanes may have committed different groups. Each observes the newest of its own that the wait
  // covers, which implies the older ones.
  llvm::SmallVector<Search, 2> searches;
  if (keep < queue.groups.size())
    searches.push_back({actor.lanes & queue.committers, queue.groups.size(), keep});
  while (!searches.empty()) {
    auto [lanes, index, toSkip] = searches.pop_back_val();
    while (lanes && index-- > 0) {
      const LaneMask members = queue.groups[index].lanes & lanes;
      if (!members)
        continue;
      if (members != lanes)
        searches.push_back({std::exchange(lanes, members) & ~members, index, toSkip});
      if (toSkip-- == 0) {
        observeGroup(actor.withLanes(lanes), unit, index);
        break;
      }
    }
  }

  if (isWarpWide(unit))
    threads_.meet(actor.warp);
  threads_.step(actor, SyncEvent::Kind::Wait);
}

void Queues::observeGroup(const Actor& actor, Unit unit, std::size_t group) {
  completions_.observe(queueOf(actor.warp, unit).groups[group].completion,
                       {threads_.stamp(actor), !isWarpWide(unit)});
  if (unit == Unit::Wgmma && config_.warpgroups)
    shareWithWarpgroup(actor, group);
}

std::optional<unsigned> Queues::groupsAfter(const Actor& issuer, Unit unit,
                                            CompletionId completion) const {
  // Completions are numbered in the order of their creation.
  unsigned covering = 0;
  for (const Group& group : queues_[indexOf(issuer.warp, unit)].groups)
    covering += group.completion >= completion && (group.lanes & issuer.lanes) != 0;
  return covering == 0 ? std::nullopt : std::optional(covering - 1);
}

// The four warps run each wgmma together, so in practice one warp's wait vouches for the others'
// part of it, and for what they read before it.
void Queues::shareWithWarpgroup(const Actor& actor, std::size_t group) {
  const unsigned inCta = actor.warp % config_.warpsPerCta();
  const WarpId first = actor.warp - inCta % warpsPerWarpgroup;
  const WarpId endOfCta = actor.warp - inCta + config_.warpsPerCta();
  for (WarpId other = first; other < std::min(first + warpsPerWarpgroup, endOfCta); ++other) {
    const auto& groups = queueOf(other, Unit::Wgmma).groups;
    if (other == actor.warp || group >= groups.size())
      continue;
    completions_.observe(groups[group].completion,
                         {threads_.stamp(actor), false, Order::Warpgroup});
    threads_.learnFromWarpgroup(actor.warp, other, groups[group].lastIssue);
  }
}

} // namespace warplint::sync
