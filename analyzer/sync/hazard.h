// What the sync machine finds. A hazard is a plain record; the rules put it into words.
#pragma once

#include "analyzer/sync/types.h"

#include <optional>
#include <string>
#include <vector>

namespace warplint::sync {

/// One for each rule that the machine serves.
enum class Fault : std::uint8_t {
  ProxyFence,
  TensorMapFence,
  WgmmaFence,
  AsyncWait,
  WarRace,
  RawRace,
  WawRace,
  TmemRace,
  MbarrierInit,
  Deadlock,
  ClusterExit,
  OutOfBounds,
  WarpSyncMask,
  UninitializedRead,
  GlobalRace,
  GridDependency,
};

/// The case within a fault. `Hazard::at` is the second party named, `Hazard::other` the first.
enum class Pattern : std::uint8_t {
  // ProxyFence: a generic access, then an async one.
  StoreThenAsyncRead,
  ReadThenAsyncWrite,        ///< The load may still be in flight.
  PinnedReadThenAsyncWrite,  ///< The load's value was used before the buffer was released.
  StoreThenAsyncWrite,       ///< Two writes.
  BarrierThenAsyncWrite,     ///< The generic write is an mbarrier's `init` or `inval`.
  CpAsyncThenMma,            ///< To wgmma, or through an mbarrier to `tcgen05.mma`.
  CpAsyncWaitThenTcgen05,    ///< Through `wait_group` to `tcgen05.mma`.
  AllocResultThenAsyncWrite, ///< The bytes held the result of `tcgen05.alloc`.

  // TensorMapFence: an edit of a map (none for `MapNeverAcquired`), then a copy through it.
  MapNotReleased,
  MapNotAcquired,
  MapNeverAcquired,

  // WgmmaFence: an access to a register (none before the first wgmma), then the wgmma.
  RegistersNotFenced,

  // AsyncWait: an asynchronous operation, then what disturbs it.
  BufferInFlight, ///< Also under TmemRace.
  RegisterInFlight,
  MapInFlight,
  ExitWithStoreReading,

  // WarRace, RawRace, WawRace and TmemRace: two accesses.
  Unordered,
  LaneSpeaksForWarp,          ///< One lane arrived or issued for its warp, with no warp barrier.
  ConvergedLaneSpeaksForWarp, ///< The same, after an instruction at which the lanes met.
  WarpSpeaksForWarpgroup,     ///< One warp's wgmma wait stood for the other three.
  CtaScopeAcrossCtas,         ///< Ordered across CTAs only by a release of CTA scope.
  RemoteStoreAtCtaScope,      ///< The same, and it had to publish a store to another CTA.
  OrderThroughCompletion,     ///< Ordered only by the end of a copy that was issued in between.
  CtaScopeAtomics,            ///< Strong accesses from two CTAs, one of them of CTA scope.
  MixedSizeAtomics,           ///< Strong accesses that overlap only in part.
  SameValueStores,
  MaybeSameValueStores, ///< One instruction, and values that are not known.
  VolatileExchange,
  OverwriteAfterMeeting, ///< A lane's read, a shuffle or vote, then another lane's write.
  DataDependentIndices,  ///< Both addresses come from data, and may never meet.
  LiveBarrierReused,     ///< An mbarrier's `init`, then a data write with no `inval` between.
  IdleBarrierReused,     ///< The same, but no phase ever ended on it.

  // TmemRace only.
  NoTcgen05Fence,
  NoTcgen05FenceRelaxed,
  TensorCoreOrder, ///< One thread's mma and cp, in an order that the ISA does not promise.
  LoadNotAwaited,
  PinnedLoadNotAwaited,
  UsedBeforeAlloc, ///< A `tcgen05.alloc`, then a use of its columns that it is not ordered before.

  // MbarrierInit: the `init` (none for `NeverInitialised`), then a use.
  NeverInitialised,
  InitNotVisible,
  InitNotFenced,        ///< Only a relaxed cluster barrier lies between.
  InvalWithLastArrival, ///< An arrival that nobody waited for, then the `inval`.
  InvalidCount,         ///< An `init` with a count that no mbarrier can hold, then a use.
  LiveBarrierReinit,    ///< An `init`, then another with no `inval` between.
  IdleBarrierReinit,    ///< The same, but nothing had arrived on it.

  // Deadlock.
  Hang,             ///< `at` waits for ever; `waits` lists everyone who does.
  DivergentBarrier, ///< Lanes of one warp at two aligned barriers.
  BarrierMisuse,    ///< Counts that differ, a bad id, a second arrival at the cluster barrier.
  RepeatedArrival,  ///< A warp counts twice in one round of a numbered barrier.
  Oversubscribed,   ///< An arrival, then one of the next round that could have taken its place.
  RegisterPool,     ///< A `setmaxnreg.inc` that the CTA's registers cannot meet.
  TooManyArrivals,
  ByteCount,     ///< `expect_tx` does not fit the copies that signal the phase.
  PhaseOverrun,  ///< A wait, then the arrival that can end the next phase before it is seen.
  ExitedThreads, ///< A barrier with a count that only exited threads could fill.

  // ClusterExit: a remote access, then the exit of the CTA that it targets.
  AccessAfterExit,
  ArriveAfterExit,
  AccessBeforeStart, ///< `at` is the remote access.
  AllocBeforeStart,  ///< `at` allocates tensor memory for a pair of CTAs.

  // OutOfBounds.
  OutsideSharedMemory,
  OutsideTensorMemory,

  // WarpSyncMask.
  MaskOmitsLane,       ///< A lane runs the instruction with a mask that leaves it out.
  MaskNamesAbsentLane, ///< Where a lane of the mask is stuck, then the instruction.

  // UninitializedRead: the use, then the read.
  UninitializedValue,

  // GlobalRace: two accesses. `Unordered` and `CtaScopeAtomics` serve it too.
  LanesUnordered,     ///< A store, then an access by another lane of the warp.
  LaneOverwritesLoad, ///< A load, then a store by another lane of the warp.
  BlocksUnordered,
  BlocksStoreOneCell,
  FlagNotReleased,   ///< `timeline` holds the write of the flag.
  FlagNotAcquired,   ///< `timeline` holds the read of the flag.
  LoadNotReleased,   ///< As `FlagNotReleased`, but the first access only reads.
  GlobalNotFenced,   ///< Under ProxyFence: a generic write, then a bulk copy.
  BulkStoreInFlight, ///< Under AsyncWait: a bulk store, then an access to its destination.

  // GridDependency: an access that no `griddepcontrol.wait` precedes.
  StoreBeforeGridWait,
  LoadBeforeGridWait, ///< `other` touches the same buffer after a wait.
  PathWithoutGridWait,
  NoGridWait,
};

/// How far a pattern can be trusted to be a bug. `Strict` is reported only under `--strict`.
enum class Level : std::uint8_t { Strict, Warning, Error };
Level levelOf(Pattern pattern);

enum class Action : std::uint8_t { Read, Write, Update, Init, Inval, Arrive, Wait, Fence, Exit };

/// One side of a hazard: a thread at an instruction.
struct Party {
  SiteId site = noSite;
  Action action = Action::Read;
  Unit unit = Unit::Thread;
  std::uint32_t cta = 0;
  /// Within the CTA.
  std::uint32_t warp = 0;
  std::uint32_t lane = 0;
  Trips trips;
};

/// The bytes, or tensor-memory columns, that a hazard is about.
struct Extent {
  Space space = Space::Shared;
  Address address = 0;
  std::uint32_t size = 0;
};

/// A warp that can never go on.
struct StuckWait {
  Party waiter;
  /// Such as "barrier 1" or "the mbarrier at offset 1024".
  std::string object;
  /// Such as "128 of 256 threads have arrived".
  std::string state;
};

struct Hazard {
  Fault fault = Fault::RawRace;
  Pattern pattern = Pattern::Unordered;
  /// Where the finding is placed: the later of two accesses.
  Party at;
  std::optional<Party> other;
  std::optional<Extent> extent;
  /// A clause with the figures of this case, such as "the phase expects 8192 bytes and gets 4096".
  std::string detail;
  /// For a wrong arrival or byte count: the one that would fit, if it is known.
  std::optional<std::uint64_t> fittingCount;
  /// For an operation in flight that signals an mbarrier: the wait that would cover it.
  struct Phase {
    Address barrier = 0;
    std::uint32_t index = 0;
  };
  std::optional<Phase> awaited;
  /// What had to be assumed. A hazard with a guess is a warning at most.
  std::vector<std::string> guesses;
  /// The last synchronisation of the two warps, with both parties, in the order of the run.
  std::vector<Party> timeline;
  std::vector<StuckWait> waits;

  /// The pattern's level, lowered if there is a guess.
  Level level() const;
};

} // namespace warplint::sync
