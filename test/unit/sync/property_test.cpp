// Random runs go through the machine and through a brute-force model, step by step. The machine
// must stay silent as long as the model does, and report the first access that the model rejects.
// Most faulty accesses are dropped before they run, so that runs grow long.
#include "analyzer/sync/machine.h"
#include "test/unit/sync/reference_model.h"

#include <gtest/gtest.h>

#include <random>

namespace warplint::sync {
namespace {

using test::ReferenceModel;
using Events = ReferenceModel::Events;

constexpr unsigned warps = 3;
constexpr unsigned words = 128;
constexpr unsigned wordSize = 4;
constexpr unsigned arrivalsPerPhase = 2;
constexpr Address threadBarrier = 4096;
constexpr Address copyBarrier = 4104;

class RandomRun {
public:
  explicit RandomRun(unsigned seed) : random_(seed) {
    const Actor leader{.lanes = 1, .site = 0};
    machine_.mbarriers.init(leader, threadBarrier, arrivalsPerPhase);
    machine_.mbarriers.init(leader, copyBarrier, 1);
    barrier(std::vector(warps, Role::Sync));
  }

  bool isOver() const { return faulty_ || model_.isFull(); }
  bool modelFoundFault() const { return faulty_; }
  unsigned accessesRun() const { return accessesRun_; }
  const std::string& trace() const { return trace_; }

  /// An overrun phase is a fault of its own, and no matter of happens-before.
  bool machineFoundFault() const {
    return std::ranges::any_of(machine_.log.hazards(), [](const Hazard& hazard) {
      return hazard.pattern != Pattern::PhaseOverrun;
    });
  }

  void step() {
    const Actor actor{.warp = below(warps), .lanes = randomLanes(), .site = ++site_};
    const Actor single = actor.withLanes(laneBit(firstLane(actor.lanes)));
    switch (below(20)) {
    case 0:
    case 1: return randomBarrier();
    case 2: return syncLanes(actor);
    case 3:
    case 4: return fence(actor);
    case 5: return arrive(actor);
    case 6: return waitForPhase(actor, threadBarrier);
    case 7: return waitForPhase(actor, copyBarrier);
    case 8: return commit(actor, below(2) ? Unit::CpAsync : Unit::Bulk);
    case 9: return waitForGroups(actor, below(2) ? Unit::CpAsync : Unit::Bulk, below(2));
    case 10: return laneAccess(actor, {.action = Action::Write, .unit = Unit::CpAsync});
    case 11: return bulkCopy(single, Action::Read);
    case 12: return bulkCopy(single, Action::Write);
    case 13: return laneAccess(actor, {.action = Action::Update, .strength = Strength::Strong});
    case 14:
    case 15:
    case 16: return laneAccess(actor, {.action = Action::Write});
    default: return laneAccess(actor, {.action = Action::Read});
    }
  }

private:
  enum class Role { Absent, Arrive, Sync };
  struct Queue {
    Events issued;
    /// All that was issued up to each commit.
    std::vector<Events> groups;
  };
  struct Phases {
    unsigned ended = 0;
    unsigned arrivals = 0;
    Events released;
    Events lastEnded;
  };

  unsigned below(unsigned bound) { return random_() % bound; }
  static unsigned threadOf(const Actor& actor, unsigned lane) {
    return actor.warp * warpSize + lane;
  }

  LaneMask randomLanes() {
    constexpr LaneMask masks[] = {allLanes, allLanes, allLanes, allLanes,  1,
                                  1,        2,        0xffff,   0xaaaaaaaa};
    return masks[below(std::size(masks))];
  }

  void note(const Actor& actor, const std::string& what) {
    trace_ += "warp " + std::to_string(actor.warp) + ", lanes " +
              std::bitset<warpSize>(actor.lanes).to_string() + ": " + what + "\n";
  }

  Events released(const Actor& actor) {
    Events all;
    for (const unsigned lane : LanesOf(actor.lanes))
      all |= model_.past(threadOf(actor, lane));
    return all;
  }

  void acquire(const Actor& actor, const Events& events) {
    for (const unsigned lane : LanesOf(actor.lanes))
      model_.past(threadOf(actor, lane)) |= events;
  }

  void barrier(const std::vector<Role>& roles) {
    const unsigned threads = (warps - std::ranges::count(roles, Role::Absent)) * warpSize;
    Events all;
    BarrierTicket ticket;
    for (WarpId warp = 0; warp < warps; ++warp) {
      if (roles[warp] == Role::Absent)
        continue;
      const Actor actor{.warp = warp, .site = site_};
      const bool waits = roles[warp] == Role::Sync;
      note(actor, waits ? "bar.sync" : "bar.arrive");
      all |= released(actor);
      ticket = machine_.barriers.arrive(
          actor, {.kind = waits ? BarrierArrival::Kind::Sync : BarrierArrival::Kind::Arrive,
                  .threads = threads});
    }
    for (WarpId warp = 0; warp < warps; ++warp)
      if (roles[warp] == Role::Sync) {
        EXPECT_TRUE(machine_.barriers.pass({.warp = warp, .site = site_}, ticket));
        acquire({.warp = warp}, all);
      }
  }

  void randomBarrier() {
    std::vector<Role> roles(warps);
    for (Role& role : roles)
      role = static_cast<Role>(std::min(below(5), 2U));
    barrier(roles);
  }

  void syncLanes(const Actor& actor) {
    note(actor, "bar.warp.sync");
    machine_.threads.syncLanes(actor);
    acquire(actor, released(actor));
  }

  void fence(const Actor& actor) {
    note(actor, "proxy fence");
    machine_.threads.proxyFence(actor);
    for (const unsigned lane : LanesOf(actor.lanes))
      model_.proxyFence(threadOf(actor, lane));
  }

  void countArrival(Address address, const Events& events, unsigned perPhase) {
    Phases& phases = phases_[address];
    phases.released |= events;
    if (++phases.arrivals % perPhase == 0) {
      ++phases.ended;
      phases.lastEnded = phases.released;
    }
  }

  void arrive(const Actor& actor) {
    note(actor, "mbarrier.arrive");
    machine_.mbarriers.arrive(actor, threadBarrier, {});
    countArrival(threadBarrier, released(actor), arrivalsPerPhase);
  }

  void waitForPhase(const Actor& actor, Address address) {
    note(actor, "wait on " + std::to_string(address));
    const Phases& phases = phases_[address];
    EXPECT_FALSE(machine_.mbarriers.hasEnded(address, phases.ended % 2));
    EXPECT_TRUE(machine_.mbarriers.tryWait(actor, address, (phases.ended + 1) % 2));
    acquire(actor, phases.lastEnded);
  }

  void commit(const Actor& actor, Unit unit) {
    note(actor, unit == Unit::Bulk ? "bulk commit" : "commit");
    machine_.queues.commit(actor, unit);
    for (const unsigned lane : LanesOf(actor.lanes)) {
      Queue& queue = queues_[{threadOf(actor, lane), unit}];
      queue.groups.push_back(queue.issued);
    }
  }

  void waitForGroups(const Actor& actor, Unit unit, unsigned keep) {
    note(actor, (unit == Unit::Bulk ? "bulk wait " : "wait ") + std::to_string(keep));
    machine_.queues.wait(actor, unit, keep);
    for (const unsigned lane : LanesOf(actor.lanes)) {
      const std::vector<Events>& groups = queues_[{threadOf(actor, lane), unit}].groups;
      if (groups.size() > keep)
        model_.past(threadOf(actor, lane)) |= groups[groups.size() - keep - 1];
    }
  }

  /// Whether the accesses of one instruction are to be run.
  bool admit(const std::vector<ReferenceModel::Access>& accesses) {
    bool faulty = false;
    for (std::size_t index = 0; index < accesses.size(); ++index) {
      faulty |= model_.isFaulty(accesses[index]);
      for (std::size_t other = 0; other < index; ++other)
        faulty |= ReferenceModel::conflict(accesses[other], accesses[index]);
    }
    if (faulty && below(16) != 0)
      return false;
    faulty_ = faulty;
    ++accessesRun_;
    return true;
  }

  void laneAccess(const Actor& actor, const Traits& traits) {
    constexpr unsigned strides[] = {1, 1, 1, 1, 1, 2, 3, 0};
    const unsigned start = below(4) == 0 ? below(words) : below(words / warpSize) * warpSize;
    const unsigned stride = strides[below(std::size(strides))];
    std::array<Address, warpSize> addresses{};
    std::vector<ReferenceModel::Access> accesses;
    for (const unsigned lane : LanesOf(actor.lanes)) {
      const unsigned word = (start + lane * stride) % words;
      addresses[lane] = word * wordSize;
      accesses.push_back({.thread = threadOf(actor, lane),
                          .firstWord = word,
                          .writes = traits.action != Action::Read,
                          .atomic = traits.action == Action::Update});
    }
    if (!admit(accesses))
      return;
    const bool async = traits.unit != Unit::Thread;
    note(actor, std::string(async                ? "cp.async"
                            : accesses[0].atomic ? "atom"
                            : accesses[0].writes ? "st"
                                                 : "ld") +
                    " from word " + std::to_string(start) + " by " + std::to_string(stride));
    machine_.memory.access(
        actor, {.traits = traits,
                .completion = async ? machine_.queues.issue(actor, traits.unit) : noCompletion,
                .addresses = addresses.data(),
                .size = wordSize});
    for (const ReferenceModel::Access& access : accesses)
      (async ? queues_[{access.thread, traits.unit}].issued : model_.past(access.thread)) |=
          model_.record(access);
  }

  /// A store joins its thread's queue. A load signals a phase of its own, which ends at once.
  void bulkCopy(const Actor& actor, Action action) {
    const ReferenceModel::Access access{.thread = threadOf(actor, firstLane(actor.lanes)),
                                        .firstWord = below(words / 4) * 4,
                                        .words = 4 * (1 + below(4)),
                                        .writes = action == Action::Write,
                                        .asyncProxy = true};
    if (!admit({access}))
      return;
    note(actor, std::string(access.writes ? "bulk load of " : "bulk store of ") +
                    std::to_string(access.words) + " words at " + std::to_string(access.firstWord));
    const Range range{access.firstWord * wordSize, access.words * wordSize};
    const Traits traits{.action = action, .unit = Unit::Bulk};
    if (!access.writes) {
      machine_.memory.access(actor, traits, range, machine_.queues.issue(actor, Unit::Bulk));
      queues_[{access.thread, Unit::Bulk}].issued |= model_.record(access);
      return;
    }
    const CompletionId copy = machine_.newCopy();
    machine_.mbarriers.arrive(actor, copyBarrier, {.expectedBytes = range.size});
    machine_.memory.access(actor, traits, range, copy);
    machine_.mbarriers.signalLater(actor, {copyBarrier, copy, range.size});
    machine_.advance();
    countArrival(copyBarrier, released(actor) | model_.record(access), 1);
  }

  std::mt19937 random_;
  Machine machine_{{.threadsPerCta = warps * warpSize, .strict = true}};
  ReferenceModel model_{warps * warpSize};
  std::map<std::pair<unsigned, Unit>, Queue> queues_;
  std::map<Address, Phases> phases_;
  SiteId site_ = 0;
  bool faulty_ = false;
  unsigned accessesRun_ = 0;
  std::string trace_;
};

TEST(Property, TheMachineAgreesWithBruteForceHappensBefore) {
  constexpr unsigned runs = 1000;
  constexpr unsigned mostSteps = 120;
  unsigned faultyRuns = 0;
  unsigned accesses = 0;
  for (unsigned seed = 0; seed < runs; ++seed) {
    RandomRun run(seed);
    for (unsigned step = 0; step < mostSteps && !run.isOver(); ++step) {
      run.step();
      ASSERT_EQ(run.machineFoundFault(), run.modelFoundFault()) << "seed " << seed << "\n"
                                                                << run.trace();
    }
    faultyRuns += run.modelFoundFault() ? 1 : 0;
    accesses += run.accessesRun();
  }
  // The generator must keep making both kinds of run, and long ones.
  EXPECT_GT(faultyRuns, runs / 2);
  EXPECT_LT(faultyRuns, runs);
  EXPECT_GT(accesses, 8 * runs);
}

} // namespace
} // namespace warplint::sync
