#include "analyzer/ptx/global/grid_order.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

bool knows(const sync::Knowledge& knowledge, const sync::Stamp& stamp) {
  return knowledge.knownLanes(stamp.warp, stamp.time, sync::Order::Lockstep) & stamp.lanes;
}

bool knows(const std::map<unsigned, sync::Knowledge>& view, unsigned block,
           const sync::Stamp& stamp) {
  const auto found = view.find(block);
  return found != view.end() && knows(found->second, stamp);
}

bool knows(const Agent& agent, const sync::Stamp& stamp) {
  return stamp.warp == agent.actor.warp ||
         llvm::any_of(agent.threads.groups(agent.actor.warp),
                      [&](const sync::LaneGroup& group) { return knows(group.clock.seen, stamp); });
}

/// What the agent does from now on is no part of what it has just published.
void startNewTime(const Agent& agent) {
  agent.threads.step(agent.actor, sync::SyncEvent::Kind::Fence);
}

} // namespace

void GridOrder::join(View& target, const View& source) {
  work_ += 1 + source.size();
  for (const auto& [block, knowledge] : source)
    target[block].join(knowledge);
}

GridOrder::View GridOrder::pastOf(const Agent& agent, View Gain::* level) {
  View past;
  const sync::WarpId warp = agent.actor.warp;
  for (const sync::LaneGroup& group : agent.threads.groups(warp))
    past[agent.block].join(group.clock.seen);
  past[agent.block].learn({warp, sync::allLanes, agent.threads.now(warp)});
  for (const Gain& gain : blocks_[agent.block].gains)
    if (knows(agent, gain.stamp))
      join(past, gain.*level);
  return past;
}

// A fence also serves the flag accesses of other threads that a barrier orders with it.
void GridOrder::fence(const Agent& agent, bool acquires, bool releases) {
  History& history = blocks_[agent.block];
  const sync::Stamp stamp = agent.threads.stamp(agent.actor);
  const View past = pastOf(agent, &Gain::released);
  if (acquires && past.size() > 1)
    history.gains.push_back({.stamp = stamp, .complete = past});
  if (releases)
    history.fences.push_back({stamp, past});
  startNewTime(agent);
}

void GridOrder::proxyFence(const Agent& agent) {
  blocks_[agent.block].proxyFences.push_back(pastOf(agent, &Gain::signalled));
  startNewTime(agent);
}

// A flag keeps all that was ever released on it, which errs towards order.
void GridOrder::write(const Agent& agent, std::span<const std::uint64_t> flags, bool wide,
                      bool releases) {
  const View signalled = pastOf(agent, &Gain::signalled);
  View released = wide && releases ? pastOf(agent, &Gain::released) : View();
  for (const Fence& fence : blocks_[agent.block].fences)
    if (wide && !releases && knows(agent, fence.stamp))
      join(released, fence.before);
  for (const std::uint64_t address : flags) {
    Flag& flag = flags_[address];
    join(flag.released, released);
    join(flag.signalled, signalled);
    flag.writer = agent.actor.site;
  }
  startNewTime(agent);
}

void GridOrder::read(const Agent& agent, std::span<const std::uint64_t> flags, bool wide,
                     bool acquires) {
  Gain gain{.stamp = agent.threads.stamp(agent.actor), .reader = agent.actor.site};
  for (const std::uint64_t address : flags) {
    const auto flag = flags_.find(address);
    if (flag == flags_.end())
      continue;
    join(gain.released, flag->second.released);
    join(gain.signalled, flag->second.signalled);
    gain.writer = flag->second.writer;
  }
  gain.signalled.erase(agent.block);
  if (gain.signalled.empty())
    return;
  if (wide && acquires)
    gain.complete = gain.released;
  blocks_[agent.block].gains.push_back(std::move(gain));
}

Link GridOrder::linkFrom(unsigned block, const sync::Stamp& earlier, const Agent& agent) {
  Link link;
  for (const Gain& gain : llvm::reverse(blocks_[agent.block].gains)) {
    ++work_;
    if (!knows(agent, gain.stamp))
      continue;
    if (knows(gain.complete, block, earlier))
      return {Handoff::Complete};
    if (link.handoff < Handoff::NotAcquired && knows(gain.released, block, earlier))
      link = {Handoff::NotAcquired, gain.reader};
    else if (link.handoff < Handoff::NotReleased && knows(gain.signalled, block, earlier))
      link = {Handoff::NotReleased, gain.writer};
    else if (link.culprit == sync::noSite && gain.signalled.contains(block))
      link.culprit = gain.writer;
  }
  return link;
}

bool GridOrder::isProxyFenced(unsigned block, const sync::Stamp& earlier, const Agent& agent) {
  const auto follows = [&](const View& before) {
    ++work_;
    return knows(before, block, earlier);
  };
  return llvm::any_of(llvm::reverse(blocks_[agent.block].proxyFences), follows) ||
         llvm::any_of(llvm::reverse(blocks_[block].proxyFences), follows);
}

} // namespace warplint::ptx
