#include "analyzer/sync/threads.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::sync {

LaneMask Viewpoint::knownLanes(WarpId warp, Time time, Order least) const {
  const LaneMask known = knowledge_.knownLanes(warp, time, least);
  if (warp != warp_)
    return known;
  if (speakForWarp_ && (least == Order::Lockstep || (least < Order::Exact && metAt_ >= time)))
    return allLanes;
  return std::has_single_bit(lanes_) ? known | lanes_ : known;
}

Order Viewpoint::orderOf(const Stamp& stamp) const {
  for (const Order level : {Order::Exact, Order::Converged, Order::Warpgroup, Order::Lockstep})
    if (!(stamp.lanes & ~knownLanes(stamp.warp, stamp.time, level)))
      return level;
  return Order::None;
}

Threads::Threads(const Config& config, Meter& meter)
    : config_(config), meter_(meter), warps_(config.warps()) {
  for (WarpId warp = 0; warp < warps_.size(); ++warp) {
    const unsigned before = warp % config.warpsPerCta() * warpSize;
    const unsigned lanes = std::min(warpSize, config.threadsPerCta - before);
    warps_[warp].live = llvm::maskTrailingOnes<LaneMask>(lanes);
    if (config.checkOrder)
      warps_[warp].groups.push_back({allLanes, {}});
  }
}

LaneMask Threads::withExited(const Actor& actor) const {
  return live(actor.warp) & ~actor.lanes ? actor.lanes : allLanes;
}

template <typename Visit> void Threads::forGroupsOf(const Actor& actor, Visit visit) {
  const LaneMask lanes = withExited(actor);
  auto& groups = warps_[actor.warp].groups;
  for (std::size_t index = 0, count = groups.size(); index < count; ++index) {
    if (!(groups[index].lanes & lanes))
      continue;
    if (const LaneMask outside = groups[index].lanes & ~lanes) {
      groups.push_back({outside, groups[index].clock});
      groups[index].lanes &= lanes;
    }
    visit(groups[index]);
  }
}

LaneGroup& Threads::merge(WarpId warp, LaneMask lanes) {
  forGroupsOf({warp, lanes}, [](const LaneGroup&) {});
  auto& groups = warps_[warp].groups;
  const auto inside = [&](const LaneGroup& group) { return (group.lanes & lanes) != 0; };
  const std::size_t first = llvm::find_if(groups, inside) - groups.begin();
  for (std::size_t index = groups.size() - 1; index > first; --index) {
    if (!inside(groups[index]))
      continue;
    groups[first].lanes |= groups[index].lanes;
    groups[first].clock.join(groups[index].clock);
    groups.erase(groups.begin() + index);
  }
  return groups[first];
}

const Clock& Threads::clockOf(const Actor& actor) const {
  const LaneMask lane = laneBit(firstLane(actor.lanes));
  return llvm::find_if(groups(actor.warp),
                       [&](const LaneGroup& group) { return group.lanes & lane; })
      ->clock;
}

std::uint64_t Threads::costOfJoining(const Clock& clock) const {
  return warps_.size() + clock.seen.partialEntries();
}

void Threads::addOwnPast(const Actor& actor, Knowledge& knowledge) const {
  knowledge.learn({actor.warp, withExited(actor), now(actor.warp)});
  knowledge.learnLoosely(actor.warp, metAt(actor.warp), Order::Converged);
}

void Threads::syncLanes(const Actor& actor) {
  if (!config_.checkOrder)
    return;
  const LaneMask lanes = withExited(actor);
  merge(actor.warp, lanes).clock.seen.learn({actor.warp, lanes, now(actor.warp)});
  if (lanes == allLanes)
    warps_[actor.warp].metAt = now(actor.warp);
  step(actor, SyncEvent::Kind::WarpBarrier);
}

void Threads::meet(WarpId warp) {
  if (!config_.checkOrder)
    return;
  if (warps_[warp].groups.size() > 1)
    merge(warp, allLanes);
  warps_[warp].metAt = warps_[warp].time++;
}

void Threads::proxyFence(const Actor& actor, FenceScope scope) {
  if (!config_.checkOrder)
    return;
  const WarpId firstOfCta = config_.ctaOf(actor.warp) * config_.warpsPerCta();
  forGroupsOf(actor, [&](LaneGroup& group) {
    Clock& clock = group.clock;
    clock.fenced.join(clock.seen);
    addOwnPast(actor, clock.fenced);
    if (config_.ctas == 1)
      return;
    if (scope == FenceScope::Cluster)
      clock.fencedRemote.join(clock.fenced);
    else
      clock.fencedRemote.joinExcept(clock.seen, firstOfCta, firstOfCta + config_.warpsPerCta());
  });
  step(actor, SyncEvent::Kind::Fence);
}

void Threads::releaseFence(const Actor& actor, FenceScope scope) {
  if (!config_.checkOrder)
    return;
  Warp& warp = warps_[actor.warp];
  release(actor, Semantics::Ordered, warp.releaseFence);
  warp.fencedLanes |= actor.lanes;
  if (scope == FenceScope::Cluster)
    warp.clusterFencedLanes |= actor.lanes;
  ++warp.time;
}

void Threads::acquireFence(const Actor& actor) {
  if (const auto& unacquired = warps_[actor.warp].unacquired)
    acquire(actor, Semantics::Ordered, *unacquired);
}

void Threads::tensorAcquireFence(const Actor& actor) {
  acquireFence(actor);
  if (config_.checkOrder && config_.strict)
    warps_[actor.warp].tensorFenced.join(clockOf(actor).seen);
}

void Threads::release(const Actor& actor, Semantics semantics, Clock& target) {
  if (!config_.checkOrder)
    return;
  const Warp& warp = warps_[actor.warp];
  target.executed.raise(actor.warp, warp.time);
  for (const LaneGroup& group : warp.groups) {
    if (!(group.lanes & actor.lanes))
      continue;
    meter_.spend(costOfJoining(group.clock));
    if (semantics == Semantics::Ordered)
      target.join(group.clock);
    else
      target.executed.join(group.clock.executed);
  }
  if (semantics == Semantics::Ordered) {
    addOwnPast(actor, target.seen);
    target.seen.learnLoosely(actor.warp, warp.time, Order::Lockstep);
    target.promised.raise(actor.warp, warp.time);
  } else if (hasReleaseFence(actor)) {
    target.join(warp.releaseFence);
  }
}

void Threads::acquire(const Actor& actor, Semantics semantics, const Clock& source) {
  if (!config_.checkOrder)
    return;
  Warp& warp = warps_[actor.warp];
  meter_.spend(costOfJoining(source));
  if (semantics == Semantics::Relaxed) {
    (warp.unacquired ? *warp.unacquired : warp.unacquired.emplace()).join(source);
    forGroupsOf(actor, [&](LaneGroup& group) { group.clock.executed.join(source.executed); });
    return;
  }
  // A source that has heard from every lane since they parted makes their clocks equal again.
  if (warp.groups.size() > 1 && withExited(actor) == allLanes &&
      source.seen.knownLanes(actor.warp, warp.time - 1, Order::Exact) == allLanes)
    merge(actor.warp, allLanes);
  forGroupsOf(actor, [&](LaneGroup& group) { group.clock.join(source); });
}

void Threads::learnFromWarpgroup(WarpId warp, WarpId other, Time time) {
  for (LaneGroup& group : warps_[warp].groups) {
    group.clock.seen.learnLoosely(other, time, Order::Warpgroup);
    group.clock.executed.raise(other, time);
  }
}

void Threads::step(const Actor& actor, SyncEvent::Kind kind, std::uint32_t round) {
  if (!config_.checkOrder)
    return;
  Warp& warp = warps_[actor.warp];
  meter_.hold(sizeof(SyncEvent));
  warp.steps.push_back({actor, kind, warp.time++, nextSequence(), round});
}

} // namespace warplint::sync
