#include "analyzer/sync/mbarriers.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {
namespace {

/// For the meter.
constexpr std::uint64_t costOfInit = 100;
constexpr std::uint64_t costOfSignal = 20;

constexpr std::uint32_t mostArrivals = (1U << 20) - 1;

Extent extentOf(Address address) {
  return {Space::Shared, address, mbarrierBytes};
}

} // namespace

std::size_t Mbarriers::bytesOfBarrier() const {
  return sizeof(Barrier) + (config_.checkOrder ? 2 * Clock::bytesFor(config_.warps()) : 0);
}

std::size_t Mbarriers::bytesOfFlight() const {
  return sizeof(InFlight) + (config_.checkOrder ? Clock::bytesFor(config_.warps()) : 0);
}

void Mbarriers::init(const Actor& actor, Address address, std::uint32_t count) {
  meter_.spend(costOfInit);
  if (exists(address)) {
    settle(address);
    judgeReinit(actor, address);
  } else {
    meter_.hold(bytesOfBarrier());
  }
  std::erase(uncounted_, address);
  Barrier& barrier = *(barriers_[address] = std::make_unique<Barrier>());
  barrier.expected = barrier.pending = barrier.initialCount = count;
  barrier.init = {actor, threads_.now(actor.warp)};
  // With a count of zero a phase ends with no arrival, and a finding then points at the init.
  barrier.lastArrival.actor = actor;
  barrier.initAccess = memory_.access(actor, {.action = Action::Init}, {address, mbarrierBytes});
  if (config_.checkOrder)
    barrier.currentPhase = completions_.create();
  ++changes_;
}

void Mbarriers::judgeReinit(const Actor& actor, Address address) {
  if (!config_.checkOrder)
    return;
  const Barrier& barrier = barrierAt(address);
  const bool wasUsed = barrier.phase > 0 || barrier.pending != barrier.expected;
  const Party first = log_.party(barrier.init.actor, Action::Init);
  const Party second = log_.party(actor, Action::Init);
  const Pattern pattern = wasUsed ? Pattern::LiveBarrierReinit : Pattern::IdleBarrierReinit;
  if (Hazard* hazard = log_.report(Fault::MbarrierInit, pattern, second, first)) {
    hazard->extent = extentOf(address);
    hazard->timeline = {first, second};
  }
}

void Mbarriers::inval(const Actor& actor, Address address) {
  if (exists(address)) {
    settle(address);
    const Barrier& barrier = barrierAt(address);
    const Event& last = barrier.lastArrival;
    if (config_.checkOrder && last.time && barrier.waits.empty())
      log_.report(Fault::MbarrierInit, Pattern::InvalWithLastArrival,
                  log_.party(actor, Action::Inval), log_.party(last.actor, Action::Arrive));
    meter_.free(bytesOfBarrier());
    barriers_.erase(address);
    std::erase(uncounted_, address);
  }
  memory_.access(actor, {.action = Action::Inval}, {address, mbarrierBytes});
}

void Mbarriers::fenceInits(const Actor& actor) {
  meter_.spend(barriers_.size());
  for (auto& entry : barriers_) {
    Barrier& barrier = *entry.second;
    const Actor& initialiser = barrier.init.actor;
    if (!barrier.initFence && initialiser.warp == actor.warp && (initialiser.lanes & actor.lanes))
      barrier.initFence = threads_.now(actor.warp);
  }
}

Mbarriers::Barrier& Mbarriers::use(const Actor& actor, Address address, Action action) {
  Barrier& barrier = barrierAt(address);
  if (config_.checkOrder)
    judgeInit(actor, address, barrier, action);
  return barrier;
}

void Mbarriers::judgeInit(const Actor& actor, Address address, const Barrier& barrier,
                          Action action) {
  const Event& init = barrier.init;
  if (barrier.initialCount == 0 || barrier.initialCount > mostArrivals) {
    if (Hazard* hazard = log_.report(Fault::MbarrierInit, Pattern::InvalidCount,
                                     log_.party(init.actor, Action::Init))) {
      hazard->extent = extentOf(address);
      hazard->detail = "it is " + std::to_string(barrier.initialCount);
    }
  }
  for (const LaneGroup& group : threads_.groups(actor.warp)) {
    const LaneMask lanes = group.lanes & actor.lanes;
    if (!lanes)
      continue;
    const Viewpoint viewpoint(group.clock.seen, actor.warp, lanes, true,
                              threads_.metAt(actor.warp));
    if (viewpoint.orderOf({init.actor.warp, init.actor.lanes, init.time}) > Order::Warpgroup)
      continue;
    const Time executed = group.clock.executed[init.actor.warp];
    if (barrier.initFence && executed >= barrier.initFence)
      continue;
    const LaneMask others = init.actor.warp == actor.warp ? lanes & ~init.actor.lanes : lanes;
    // Lanes that ran the init themselves can only be early for those that ran it with them.
    const Pattern pattern = !others                 ? Pattern::LaneSpeaksForWarp
                            : executed >= init.time ? Pattern::InitNotFenced
                                                    : Pattern::InitNotVisible;
    const LaneMask user = laneBit(firstLane(others ? others : lanes));
    const Party first =
        log_.party(init.actor.withLanes(init.actor.lanes & ~(others ? 0 : user)), Action::Init);
    const Party second = log_.party(actor.withLanes(user), action);
    if (Hazard* hazard = log_.report(Fault::MbarrierInit, pattern, second, first)) {
      hazard->extent = extentOf(address);
      hazard->timeline = {first, second};
    }
  }
}

void Mbarriers::addExpectedBytes(const Actor& actor, Barrier& barrier, std::int64_t bytes) {
  barrier.bytesDue += bytes;
  if (bytes <= 0)
    return;
  barrier.bytesExpected += bytes;
  barrier.ledger.expecter = log_.party(actor, Action::Arrive);
  ++barrier.ledger.expectations;
}

std::uint32_t Mbarriers::arrive(const Actor& actor, Address address,
                                const MbarrierArrival& arrival) {
  Barrier& barrier = use(actor, address, Action::Arrive);
  // An arrival that runs ahead into a phase that only waits for bytes belongs to the next one.
  if (barrier.pending == 0)
    settle(address);
  const std::uint32_t phase = barrier.phase;
  addExpectedBytes(actor, barrier, arrival.expectedBytes);
  if (arrival.drop)
    barrier.expected -= arrival.count;

  const bool tooNarrow = rankOf(address) != config_.ctaOf(actor.warp) && !arrival.clusterScope &&
                         !threads_.hasClusterFence(actor);
  if (tooNarrow && config_.checkOrder) {
    Clock released;
    threads_.release(actor, arrival.semantics, released);
    barrier.released.joinUnpromised(released);
  } else {
    threads_.release(actor, arrival.semantics, barrier.released);
  }
  lifetimes_.noteArrival(actor, address);
  const Event event{actor, threads_.now(actor.warp)};
  threads_.step(actor, SyncEvent::Kind::Arrive);
  takeArrivals(event, address, arrival.count);
  return phase;
}

void Mbarriers::takeArrivals(const Event& event, Address address, std::uint32_t count) {
  Barrier& barrier = barrierAt(address);
  barrier.lastArrival = event;
  if (count > barrier.pending && barrier.pending == 0 && barrier.bytesDue != 0) {
    reportByteCount(address, barrier, barrier.bytesExpected - barrier.bytesDue);
  } else if (count > barrier.pending) {
    if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::TooManyArrivals,
                                     log_.party(event.actor, Action::Arrive),
                                     log_.party(barrier.init.actor, Action::Init))) {
      hazard->extent = extentOf(address);
      hazard->detail = std::to_string(count) + " arrivals come at once, and the phase lacks " +
                       std::to_string(barrier.pending);
    }
  }
  barrier.pending = std::max<std::int64_t>(barrier.pending - count, 0);
  endPhaseIfDone(address, barrier);
}

void Mbarriers::expectBytes(const Actor& actor, Address address, std::int64_t bytes) {
  Barrier& barrier = use(actor, address, Action::Arrive);
  if (barrier.pending == 0 && bytes > 0)
    settle(address);
  addExpectedBytes(actor, barrier, bytes);
  // The phase cannot end before bytes that are completed by hand, so it shows that they were.
  if (bytes < 0) {
    threads_.release(actor, Semantics::Relaxed, barrier.released);
    lifetimes_.noteArrival(actor, address);
    threads_.step(actor, SyncEvent::Kind::Arrive);
  }
  endPhaseIfDone(address, barrier);
}

void Mbarriers::signalLater(const Actor& actor, const Signal& signal) {
  Barrier& barrier = use(actor, signal.barrier, Action::Arrive);
  if (signal.holdsPhase)
    barrier.pending += signal.arrivals;
  ++barrier.signalsInFlight;
  barrier.bytesInFlight += signal.bytes;
  meter_.spend(costOfSignal);
  meter_.hold(bytesOfFlight());
  InFlight& flight = inFlight_.emplace_back();
  flight.signal = signal;
  flight.issue = {actor, threads_.now(actor.warp)};
  if (!config_.checkOrder)
    return;
  flight.clock = std::make_unique<Clock>();
  threads_.release(actor, Semantics::Ordered, *flight.clock);
  if (!signal.releases) {
    flight.clock->promised = {};
    threads_.release(actor, Semantics::Relaxed, *flight.clock);
  }
  completions_.signals(signal.completion, {signal.barrier, barrier.phase});
  if (signal.arrivals)
    lifetimes_.noteArrival(actor, signal.barrier);
  threads_.step(actor, signal.releases ? SyncEvent::Kind::Arrive : SyncEvent::Kind::Fence);
}

void Mbarriers::land(const InFlight& flight) {
  const Signal& signal = flight.signal;
  Barrier& barrier = barrierAt(signal.barrier);
  --barrier.signalsInFlight;
  barrier.bytesInFlight -= signal.bytes;
  meter_.free(bytesOfFlight());
  if (signal.arrivals && barrier.pending == 0 && barrier.isUncounted)
    endPhase(signal.barrier, barrier);
  if (config_.checkOrder) {
    barrier.released.join(*flight.clock);
    completions_.imply(signal.completion, barrier.currentPhase, flight.issue.actor.lanes);
  }
  barrier.bytesDue -= signal.bytes;
  if (signal.unknownBytes) {
    meter_.hold(sizeof(SizeId));
    barrier.ledger.copies.push_back(*signal.unknownBytes);
    if (!std::exchange(barrier.isUncounted, true))
      uncounted_.push_back(signal.barrier);
  }
  if (signal.arrivals)
    takeArrivals(flight.issue, signal.barrier, signal.arrivals);
  else
    endPhaseIfDone(signal.barrier, barrier);
}

bool Mbarriers::landOldest() {
  if (inFlight_.empty())
    return false;
  const InFlight flight = std::move(inFlight_.front());
  inFlight_.pop_front();
  land(flight);
  return true;
}

/// Lets all that is on its way to this barrier take effect.
void Mbarriers::settle(Address address) {
  Barrier& barrier = barrierAt(address);
  while (barrier.signalsInFlight)
    landOldest();
  if (barrier.isUncounted && barrier.pending == 0)
    endPhase(address, barrier);
}

bool Mbarriers::endUncountedPhase() {
  const auto oldest =
      llvm::find_if(uncounted_, [&](Address address) { return barrierAt(address).pending == 0; });
  if (oldest == uncounted_.end())
    return false;
  endPhase(*oldest, barrierAt(*oldest));
  return true;
}

void Mbarriers::endPhaseIfDone(Address address, Barrier& barrier) {
  if (barrier.pending != 0 || barrier.bytesDue != 0 || barrier.isUncounted)
    return;
  // Bytes that the phase's own expecter sent, and that are still on their way, were left out.
  if (barrier.bytesInFlight && barrier.bytesExpected)
    reportByteCount(address, barrier, barrier.bytesExpected + barrier.bytesInFlight);
  endPhase(address, barrier);
}

void Mbarriers::endPhase(Address address, Barrier& barrier) {
  if (barrier.isUncounted) {
    std::erase(uncounted_, address);
    barrier.ledger.barrier = address;
    barrier.ledger.bytes = barrier.bytesDue;
    meter_.hold(sizeof(PhaseLedger));
    ledgers_.push_back(barrier.ledger);
  }
  if (config_.checkOrder) {
    judgeOverrun(address, barrier);
    barrier.ended = barrier.released;
    barrier.lastPhase = std::exchange(barrier.currentPhase, completions_.create());
    completions_.imply(barrier.lastPhase, barrier.currentPhase);
    memory_.record(barrier.initAccess).phaseEnded = true;
    barrier.waits.clear();
  }
  ++barrier.phase;
  barrier.pending = barrier.expected;
  barrier.bytesDue = barrier.bytesExpected = 0;
  barrier.isUncounted = false;
  barrier.ledger = {};
  ++changes_;
}

// A wait knows a phase only by its parity. Had this phase ended before a warp looked at the last
// one, that warp would have waited for ever.
void Mbarriers::judgeOverrun(Address address, const Barrier& barrier) {
  for (const Event& wait : barrier.waits) {
    if (barrier.released.executed[wait.actor.warp] >= wait.time)
      continue;
    const Party first = log_.party(wait.actor, Action::Wait);
    const Party second = log_.party(barrier.lastArrival.actor, Action::Arrive);
    if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::PhaseOverrun, second, first)) {
      hazard->extent = extentOf(address);
      hazard->timeline = {first, second};
    }
  }
}

bool Mbarriers::hasEnded(Address address, unsigned parity) const {
  const auto found = barriers_.find(address);
  return found != barriers_.end() && (found->second->phase & 1) != (parity & 1);
}

bool Mbarriers::tryWait(const Actor& actor, Address address, unsigned parity, Semantics semantics) {
  Barrier& barrier = use(actor, address, Action::Wait);
  if ((barrier.phase & 1) == (parity & 1))
    return false;
  if (config_.checkOrder) {
    threads_.acquire(actor, semantics, barrier.ended);
    noteWait(actor, barrier);
  }
  return true;
}

void Mbarriers::noteWait(const Actor& actor, Barrier& barrier) {
  if (barrier.lastPhase != noCompletion)
    completions_.observe(barrier.lastPhase, {.wait = threads_.stamp(actor), .onPhase = true});
  const Event event{actor, threads_.now(actor.warp)};
  auto* earlier = llvm::find_if(barrier.waits,
                                [&](const Event& wait) { return wait.actor.warp == actor.warp; });
  if (earlier == barrier.waits.end())
    barrier.waits.push_back(event);
  else
    *earlier = event;
  threads_.step(actor, SyncEvent::Kind::Wait);
}

void Mbarriers::reportByteCount(Address address, const Barrier& barrier, std::int64_t delivered) {
  const bool expects = barrier.ledger.expectations > 0;
  const Party at =
      expects ? barrier.ledger.expecter : log_.party(barrier.lastArrival.actor, Action::Arrive);
  if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::ByteCount, at)) {
    hazard->extent = extentOf(address);
    hazard->detail = "the phase expects " + std::to_string(barrier.bytesExpected) +
                     " bytes and its copies bring " + std::to_string(delivered);
    if (barrier.ledger.expectations == 1)
      hazard->fittingCount = delivered;
  }
}

StuckWait Mbarriers::describe(const Actor& waiter, Address address) const {
  StuckWait wait{log_.party(waiter, Action::Wait),
                 "the mbarrier at offset " + std::to_string(offsetOf(address)),
                 "it is not initialised"};
  if (!exists(address))
    return wait;
  const Barrier& barrier = barrierAt(address);
  wait.state = "phase " + std::to_string(barrier.phase) + " has " +
               std::to_string(barrier.expected - barrier.pending) + " of " +
               std::to_string(barrier.expected) + " arrivals";
  if (barrier.bytesDue > 0 && !barrier.isUncounted)
    wait.state += " and lacks " + std::to_string(barrier.bytesDue) + " bytes";
  return wait;
}

bool Mbarriers::reportHang(const Actor& waiter, Address address) {
  if (!exists(address)) {
    if (Hazard* hazard = log_.report(Fault::MbarrierInit, Pattern::NeverInitialised,
                                     log_.party(waiter, Action::Wait)))
      hazard->extent = extentOf(address);
    return true;
  }
  const Barrier& barrier = barrierAt(address);
  const std::int64_t delivered = barrier.bytesExpected - barrier.bytesDue;
  // With no byte delivered, the copies may just be stuck behind the real cause.
  if (barrier.pending != 0 || delivered == 0)
    return false;
  reportByteCount(address, barrier, delivered);
  return true;
}

void Mbarriers::explainHang(Address address, Hazard& hazard) const {
  const Barrier& barrier = barrierAt(address);
  hazard.extent = extentOf(address);
  if (barrier.pending == 0 || barrier.pending == barrier.expected)
    return;
  hazard.other = log_.party(barrier.init.actor, Action::Init);
  hazard.fittingCount = barrier.expected - barrier.pending;
}

} // namespace warplint::sync
