// The clocks of all threads, and what a warp can do to them on its own.
#pragma once

#include "analyzer/sync/clock.h"
#include "analyzer/sync/config.h"
#include "analyzer/sync/hazard.h"
#include "analyzer/sync/meter.h"

#include <span>

namespace warplint::sync {

/// Lanes of one warp that know the same.
struct LaneGroup {
  LaneMask lanes = 0;
  Clock clock;
};

/// A synchronising step of a warp, kept for witnesses and to tell how a buffer was released.
struct SyncEvent {
  enum class Kind : std::uint8_t { WarpBarrier, Barrier, Arrive, Wait, Fence };

  Actor actor;
  Kind kind = Kind::Wait;
  Time time = 0;
  /// Its place in the whole run.
  std::uint32_t sequence = 0;
  /// For a barrier: the same in all warps that met there.
  std::uint32_t round = 0;
};

/// Looks back from an event: says how firmly another is known to come before it.
class Viewpoint {
public:
  /// `lanes` act one by one, and each must know. If they `speakForWarp`, as in an asynchronous or
  /// warp-wide instruction, the rest of their warp is known loosely.
  Viewpoint(const Knowledge& knowledge, WarpId warp, LaneMask lanes, bool speakForWarp, Time metAt)
      : knowledge_(knowledge), warp_(warp), lanes_(lanes), speakForWarp_(speakForWarp),
        metAt_(metAt) {}

  LaneMask knownLanes(WarpId warp, Time time, Order least) const;
  /// The level at which all the lanes of `stamp` are known.
  Order orderOf(const Stamp& stamp) const;
  /// Whether every one of the viewers is among these lanes.
  bool isWithin(WarpId warp, LaneMask lanes) const { return warp == warp_ && !(lanes_ & ~lanes); }

private:
  const Knowledge& knowledge_;
  WarpId warp_;
  LaneMask lanes_;
  bool speakForWarp_;
  Time metAt_;
};

enum class FenceScope : std::uint8_t { Cta, Cluster };

class Threads {
public:
  Threads(const Config& config, Meter& meter);

  // What the front end calls.

  /// `bar.warp.sync`: orders memory among the actor's lanes.
  void syncLanes(const Actor& actor);
  /// All live lanes run one instruction together, such as `shfl.sync`, with no promise of order.
  void meet(WarpId warp);
  void proxyFence(const Actor& actor, FenceScope scope = FenceScope::Cta);
  /// A fence that makes later relaxed writes and arrivals release what came before it.
  void releaseFence(const Actor& actor, FenceScope scope = FenceScope::Cluster);
  /// A fence that makes earlier relaxed reads and waits acquire.
  void acquireFence(const Actor& actor);
  /// `tcgen05.fence::after_thread_sync`.
  void tensorAcquireFence(const Actor& actor);

  // What the rest of the machine calls.

  LaneMask live(WarpId warp) const { return warps_[warp].live; }
  void retire(WarpId warp, LaneMask lanes) { warps_[warp].live &= ~lanes; }
  Time now(WarpId warp) const { return warps_[warp].time; }
  Time metAt(WarpId warp) const { return warps_[warp].metAt; }
  Stamp stamp(const Actor& actor) const { return {actor.warp, actor.lanes, now(actor.warp)}; }
  std::span<const LaneGroup> groups(WarpId warp) const { return warps_[warp].groups; }
  /// The clock of the actor's first lane.
  const Clock& clockOf(const Actor& actor) const;
  /// What the warp knew at its last `tensorAcquireFence`; kept only in strict mode.
  const Knowledge& tensorFenced(WarpId warp) const { return warps_[warp].tensorFenced; }

  /// Adds to `target` what a release by the actor publishes.
  void release(const Actor& actor, Semantics semantics, Clock& target);
  void acquire(const Actor& actor, Semantics semantics, const Clock& source);
  bool hasReleaseFence(const Actor& actor) const {
    return warps_[actor.warp].fencedLanes & actor.lanes;
  }
  /// The same, for one that other CTAs can see.
  bool hasClusterFence(const Actor& actor) const {
    return warps_[actor.warp].clusterFencedLanes & actor.lanes;
  }
  /// `warp` has seen a wgmma finish that `other` issued at `time`.
  void learnFromWarpgroup(WarpId warp, WarpId other, Time time);

  /// Logs a step, and starts a new time for the warp.
  void step(const Actor& actor, SyncEvent::Kind kind, std::uint32_t round = 0);
  std::span<const SyncEvent> steps(WarpId warp) const { return warps_[warp].steps; }
  std::uint32_t nextSequence() { return ++sequence_; }

private:
  struct Warp {
    LaneMask live = 0;
    Time time = 1;
    Time metAt = 0;
    std::vector<LaneGroup> groups;
    /// What the last release fence of `fencedLanes` published.
    Clock releaseFence;
    LaneMask fencedLanes = 0;
    LaneMask clusterFencedLanes = 0;
    /// What relaxed reads have seen since the last acquire fence.
    std::optional<Clock> unacquired;
    Knowledge tensorFenced;
    std::vector<SyncEvent> steps;
  };

  /// Splits groups so that each lies inside or outside the actor's lanes, and visits those inside.
  template <typename Visit> void forGroupsOf(const Actor& actor, Visit visit);
  /// Makes one group of `lanes`, which knows all that any of them knew.
  LaneGroup& merge(WarpId warp, LaneMask lanes);
  /// Lanes that have exited go with whoever speaks for all the live ones.
  LaneMask withExited(const Actor& actor) const;
  void addOwnPast(const Actor& actor, Knowledge& knowledge) const;
  /// For the meter.
  std::uint64_t costOfJoining(const Clock& clock) const;

  const Config& config_;
  Meter& meter_;
  std::vector<Warp> warps_;
  std::uint32_t sequence_ = 0;
};

} // namespace warplint::sync
