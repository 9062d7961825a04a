// How a front end sets the sync machine up, and how it says who is acting.
#pragma once

#include "analyzer/sync/types.h"

#include <functional>

namespace warplint::sync {

struct Config {
  unsigned ctas = 1;
  /// Warps are filled in order; the last of each CTA may lack lanes.
  unsigned threadsPerCta = warpSize;
  /// Off, the machine only blocks and releases, and finds nothing but deadlocks. That is several
  /// times cheaper, and enough to search for arguments.
  bool checkOrder = true;
  /// Keep hazards of `Level::Strict`.
  bool strict = false;
  /// Off where a "warp" stands for something else, and four in a row form no warpgroup.
  bool warpgroups = true;
  /// Whether the value of a load is used, and so has arrived, before its thread gets to `release`.
  /// Unset, no load is.
  std::function<bool(SiteId load, SiteId release)> isPinned;

  unsigned warpsPerCta() const { return (threadsPerCta + warpSize - 1) / warpSize; }
  unsigned warps() const { return ctas * warpsPerCta(); }
  unsigned ctaOf(WarpId warp) const { return ctas == 1 ? 0 : warp / warpsPerCta(); }
};

/// Lanes of one warp at one instruction.
struct Actor {
  WarpId warp = 0;
  LaneMask lanes = allLanes;
  SiteId site = noSite;
  Trips trips;

  Actor withLanes(LaneMask subset) const { return {warp, subset, site, trips}; }
};

/// The memory order of an arrival, a wait or a flag access.
enum class Semantics : std::uint8_t { Relaxed, Ordered };

} // namespace warplint::sync
