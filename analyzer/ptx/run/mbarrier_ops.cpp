// The instructions that work on an mbarrier alone.
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/sync/vectorised.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

sync::Semantics semanticsOf(const Step& step) {
  return step.has(Qualifier::Relaxed) ? sync::Semantics::Relaxed : sync::Semantics::Ordered;
}

SharedOperand barrierOperand(const Step& step) {
  const unsigned index = step.hasResult() ? 1 : 0;
  step.world.result.signalTaint |= step.read(index).taint();
  return sharedOperand(step, index, step.opcode.space, mbarrierBytes, step.lanes);
}

bool awaitAll(Step& step, const SharedOperand& barriers) {
  bool ready = true;
  forEachDistinct(barriers.addresses, barriers.lanes, [&](LaneMask, sync::Address address) {
    ready = ready && awaitInit(step, address);
  });
  return ready;
}

/// Each mbarrier that the step signals, with the lanes that do.
using Targets = llvm::SmallVector<std::pair<LaneMask, sync::Address>, 2>;

Targets targetsOf(const Step& step) {
  const SharedOperand barriers = barrierOperand(step);
  Targets targets;
  forEachDistinct(barriers.addresses, barriers.lanes, [&](LaneMask lanes, sync::Address address) {
    if (!step.has(Qualifier::Multicast)) {
      targets.emplace_back(lanes, address);
      return;
    }
    const Lanes masks = step.read(step.argumentCount() - 1);
    step.world.result.signalTaint |= masks.taint();
    forEachDistinct(masks, lanes, [&](LaneMask senders, std::uint64_t mask) {
      forEachCta(step, mask,
                 [&](unsigned rank) { targets.emplace_back(senders, sync::inCta(rank, address)); });
    });
  });
  return targets;
}

bool awaitAll(Step& step, const Targets& targets) {
  return llvm::all_of(targets, [&](const auto& target) { return awaitInit(step, target.second); });
}

std::uint32_t sumOver(const Step& step, unsigned index, LaneMask lanes) {
  const Lanes values = step.read(index);
  std::uint32_t sum = 0;
  for (const unsigned lane : sync::LanesOf(lanes))
    sum += values[lane];
  return sum;
}

/// Without the mask of a multicast.
unsigned operandCount(const Step& step) {
  return step.argumentCount() - step.has(Qualifier::Multicast);
}

std::uint32_t expectedBytes(const Step& step, LaneMask lanes) {
  const unsigned index = operandCount(step) - 1;
  if (step.read(index).taint())
    step.world.openExpectations.insert(step.command.site);
  return sumOver(step, index, lanes);
}

std::uint32_t arrive(const Step& step, LaneMask lanes, sync::Address address) {
  sync::MbarrierArrival arrival{.count = static_cast<std::uint32_t>(std::popcount(lanes)),
                                .semantics = semanticsOf(step),
                                .clusterScope = step.has(Qualifier::WideScope),
                                .drop = step.command.op == Op::MbarrierArriveDrop};
  if (step.has(Qualifier::ExpectTx)) {
    arrival.expectedBytes = expectedBytes(step, lanes);
  } else if (operandCount(step) > 2) {
    arrival.count = sumOver(step, 2, lanes);
    step.world.result.signalTaint |= step.read(2).taint();
  }
  noteUse(step, address, &exec::MbarrierUse::signals);
  return step.machine().mbarriers.arrive(step.actor(lanes), address, arrival);
}

void initialise(const Step& step, LaneMask lanes, sync::Address address) {
  const Lanes counts = step.read(1);
  step.world.result.signalTaint |= counts.taint();
  step.machine().mbarriers.init(step.actor(lanes), address, counts[sync::firstLane(lanes)]);
  step.world.shared.forget(address, mbarrierBytes);
  step.world.barrierOffsets.insert(sync::offsetOf(address));
  exec::MbarrierUse& use = step.world.session.mbarriers[sync::offsetOf(address)];
  use.offset = sync::offsetOf(address);
  use.init = step.command.site;
}

} // namespace

void useMbarrier(Step& step) {
  const Op op = step.command.op;
  const Targets targets = targetsOf(step);
  if (op != Op::MbarrierInit && op != Op::MbarrierInval && !awaitAll(step, targets))
    return;
  sync::Mbarriers& mbarriers = step.machine().mbarriers;
  const std::uint64_t changesBefore = mbarriers.changes();
  LaneArray tokens{};
  const auto apply = [&](LaneMask lanes, sync::Address address) {
    switch (op) {
    case Op::MbarrierInit: return initialise(step, lanes, address);
    case Op::MbarrierInval:
      step.world.barrierOffsets.erase(sync::offsetOf(address));
      return mbarriers.inval(step.actor(lanes), address);
    case Op::MbarrierExpect:
      return mbarriers.expectBytes(step.actor(lanes), address, expectedBytes(step, lanes));
    case Op::MbarrierComplete:
      return mbarriers.expectBytes(step.actor(lanes), address,
                                   -std::int64_t{sumOver(step, 1, lanes)});
    default:
      const std::uint32_t phase = arrive(step, lanes, address);
      for (const unsigned lane : sync::LanesOf(lanes))
        tokens[lane] = phase;
    }
  };
  for (const auto& [lanes, address] : targets)
    apply(lanes, address);
  if (step.hasDuty(Computes))
    step.write(0, tokens, 0);
  step.world.mayWake |= mbarriers.changes() != changesBefore;
}

// A token is the number of its phase, so both forms of the wait go by parity.
void waitOnMbarrier(Step& step) {
  const SharedOperand barriers = barrierOperand(step);
  // A lone wait may time out, so one whose answer is ignored orders nothing.
  if (!step.hasDuty(Computes) || !awaitAll(step, barriers))
    return;
  // No copy that is modelled leaves a report on its phase.
  for (unsigned part = 1; part < step.partCount(0); ++part)
    step.write(part, 0, 0);
  const Lanes parities = step.read(2);
  step.world.result.signalTaint |= parities.taint();
  AddressArray subjects;
  sync::vectorised([&, odd = truthOf(parities, sync::allLanes, false)] {
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      subjects[lane] = barriers.addresses[lane] << 1 | (odd >> lane & 1);
  });

  const bool spins = step.command.polls;
  if (!spins && !step.mayPoll(subjects[step.firstLane()], false))
    return;

  if (!spins && step.world.plan.peeksFail && !step.warp.hasPeeked) {
    step.warp.hasPeeked = true;
    return step.write(0, 0, 0);
  }
  step.warp.hasPeeked = false;

  LaneMask failed = 0;
  forEachDistinct(subjects, barriers.lanes, [&](LaneMask lanes, std::uint32_t subject) {
    const sync::Address address = subject >> 1;
    const unsigned parity = subject & 1;
    noteUse(step, address, &exec::MbarrierUse::waits);
    if (step.machine().mbarriers.tryWait(step.actor(lanes), address, parity, semanticsOf(step))) {
      step.world.result.phases[address] = {step.machine().mbarriers.phaseOf(address),
                                           step.command.site};
      // A loop that tests several mbarriers has got nowhere until it ends.
      step.warp.effects += spins || !step.world.kernel.onlyWaitsIn(step.command.loop);
      return;
    }
    failed |= lanes;
    if (spins)
      step.block(lanes, {.kind = Wait::Kind::Mbarrier, .address = address, .parity = parity});
  });
  if (!failed || failed == step.lanes)
    return step.write(0, !failed, 0);
  LaneArray passed{};
  for (const unsigned lane : sync::LanesOf(~failed))
    passed[lane] = 1;
  step.write(0, passed, 0);
}

void arriveWhenDone(Step& step) {
  const bool commits = step.command.op == Op::Tcgen05Commit;
  const Targets targets = targetsOf(step);
  if (!awaitAll(step, targets))
    return;
  for (const auto& [lanes, address] : targets) {
    const sync::Actor actor = step.actor(lanes);
    const sync::Unit unit = commits ? sync::Unit::TensorCore : sync::Unit::CpAsync;
    const sync::CompletionId completion = step.has(Qualifier::OnlyReadsOfA)
                                              ? nextReadsOfA(step)
                                              : step.machine().queues.everythingIssued(actor, unit);
    step.machine().mbarriers.signalLater(
        actor, {.barrier = address,
                .completion = completion,
                .arrivals = static_cast<std::uint32_t>(std::popcount(lanes)),
                .holdsPhase = !commits && !step.has(Qualifier::NoInc),
                .releases = commits});
    noteUse(step, address, &exec::MbarrierUse::signals);
  }
}

} // namespace warplint::ptx
