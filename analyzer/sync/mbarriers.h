// mbarriers, and the asynchronous signals on their way to them.
//
// Signals land as late as they can: only when the front end finds that no warp can run. That is the
// schedule under which a missing wait does harm.
#pragma once

#include "analyzer/sync/memory.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <memory>

namespace warplint::sync {

struct MbarrierArrival {
  /// In all, from all the actor's lanes.
  std::uint32_t count = 1;
  /// Added to the expected bytes first.
  std::uint32_t expectedBytes = 0;
  Semantics semantics = Semantics::Ordered;
  bool clusterScope = false;
  /// Also lowers the count of all later phases.
  bool drop = false;
};

/// Names a size that is not known, such as that of the copies through one tensor map.
using SizeId = std::uint64_t;

/// What an asynchronous operation does to an mbarrier when it ends.
struct Signal {
  Address barrier = 0;
  CompletionId completion = noCompletion;
  std::uint32_t bytes = 0;
  /// Set in place of `bytes`. A phase that gets such a signal does not count bytes: it ends once
  /// its arrivals are in and nothing else can move.
  std::optional<SizeId> unknownBytes;
  std::uint32_t arrivals = 0;
  /// The arrivals are added to the pending count at once, so that they only hold the phase open.
  bool holdsPhase = false;
  /// The ISA promises that it publishes its issuer's past, as `tcgen05.commit` does. Any other
  /// signal does so only in practice, since it cannot land before it is issued.
  bool releases = false;
};

/// The bytes of one phase in which some sizes were not known.
struct PhaseLedger {
  /// The last `expect_tx` of the phase, and how many there were.
  Party expecter;
  unsigned expectations = 0;
  Address barrier = 0;
  /// Expected, less those that came with a known size.
  std::int64_t bytes = 0;
  llvm::SmallVector<SizeId, 4> copies;
};

class Mbarriers {
public:
  Mbarriers(const Config& config, Meter& meter, Threads& threads, Completions& completions,
            Memory& memory, Lifetimes& lifetimes, HazardLog& log)
      : config_(config), meter_(meter), threads_(threads), completions_(completions),
        memory_(memory), lifetimes_(lifetimes), log_(log) {}

  void init(const Actor& actor, Address address, std::uint32_t count);
  void inval(const Actor& actor, Address address);
  /// `fence.mbarrier_init`.
  void fenceInits(const Actor& actor);

  /// Every operation below needs an initialised barrier. Let the actor wait until there is one: if
  /// that never comes, `reportHang` says so.
  bool exists(Address address) const { return barriers_.contains(address); }
  /// Returns the phase that the arrival counted towards.
  std::uint32_t arrive(const Actor& actor, Address address, const MbarrierArrival& arrival);
  /// `expect_tx`, or `complete_tx` with negative bytes.
  void expectBytes(const Actor& actor, Address address, std::int64_t bytes);
  void signalLater(const Actor& actor, const Signal& signal);

  /// Whether a wait for the phase of this parity would pass now.
  bool hasEnded(Address address, unsigned parity) const;
  /// If `hasEnded`: acquires that phase and returns true.
  bool tryWait(const Actor& actor, Address address, unsigned parity,
               Semantics semantics = Semantics::Ordered);
  std::uint32_t phaseOf(Address address) const { return barrierAt(address).phase; }
  /// Grows with each `init` and each phase that ends.
  std::uint64_t changes() const { return changes_; }

  /// Lands the oldest signal. False if there is none.
  bool landOldest();
  /// Ends the oldest phase that waits only for bytes of unknown size. False if there is none.
  bool endUncountedPhase();

  StuckWait describe(const Actor& waiter, Address address) const;
  /// Reports the cause of a wait that hangs, if it lies in this barrier's set-up: no `init`, or a
  /// byte count that does not fit. False if it does not.
  bool reportHang(const Actor& waiter, Address address);
  /// For a phase that hangs: its `init`, and the count that its arrivals would fill.
  void explainHang(Address address, Hazard& hazard) const;

  const std::vector<PhaseLedger>& ledgers() const { return ledgers_; }

private:
  struct Event {
    Actor actor;
    Time time = 0;
  };
  struct Barrier {
    std::uint32_t phase = 0;
    std::int64_t expected = 0;
    std::int64_t pending = 0;
    std::int64_t bytesDue = 0;
    std::int64_t bytesExpected = 0;
    PhaseLedger ledger;
    /// The phase has had a signal of unknown size.
    bool isUncounted = false;
    /// Of what is on its way to it.
    std::uint64_t signalsInFlight = 0;
    std::int64_t bytesInFlight = 0;

    Event init;
    std::uint32_t initialCount = 0;
    AccessId initAccess = AccessRecord::none;
    /// When the initialising thread ran `fence.mbarrier_init`; 0 if it has not.
    Time initFence = 0;
    /// All that has been released on it, and the same at the end of the last phase.
    Clock released;
    Clock ended;
    CompletionId currentPhase = noCompletion;
    CompletionId lastPhase = noCompletion;
    /// The waits that have seen the last phase end, one for each warp.
    llvm::SmallVector<Event, 4> waits;
    Event lastArrival;
  };
  struct InFlight {
    Signal signal;
    Event issue;
    /// Null if order is not checked.
    std::unique_ptr<Clock> clock;
  };

  Barrier& barrierAt(Address address) const { return *barriers_.at(address); }
  Barrier& use(const Actor& actor, Address address, Action action);
  void judgeInit(const Actor& actor, Address address, const Barrier& barrier, Action action);
  void judgeReinit(const Actor& actor, Address address);
  void addExpectedBytes(const Actor& actor, Barrier& barrier, std::int64_t bytes);
  std::size_t bytesOfBarrier() const;
  std::size_t bytesOfFlight() const;
  void land(const InFlight& flight);
  void settle(Address address);
  void takeArrivals(const Event& event, Address address, std::uint32_t count);
  void endPhaseIfDone(Address address, Barrier& barrier);
  void endPhase(Address address, Barrier& barrier);
  void judgeOverrun(Address address, const Barrier& barrier);
  void reportByteCount(Address address, const Barrier& barrier, std::int64_t delivered);
  void noteWait(const Actor& actor, Barrier& barrier);

  const Config& config_;
  Meter& meter_;
  Threads& threads_;
  Completions& completions_;
  Memory& memory_;
  Lifetimes& lifetimes_;
  HazardLog& log_;
  /// By address. The wide key keeps every address clear of the values that the map reserves.
  llvm::DenseMap<std::uint64_t, std::unique_ptr<Barrier>> barriers_;
  /// Those whose phase has had a signal of unknown size, oldest first.
  std::vector<Address> uncounted_;
  std::deque<InFlight> inFlight_;
  std::vector<PhaseLedger> ledgers_;
  std::uint64_t changes_ = 0;
};

} // namespace warplint::sync
