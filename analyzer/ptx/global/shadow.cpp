#include "analyzer/ptx/global/shadow.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using sync::Action;
using sync::Fault;
using sync::Pattern;

constexpr std::uint64_t wordBytes = 4;

Pattern patternBetweenBlocks(Handoff handoff, bool earlierWrites) {
  if (handoff == Handoff::None)
    return Pattern::BlocksUnordered;
  if (handoff == Handoff::NotAcquired)
    return Pattern::FlagNotAcquired;
  return earlierWrites ? Pattern::FlagNotReleased : Pattern::LoadNotReleased;
}

} // namespace

void GlobalShadow::access(const Agent& agent, const GlobalEvent& event,
                          const exec::LaneArray& addresses, std::uint32_t size) {
  const EventId id = events_.size();
  events_.push_back(event);
  links_.clear();
  if (event.isBulk && event.access->writes())
    inFlight_.push_back(id);
  for (const unsigned lane : sync::LanesOf(event.actor.lanes)) {
    const std::uint64_t end = addresses[lane] + size;
    for (std::uint64_t at = addresses[lane]; at < end;) {
      const std::uint64_t count = std::min(wordBytes - at % wordBytes, end - at);
      const auto bytes = static_cast<std::uint8_t>(((1U << count) - 1) << at % wordBytes);
      visitWord(agent, at / wordBytes, {id, sync::laneBit(lane), bytes});
      at += count;
    }
  }
}

void GlobalShadow::landBulkStores(const Agent& agent) {
  agent.threads.step(agent.actor, sync::SyncEvent::Kind::Wait);
  std::erase_if(inFlight_, [&](EventId id) {
    GlobalEvent& store = events_[id];
    if (store.block == agent.block && store.actor.warp == agent.actor.warp)
      store.landed = agent.threads.now(agent.actor.warp);
    return store.landed.has_value();
  });
}

void GlobalShadow::visitWord(const Agent& agent, std::uint64_t word, const Visit& now) {
  llvm::SmallVector<Visit, 2>& visits = words_[word];
  const GlobalEvent& event = events_[now.event];
  Visit* own = nullptr;
  for (Visit& visit : visits) {
    const GlobalEvent& earlier = events_[visit.event];
    if ((visit.bytes & now.bytes) && mayConflict(earlier, event))
      judge(agent, visit, now);
    if (earlier.access == event.access && earlier.block == event.block &&
        earlier.actor.warp == event.actor.warp && visit.bytes == now.bytes)
      own = &visit;
  }
  if (!own)
    visits.push_back(now);
  else if (own->event == now.event)
    own->lanes |= now.lanes;
  else
    *own = now;
}

// Indices that come from memory are taken to be distinct. A lone cell that one picks may still lie
// in a stretch that the block walks through.
bool GlobalShadow::mayConflict(const GlobalEvent& earlier, const GlobalEvent& later) const {
  if ((!earlier.access->writes() && !later.access->writes()) ||
      !(earlier.access->regions & later.access->regions) || (earlier.isBulk && later.isBulk))
    return false;
  const bool sharesCta = earlier.block == later.block &&
                         config_.ctaOf(earlier.actor.warp) == config_.ctaOf(later.actor.warp);
  if (earlier.access->isStrong && later.access->isStrong &&
      (sharesCta || !(earlier.hasCtaScope || later.hasCtaScope)))
    return false;
  if (!earlier.loadedTaint && !later.loadedTaint)
    return true;
  return sharesCta &&
         (earlier.loadedTaint == later.loadedTaint || (!later.loadedTaint && earlier.isOneCell) ||
          (!earlier.loadedTaint && later.isOneCell));
}

std::pair<sync::LaneMask, Link> GlobalShadow::findUnordered(const Agent& agent,
                                                            const Visit& earlier, sync::Time time,
                                                            const Visit& later) {
  const GlobalEvent& event = events_[earlier.event];
  const sync::WarpId warp = event.actor.warp;
  if (event.block != agent.block) {
    const auto [entry, isNew] = links_.try_emplace({earlier.event, time});
    if (isNew)
      entry->second = order_.linkFrom(event.block, {warp, event.actor.lanes, time}, agent);
    return {entry->second.handoff == Handoff::Complete ? 0 : earlier.lanes, entry->second};
  }
  sync::LaneMask lanes = earlier.lanes & ~(warp == agent.actor.warp ? later.lanes : 0);
  if (lanes)
    lanes &= ~agent.threads.clockOf(agent.actor.withLanes(later.lanes))
                  .seen.knownLanes(warp, time, sync::Order::Lockstep);
  return {lanes, {}};
}

void GlobalShadow::judge(const Agent& agent, const Visit& earlier, const Visit& later) {
  const GlobalEvent& first = events_[earlier.event];
  const GlobalEvent& second = events_[later.event];
  const auto [lanes, link] = findUnordered(agent, earlier, first.time, later);
  const bool isSignalled = !lanes || link.handoff != Handoff::None;
  if (isSignalled && first.isBulk && first.access->writes()) {
    const auto isAfter = [&](sync::Time time) {
      const auto [late, lateLink] = findUnordered(agent, earlier, time, later);
      return !late || lateLink.handoff != Handoff::None;
    };
    if (!first.landed || !isAfter(*first.landed))
      return report(Fault::AsyncWait, Pattern::BulkStoreInFlight, earlier, later);
  }
  if (isSignalled && second.isBulk && !second.access->writes() &&
      !order_.isProxyFenced(first.block, {first.actor.warp, earlier.lanes, first.time}, agent))
    report(Fault::ProxyFence, Pattern::GlobalNotFenced, earlier, later);
  // Whoever has read a flag is ordered after the strong accesses that led to its value.
  if (!lanes || (isSignalled && first.access->isStrong && first.access->isOfFlag))
    return;

  const Visit unordered{earlier.event, lanes};
  if (first.access->isStrong && second.access->isStrong)
    return report(Fault::GlobalRace, Pattern::CtaScopeAtomics, unordered, later);
  if (first.access->action == Action::Write && second.access->action == Action::Write)
    return judgeStores(unordered, later, link);
  Pattern pattern = Pattern::Unordered;
  if (first.block != second.block)
    pattern = patternBetweenBlocks(link.handoff, first.access->writes());
  else if (first.actor.warp == second.actor.warp)
    pattern = first.access->writes() ? Pattern::LanesUnordered : Pattern::LaneOverwritesLoad;
  report(Fault::GlobalRace, pattern, unordered, later, link.culprit);
}

// Stored values are not computed, so two stores are a fault only where the code shows that they
// differ: one clears what the other fills, or the value depends on the block.
void GlobalShadow::judgeStores(const Visit& earlier, const Visit& later, const Link& link) {
  const GlobalEvent& first = events_[earlier.event];
  const GlobalEvent& second = events_[later.event];
  if (link.handoff != Handoff::None)
    return;
  const Axes apart = places_[first.block] ^ places_[second.block];
  const bool isSameSite = first.access == second.access;
  if (isSameSite && apart && !(apart & ~second.axesOfValueAlone))
    return report(Fault::GlobalRace, Pattern::BlocksStoreOneCell, earlier, later);
  // Blocks that pass a flag mean to share the bytes, even if the flag comes too early.
  if (link.culprit != sync::noSite)
    return;
  const bool sharesWarp = first.actor.warp == second.actor.warp;
  if (first.block == second.block && !sharesWarp &&
      first.access->constant.has_value() != second.access->constant.has_value())
    report(Fault::GlobalRace, Pattern::Unordered, earlier, later);
  const RegionSet regions = first.access->regions & second.access->regions;
  conflicts.storedTwice |= regions;
  conflicts.storedTwiceAtOneSite |= isSameSite ? regions : 0;
}

sync::Party GlobalShadow::partyOf(const Visit& visit) const {
  const GlobalEvent& event = events_[visit.event];
  return {.site = event.actor.site,
          .action = event.access->action,
          .unit = event.isBulk ? sync::Unit::Bulk : sync::Unit::Thread,
          .cta = config_.ctaOf(event.actor.warp),
          .warp = event.actor.warp % config_.warpsPerCta(),
          .lane = sync::firstLane(visit.lanes),
          .trips = event.actor.trips};
}

void GlobalShadow::report(Fault fault, Pattern pattern, const Visit& earlier, const Visit& later,
                          sync::SiteId culprit) {
  const GlobalEvent& first = events_[earlier.event];
  const GlobalEvent& second = events_[later.event];
  const auto [entry, isNew] =
      conflicts.bySites.try_emplace(std::minmax(first.actor.site, second.actor.site));
  if (!isNew && sync::levelOf(entry->second.hazard.pattern) >= sync::levelOf(pattern))
    return;
  entry->second = {.hazard = {.fault = fault,
                              .pattern = pattern,
                              .at = partyOf(later),
                              .other = partyOf(earlier)},
                   .regions = first.access->regions & second.access->regions,
                   .taint = first.taint | second.taint,
                   .blocks = {first.block, second.block}};
  if (culprit != sync::noSite) {
    const bool isRead = pattern == Pattern::FlagNotAcquired;
    sync::Party flag = partyOf(isRead ? later : earlier);
    flag.site = culprit;
    entry->second.hazard.timeline.push_back(flag);
  }
}

} // namespace warplint::ptx
