// One warp of a run: its registers, and where its lanes are.
#pragma once

#include "analyzer/explore/terms.h"
#include "analyzer/ptx/loop_order.h"
#include "analyzer/ptx/run/loop_watch.h"
#include "analyzer/ptx/run/wgmma_registers.h"
#include "analyzer/sync/barriers.h"
#include "analyzer/sync/completions.h"

namespace warplint::ptx {

using sync::LaneMask;

/// What blocked lanes wait for. When it comes, they run their command again.
struct Wait {
  enum class Kind : std::uint8_t {
    None,
    Barrier,  ///< The release of `ticket`.
    Mbarrier, ///< `address` to be initialised, and if there is a `parity`, that phase to end.
    Lanes,    ///< The other lanes of `mask`.
    Poll,     ///< Anything to differ from the time of `changes`.
  };

  Kind kind = Kind::None;
  sync::BarrierTicket ticket;
  sync::Address address = 0;
  std::optional<unsigned> parity;
  LaneMask mask = 0;
  std::uint64_t changes = 0;
  /// It polls memory that only another cluster could change.
  bool isExternal = false;
};

/// Lanes at the same command.
struct Strand {
  Pc pc = 0;
  LaneMask lanes = 0;
  /// Of each enclosing loop, by depth.
  std::array<std::uint32_t, maxLoopDepth> trips{};
  /// Data has chosen the way up to this command, so what is computed before it depends on data.
  Pc steeredByDataUntil = 0;
  /// One bit for each depth at which it is in the middle of a very long loop.
  std::uint16_t fastForwarding = 0;
  /// Its last poll failed, so the next back edge is no new trip.
  bool spun = false;
  /// It may run although lanes earlier in the program are blocked.
  bool detached = false;
  /// Nothing else could run, so it goes on without what it waited for.
  bool forced = false;
  Wait wait;

  /// Whether it is in the middle of any of the `depth` loops that hold its command.
  bool isFastForwarding(unsigned depth) const { return fastForwarding & ((1U << depth) - 1); }
  bool isBlocked() const { return wait.kind != Wait::Kind::None; }
};

/// The last poll at one command.
struct Poll {
  Pc pc = 0;
  std::uint64_t subject = 0;
  std::uint64_t effects = 0;
  std::uint64_t changes = 0;
};

/// The term that a register holds in some lanes.
struct Derivation {
  explore::TermId term = explore::noTerm;
  LaneMask lanes = 0;
};

struct Warp {
  sync::WarpId id = 0;
  unsigned cta = 0;
  /// Within its CTA.
  unsigned index = 0;
  LaneMask live = 0;
  exec::Registers registers;
  llvm::SmallVector<Strand, 2> strands;
  bool isQueued = false;

  /// Counts what it has done besides polling.
  std::uint64_t effects = 0;
  llvm::SmallVector<Poll, 2> polls;
  /// Its last wait was made to fail.
  bool hasPeeked = false;
  bool isTraced() const { return !derivations.empty(); }
  /// Of a warp whose decisions are recorded: how each register was computed. Else empty.
  std::vector<Derivation> derivations;
  /// The commands whose outcome has been forced.
  llvm::SmallVector<Pc, 2> forced;
  /// Of the long loops that it has been in.
  std::map<LoopId, LoopWatch> watches;
  std::uint64_t skippedTrips = 0;
  /// The newest from `nextReadsOfA`.
  sync::CompletionId readsOfA = sync::noCompletion;
  /// Only the first warp of a warpgroup has one; the others would say the same.
  std::optional<WgmmaRegisters> wgmma;
};

} // namespace warplint::ptx
