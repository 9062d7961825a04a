// The parts of the machine one by one. The lit tests cover the patterns, through the PTX front end.
#include "analyzer/sync/machine.h"

#include <gtest/gtest.h>

namespace warplint::sync {
namespace {

using Patterns = std::vector<Pattern>;

constexpr Address mbarrier = 1024;

/// Two warps in each CTA. Every action is at a site of its own.
class Scene {
public:
  explicit Scene(unsigned ctas = 1) : machine({.ctas = ctas, .threadsPerCta = 2 * warpSize}) {}

  Actor warp(WarpId id) { return {.warp = id, .site = ++site_}; }
  Actor lane(WarpId id) { return warp(id).withLanes(1); }

  void access(WarpId id, Action action, Range range = {0, 4}) {
    machine.memory.access(lane(id), {.action = action}, range);
  }

  void barrier() {
    machine.barriers.arrive(warp(0), {});
    const BarrierTicket ticket = machine.barriers.arrive(warp(1), {});
    ASSERT_TRUE(machine.barriers.pass(warp(0), ticket));
    ASSERT_TRUE(machine.barriers.pass(warp(1), ticket));
  }

  void clusterBarrier() {
    for (WarpId id = 0; id < machine.config.warps(); ++id)
      machine.barriers.arriveAtCluster(warp(id), Semantics::Ordered);
    for (WarpId id = 0; id < machine.config.warps(); ++id)
      ASSERT_TRUE(machine.barriers.pass(warp(id), machine.barriers.clusterTicket(warp(id))));
  }

  void initialise(std::uint32_t count) {
    machine.mbarriers.init(lane(0), mbarrier, count);
    barrier();
  }

  void load(std::uint32_t bytes) {
    const CompletionId copy = machine.newCopy();
    machine.memory.access(lane(0), {.action = Action::Write, .unit = Unit::Bulk}, {0, bytes}, copy);
    machine.mbarriers.signalLater(lane(0), {mbarrier, copy, bytes});
  }

  void exitAll() {
    for (WarpId id = 0; id < machine.config.warps(); ++id)
      machine.exit(warp(id));
    machine.finish();
  }

  Patterns patterns() const {
    Patterns found;
    for (const Hazard& hazard : machine.log.hazards())
      found.push_back(hazard.pattern);
    return found;
  }
  const Hazard& hazard() const { return machine.log.hazards().at(0); }

  Machine machine;

private:
  SiteId site_ = 0;
};

TEST(Memory, ARaceNamesBothPartiesAndTheBytesThatTheyShare) {
  Scene run;
  run.access(0, Action::Write, {0, 16});
  run.access(1, Action::Read, {12, 8});
  ASSERT_EQ(run.patterns(), Patterns{Pattern::Unordered});
  EXPECT_EQ(run.hazard().fault, Fault::RawRace);
  EXPECT_EQ(run.hazard().at.warp, 1U);
  EXPECT_EQ(run.hazard().other->warp, 0U);
  EXPECT_EQ(run.hazard().extent->address, 12U);
  EXPECT_EQ(run.hazard().extent->size, 4U);
}

TEST(Memory, NeighbouringBytesAndTwoReadsDoNotConflict) {
  Scene run;
  run.access(0, Action::Write, {0, 1});
  run.access(1, Action::Write, {1, 1});
  run.access(0, Action::Read, {8, 4});
  run.access(1, Action::Read, {8, 4});
  EXPECT_EQ(run.patterns(), Patterns{});
}

TEST(Memory, ForgottenAccessesRaceWithNothingButTheirBytesStayWritten) {
  Scene run;
  run.access(0, Action::Write);
  run.machine.memory.forgetAccesses();
  run.access(1, Action::Read);
  EXPECT_EQ(run.patterns(), Patterns{});
  // Had the read met unwritten bytes, it would count as meant to follow this write.
  run.access(0, Action::Write);
  EXPECT_EQ(run.hazard().fault, Fault::WarRace);
}

TEST(Memory, AGuessedSizeGivesNoError) {
  Scene run;
  run.access(1, Action::Write);
  run.machine.memory.access(run.lane(0), {.unit = Unit::Bulk, .guessed = true}, {0, 64},
                            run.machine.queues.issue(run.lane(0), Unit::Bulk));
  EXPECT_EQ(run.hazard().level(), Level::Warning);
}

TEST(Barriers, HoldUntilTheCountIsReached) {
  Scene run;
  const BarrierTicket ticket = run.machine.barriers.arrive(run.warp(0), {.id = 3, .threads = 64});
  EXPECT_FALSE(run.machine.barriers.pass(run.warp(0), ticket));
  run.machine.barriers.arrive(run.warp(1), {BarrierArrival::Kind::Arrive, 3, 64});
  EXPECT_TRUE(run.machine.barriers.pass(run.warp(0), ticket));
}

TEST(Barriers, DoNotWaitForThreadsThatHaveExited) {
  Scene run;
  const BarrierTicket ticket = run.machine.barriers.arrive(run.warp(0), {});
  run.machine.exit(run.warp(1));
  EXPECT_TRUE(run.machine.barriers.pass(run.warp(0), ticket));
  EXPECT_EQ(run.patterns(), Patterns{});
}

TEST(Barriers, ASecondArrivalInOneRoundCountsToo) {
  Scene run;
  const BarrierArrival arrival{BarrierArrival::Kind::Arrive, 1, 64};
  const BarrierTicket ticket = run.machine.barriers.arrive(run.warp(0), arrival);
  EXPECT_FALSE(ticket->released);
  run.machine.barriers.arrive(run.warp(0), arrival);
  EXPECT_TRUE(ticket->released);
  EXPECT_EQ(run.patterns(), Patterns{});
}

TEST(Mbarriers, ParityOneOfAFreshBarrierPassesAndAcquiresNothing) {
  Scene run;
  run.initialise(2);
  run.access(0, Action::Write);
  run.machine.mbarriers.arrive(run.lane(0), mbarrier, {});
  EXPECT_FALSE(run.machine.mbarriers.tryWait(run.warp(1), mbarrier, 0));
  EXPECT_TRUE(run.machine.mbarriers.tryWait(run.warp(1), mbarrier, 1));
  run.access(1, Action::Read);
  EXPECT_EQ(run.patterns(), Patterns{Pattern::Unordered});
}

TEST(Mbarriers, ADroppedArrivalLowersLaterPhases) {
  Scene run;
  run.initialise(2);
  run.machine.mbarriers.arrive(run.lane(1), mbarrier, {.drop = true});
  EXPECT_EQ(run.machine.mbarriers.arrive(run.lane(0), mbarrier, {}), 0U);
  EXPECT_EQ(run.machine.mbarriers.arrive(run.lane(0), mbarrier, {}), 1U);
  EXPECT_TRUE(run.machine.mbarriers.hasEnded(mbarrier, 1));
}

TEST(Mbarriers, ACopyLandsOnlyWhenNothingElseCanRun) {
  Scene run;
  run.initialise(1);
  run.load(64);
  run.machine.mbarriers.arrive(run.lane(0), mbarrier, {.expectedBytes = 64});
  EXPECT_FALSE(run.machine.mbarriers.hasEnded(mbarrier, 0));
  EXPECT_TRUE(run.machine.advance());
  EXPECT_TRUE(run.machine.mbarriers.tryWait(run.warp(1), mbarrier, 0));
  run.access(1, Action::Read);
  EXPECT_EQ(run.patterns(), Patterns{});
}

TEST(Mbarriers, AHangNamesTheCountThatWouldFit) {
  for (const bool bytes : {false, true}) {
    Scene run;
    run.initialise(bytes ? 1 : 3);
    run.machine.mbarriers.arrive(run.lane(0), mbarrier, {.expectedBytes = bytes ? 128U : 64U});
    run.load(64);
    while (run.machine.advance()) {
    }
    const Blocked waiter{.actor = run.warp(1), .mbarrier = mbarrier};
    run.machine.reportDeadlock({&waiter, 1});
    ASSERT_EQ(run.patterns(), Patterns{bytes ? Pattern::ByteCount : Pattern::Hang});
    EXPECT_EQ(run.hazard().fittingCount, bytes ? 64U : 1U);
  }
}

TEST(Flags, OrderOnlyWithBothReleaseAndAcquire) {
  for (const Semantics write : {Semantics::Relaxed, Semantics::Ordered})
    for (const Semantics read : {Semantics::Relaxed, Semantics::Ordered}) {
      Scene run;
      run.access(0, Action::Write);
      run.machine.flags.write(run.lane(0), 512, write);
      run.machine.flags.read(run.lane(1), 512, read);
      run.access(1, Action::Read);
      EXPECT_EQ(run.patterns().empty(), write == Semantics::Ordered && read == Semantics::Ordered);
    }
}

TEST(Flags, FencesTurnRelaxedAccessesIntoAReleaseAndAnAcquire) {
  Scene run;
  run.access(0, Action::Write);
  run.machine.threads.releaseFence(run.lane(0));
  run.machine.flags.write(run.lane(0), 512, Semantics::Relaxed);
  run.machine.flags.read(run.lane(1), 512, Semantics::Relaxed);
  run.machine.threads.acquireFence(run.lane(1));
  run.access(1, Action::Read);
  EXPECT_EQ(run.patterns(), Patterns{});
}

TEST(TensorMaps, EachCtaNeedsItsOwnAcquire) {
  Scene run(2);
  TensorMaps& maps = run.machine.tensorMaps;
  maps.edit(run.lane(0), 0x1000);
  maps.release(run.lane(0));
  maps.acquire(run.lane(0), 0x1000);
  run.clusterBarrier();
  maps.use(run.lane(1), 0x1000, run.machine.newCopy());
  EXPECT_EQ(run.patterns(), Patterns{});
  maps.use(run.lane(2), 0x1000, run.machine.newCopy());
  EXPECT_EQ(run.patterns(), Patterns{Pattern::MapNotAcquired});
}

TEST(Lifetimes, ARemoteAccessMustEndBeforeItsTargetExits) {
  for (const bool barrierAtExit : {false, true}) {
    Scene run(2);
    run.clusterBarrier();
    run.access(0, Action::Read, {inCta(1, 0), 4});
    if (barrierAtExit)
      run.clusterBarrier();
    run.exitAll();
    EXPECT_EQ(run.patterns(), barrierAtExit ? Patterns{} : Patterns{Pattern::AccessAfterExit});
  }
}

} // namespace
} // namespace warplint::sync
