// Vector clocks with one entry per warp, and exceptions for lanes that act alone.
#pragma once

#include "analyzer/sync/types.h"

#include <llvm/ADT/SmallVector.h>

namespace warplint::sync {

/// Counts the synchronising steps of one warp, from 1.
using Time = std::uint32_t;

/// All that some lanes of a warp did up to a time.
struct Stamp {
  WarpId warp = 0;
  LaneMask lanes = 0;
  Time time = 0;
};

/// How firmly one event is known to come before another. Only `Exact` is what the ISA promises;
/// shipped code relies on the others.
enum class Order : std::uint8_t {
  None,
  Lockstep,  ///< Another lane of the warp synchronised later.
  Warpgroup, ///< Another warp of the warpgroup saw a later wgmma finish.
  Converged, ///< As `Lockstep`, and the lanes met in between.
  Exact,
};

/// The latest time of each warp, for an order that does not tell lanes apart.
class WarpTimes {
public:
  Time operator[](WarpId warp) const { return warp < times_.size() ? times_[warp] : 0; }
  void raise(WarpId warp, Time time);
  void join(const WarpTimes& other);

private:
  llvm::SmallVector<Time, 16> times_;
};

/// A set of past events, closed under program order.
class Knowledge {
public:
  /// The lanes of `warp` whose events at `time` are known at the level `least` or better.
  LaneMask knownLanes(WarpId warp, Time time, Order least) const;
  /// The latest time of `warp` that is known at any level.
  Time latest(WarpId warp) const;
  /// How many entries hold for only some lanes of a warp. Each makes a join longer.
  std::size_t partialEntries() const { return lanes_.size(); }

  void learn(const Stamp& stamp);
  /// `level` is below `Exact`.
  void learnLoosely(WarpId warp, Time time, Order level);
  void join(const Knowledge& other);
  /// Joins all but the warps in [first, last).
  void joinExcept(const Knowledge& other, WarpId first, WarpId last);

private:
  /// For all lanes, indexed by `Order` less one.
  using Levels = std::array<Time, 4>;

  Levels& levelsOf(WarpId warp);
  void dropSupersededStamps();
  /// The search for the stamps of its warp starts at `from`. Returns where they start.
  std::size_t learnLanes(const Stamp& stamp, std::size_t from);

  llvm::SmallVector<Levels, 16> warps_;
  /// Later than the warp's exact time. Sorted by warp; those of one warp have disjoint lanes.
  llvm::SmallVector<Stamp, 4> lanes_;
};

/// What a thread knows of the past.
struct Clock {
  /// What happens before it.
  Knowledge seen;
  /// What happens before a proxy fence that happens before it.
  Knowledge fenced;
  /// The same for accesses to another CTA's memory, which a fence of CTA scope does not cover.
  Knowledge fencedRemote;
  /// What has certainly run, whether or not its effects are visible.
  WarpTimes executed;
  /// As `seen`, leaving out the edges that the ISA does not promise: releases whose scope is too
  /// narrow for the CTA they go to, and the issuer's past at the end of a copy.
  WarpTimes promised;

  void join(const Clock& other);
  /// Joins for an edge that the ISA does not promise.
  void joinUnpromised(const Clock& other);

  /// About what one takes once it has heard from all of `warps`.
  static constexpr std::size_t bytesFor(unsigned warps) {
    constexpr std::size_t timesPerWarp = 14;
    return sizeof(Clock) + warps * timesPerWarp * sizeof(Time);
  }
};

} // namespace warplint::sync
