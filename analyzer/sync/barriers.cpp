#include "analyzer/sync/barriers.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {
namespace {

std::string countText(const std::optional<unsigned>& threads) {
  return threads ? std::to_string(*threads) + " threads" : "the whole CTA";
}

} // namespace

Barriers::Barriers(const Config& config, Threads& threads, HazardLog& log)
    : config_(config), threads_(threads), log_(log), open_(config.ctas * barriersPerCta),
      ended_(open_.size()), clusterArrivals_(config.warps()) {}

BarrierTicket Barriers::open(const Actor& actor, const BarrierArrival& arrival, unsigned warps) {
  auto round = std::make_shared<BarrierRound>();
  round->id = ++rounds_;
  round->opener = actor;
  round->opening = arrival;
  round->lanes.resize(warps);
  round->sites.resize(warps, noSite);
  round->times.resize(warps);
  return round;
}

BarrierTicket Barriers::arrive(const Actor& actor, const BarrierArrival& arrival) {
  const unsigned id = arrival.id % barriersPerCta;
  const unsigned index = config_.ctaOf(actor.warp) * barriersPerCta + id;
  BarrierTicket& current = open_[index];
  if (!current) {
    current = open(actor, arrival, config_.warpsPerCta());
    current->barrier = id;
  }
  BarrierTicket ticket = current;
  judgeUse(actor, arrival, *ticket);
  if (config_.checkOrder && arrival.aligned && !arrival.threads)
    noteMismatch(actor, *ticket);
  if (config_.checkOrder && arrival.byNumber && ended_[index] && ended_[index]->opening.threads)
    judgeOvertaking(actor, *ended_[index]);
  const unsigned slot = actor.warp % config_.warpsPerCta();
  if (ticket->lanes[slot] & actor.lanes) {
    ++ticket->repeats;
    ticket->lanes[slot] = 0;
  }
  ticket->lanes[slot] |= actor.lanes;
  ticket->sites[slot] = actor.site;
  ticket->times[slot] = threads_.now(actor.warp);
  ticket->voters += std::popcount(actor.lanes);
  ticket->votes += std::popcount(arrival.votes & actor.lanes);
  threads_.release(actor, Semantics::Ordered, ticket->clock);
  const bool waits = arrival.kind != BarrierArrival::Kind::Arrive;
  if (waits && !ticket->waiter)
    ticket->waiter = actor;
  threads_.step(actor, waits ? SyncEvent::Kind::Barrier : SyncEvent::Kind::Arrive, ticket->id);
  if (!(threads_.live(actor.warp) & ~ticket->lanes[slot]))
    releaseIfFull(current);
  return ticket;
}

void Barriers::judgeUse(const Actor& actor, const BarrierArrival& arrival,
                        const BarrierRound& round) {
  const auto report = [&](Pattern pattern, const Actor& other, std::string detail) {
    const Party first = log_.party(other, Action::Arrive);
    const Party second = log_.party(actor, Action::Arrive);
    if (Hazard* hazard = log_.report(Fault::Deadlock, pattern, second, first)) {
      hazard->detail = std::move(detail);
      hazard->timeline = {first, second};
    }
  };
  const auto name = [&] { return "barrier " + std::to_string(arrival.id); };
  const unsigned slot = actor.warp % config_.warpsPerCta();
  const Actor before{actor.warp, round.lanes[slot], round.sites[slot]};
  const bool repeats = before.lanes & actor.lanes;
  const unsigned wholeCta = config_.warpsPerCta() * warpSize;
  const auto reduces = [](const BarrierArrival& use) {
    return use.kind == BarrierArrival::Kind::Reduce;
  };

  if (arrival.id >= barriersPerCta)
    report(Pattern::BarrierMisuse, actor, "there is no " + name());
  else if (arrival.threads && (*arrival.threads % warpSize || *arrival.threads == 0))
    report(Pattern::BarrierMisuse, actor,
           name() + " counts " + countText(arrival.threads) + ", which is not whole warps");
  else if (repeats && (threads_.live(actor.warp) & ~before.lanes))
    report(Pattern::DivergentBarrier, before,
           "some lanes arrive at " + name() + " twice before the rest of their warp arrives once");
  else if (before.lanes && !repeats && before.site != actor.site && arrival.aligned)
    report(Pattern::DivergentBarrier, before, "lanes of one warp reach " + name() + " apart");
  else if (arrival.threads.value_or(wholeCta) != round.opening.threads.value_or(wholeCta))
    report(Pattern::BarrierMisuse, round.opener,
           name() + " counts " + countText(arrival.threads) + " here and " +
               countText(round.opening.threads) + " in the same round");
  else if (reduces(arrival) != reduces(round.opening))
    report(Pattern::BarrierMisuse, round.opener,
           "a reduction and a plain arrival meet in one round of " + name());
  else if (repeats)
    report(Pattern::RepeatedArrival, before, "");
}

WarpId Barriers::firstWarpOf(const BarrierRound& round) const {
  return round.barrier ? config_.ctaOf(round.opener.warp) * config_.warpsPerCta() : WarpId{0};
}

std::optional<unsigned> Barriers::unknownArrival(const Actor& actor,
                                                 const BarrierRound& round) const {
  const WarpId first = firstWarpOf(round);
  for (unsigned slot = 0; slot < round.times.size(); ++slot) {
    const auto knows = [&](const LaneGroup& group) {
      return group.clock.executed[first + slot] >= round.times[slot];
    };
    // The warp arrives as one, so what any of its lanes knows has happened by then.
    if (first + slot != actor.warp && llvm::none_of(threads_.groups(actor.warp), knows))
      return slot;
  }
  return std::nullopt;
}

// A counted round takes whoever comes first. The run shows one pairing, and it is the only one if
// each arrival follows the whole round before it.
void Barriers::judgeOvertaking(const Actor& actor, const BarrierRound& previous) {
  const auto slot = unknownArrival(actor, previous);
  if (!slot)
    return;
  const Actor rival{firstWarpOf(previous) + *slot, previous.lanes[*slot], previous.sites[*slot]};
  const Party first = log_.party(rival, Action::Arrive);
  const Party second = log_.party(actor, Action::Arrive);
  if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::Oversubscribed, second, first)) {
    hazard->detail = "barrier " + std::to_string(previous.barrier.value_or(0)) + " counts " +
                     countText(previous.opening.threads);
    hazard->timeline = {first, second};
  }
}

void Barriers::noteMismatch(const Actor& actor, const BarrierRound& round) {
  runners_[actor.site] |= 1U << actor.warp % config_.warpsPerCta();
  const auto isKnown = [&](const std::pair<Party, Party>& known) {
    return known.first.site == round.opener.site && known.second.site == actor.site;
  };
  if (round.opener.site != actor.site && round.opener.warp != actor.warp &&
      llvm::none_of(mismatches_, isKnown))
    mismatches_.emplace_back(log_.party(round.opener, Action::Arrive),
                             log_.party(actor, Action::Arrive));
}

// Once warps are out of step every later round is a mismatch too, so only the first is told.
void Barriers::reportMismatches() {
  for (const auto& [first, second] : mismatches_) {
    if (!(runners_[first.site] >> second.warp & 1) && !(runners_[second.site] >> first.warp & 1))
      continue;
    if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::DivergentBarrier, second, first)) {
      hazard->detail = "warps of one CTA meet at two different barriers";
      hazard->timeline = {first, second};
    }
    return;
  }
}

void Barriers::judgeClusterArrival(const Actor& actor, const BarrierRound& previous) {
  if (previous.released && !(config_.checkOrder && unknownArrival(actor, previous)))
    return;
  const Party first =
      log_.party({actor.warp, actor.lanes, previous.sites[actor.warp]}, Action::Arrive);
  const Party second = log_.party(actor, Action::Arrive);
  if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::Oversubscribed, second, first)) {
    hazard->detail = "the thread arrives at the cluster barrier again, with no wait between";
    hazard->timeline = {first, second};
  }
}

// An arrival that comes too soon counts towards the next round, so that the run can go on.
void Barriers::arriveAtCluster(const Actor& actor, Semantics semantics) {
  ClusterArrival& last = clusterArrivals_[actor.warp];
  const LaneMask repeaters = last.lanes & actor.lanes;
  if (repeaters)
    judgeClusterArrival(actor.withLanes(repeaters), *last.ticket);
  BarrierTicket& round = repeaters && !last.ticket->released ? last.ticket->next : openCluster_;
  if (!round)
    round = open(actor, {}, config_.warps());
  const BarrierTicket ticket = round;
  last = {ticket, last.lanes | actor.lanes, last.repeaters | repeaters};
  ticket->lanes[actor.warp] |= actor.lanes;
  ticket->sites[actor.warp] = actor.site;
  ticket->times[actor.warp] = threads_.now(actor.warp);
  threads_.release(actor, semantics, ticket->clock);
  threads_.step(actor, SyncEvent::Kind::Barrier, ticket->id);
  releaseIfFull(openCluster_);
}

BarrierTicket Barriers::clusterTicket(const Actor& actor) {
  const ClusterArrival& last = clusterArrivals_[actor.warp];
  const bool hasArrived = !(actor.lanes & ~(last.lanes | last.repeaters));
  return hasArrived ? last.ticket : open(actor, {}, config_.warps());
}

bool Barriers::pass(const Actor& actor, const BarrierTicket& ticket) {
  if (!ticket->released)
    return false;
  threads_.acquire(actor, Semantics::Ordered, ticket->clock);
  if (!ticket->barrier) {
    ClusterArrival& last = clusterArrivals_[actor.warp];
    last.repeaters &= ~actor.lanes | last.lanes;
    last.lanes &= ~actor.lanes;
  }
  return true;
}

Barriers::Attendance Barriers::attendance(const BarrierRound& round) const {
  const WarpId first = firstWarpOf(round);
  Attendance result{.arrived = round.repeats};
  for (unsigned slot = 0; slot < round.lanes.size(); ++slot) {
    const LaneMask live = threads_.live(first + slot);
    const bool arrived = round.lanes[slot] && !(live & ~round.lanes[slot]);
    result.arrived += arrived;
    result.live += arrived || live;
  }
  return result;
}

void Barriers::releaseIfFull(BarrierTicket& current) {
  while (current) {
    const Attendance warps = attendance(*current);
    const auto& threads = current->opening.threads;
    if (threads ? warps.arrived * warpSize < *threads : warps.arrived < warps.live)
      return;
    release(current);
  }
}

void Barriers::release(BarrierTicket& current) {
  const BarrierTicket round = current;
  current = std::move(round->next);
  round->released = true;
  if (const auto exited = exited_.find(config_.ctaOf(round->opener.warp));
      exited != exited_.end() && round->barrier && !round->opening.threads)
    round->clock.join(exited->second);
  if (round->barrier)
    ended_[config_.ctaOf(round->opener.warp) * barriersPerCta + *round->barrier] = round;
}

void Barriers::prepareExit(const Actor& actor) {
  if (config_.checkOrder && !(threads_.live(actor.warp) & ~actor.lanes))
    threads_.release(actor, Semantics::Ordered, exited_[config_.ctaOf(actor.warp)]);
}

void Barriers::noteExit(WarpId warp) {
  for (unsigned id = 0; id < barriersPerCta; ++id)
    releaseIfFull(open_[config_.ctaOf(warp) * barriersPerCta + id]);
  releaseIfFull(openCluster_);
}

bool Barriers::releaseAbandoned() {
  for (BarrierTicket& current : open_) {
    if (!current || !current->waiter ||
        current->opening.threads != config_.warpsPerCta() * warpSize)
      continue;
    const Attendance warps = attendance(*current);
    if (warps.arrived < warps.live)
      continue;
    const Party waiter = log_.party(*current->waiter, Action::Wait);
    if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::ExitedThreads, waiter))
      hazard->detail = describe(*current->waiter, current).state;
    release(current);
    return true;
  }
  return false;
}

StuckWait Barriers::describe(const Actor& waiter, const BarrierTicket& ticket) const {
  const Attendance warps = attendance(*ticket);
  const unsigned wanted = ticket->opening.threads.value_or(warps.live * warpSize);
  return {log_.party(waiter, Action::Wait),
          ticket->barrier ? "barrier " + std::to_string(*ticket->barrier) : "the cluster barrier",
          std::to_string(warps.arrived * warpSize) + " of " + std::to_string(wanted) +
              " threads have arrived"};
}

std::optional<std::uint64_t> Barriers::fittingCount(const BarrierTicket& ticket) const {
  if (!ticket->opening.threads)
    return std::nullopt;
  return attendance(*ticket).arrived * warpSize;
}

} // namespace warplint::sync
