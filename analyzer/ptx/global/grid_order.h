// Happens-before between blocks. Each block has a sync machine of its own, which orders its warps.
// This adds the edges that pass through flags in global memory.
#pragma once

#include "analyzer/sync/threads.h"

#include <map>

namespace warplint::ptx {

/// Lanes of one warp of one block, now. Where a kernel has clusters, a "block" is a whole cluster.
struct Agent {
  unsigned block = 0;
  sync::Actor actor;
  sync::Threads& threads;
};

/// How well the flags between two accesses order them, from the worst.
enum class Handoff : std::uint8_t { None, NotReleased, NotAcquired, Complete };

struct Link {
  Handoff handoff = Handoff::None;
  /// The write of a flag that comes too early or does not release, or the read that does not
  /// acquire.
  sync::SiteId culprit = sync::noSite;
};

/// The lanes of a warp speak for each other here, as shipped code takes them to.
class GridOrder {
public:
  explicit GridOrder(unsigned blocks) : blocks_(blocks) {}

  /// A fence whose scope holds the whole grid.
  void fence(const Agent& agent, bool acquires, bool releases);
  /// A proxy fence that covers global memory.
  void proxyFence(const Agent& agent);
  /// Strong accesses. One that is not `wide` has a scope that leaves out the other blocks.
  void write(const Agent& agent, std::span<const std::uint64_t> flags, bool wide, bool releases);
  void read(const Agent& agent, std::span<const std::uint64_t> flags, bool wide, bool acquires);

  /// From `earlier`, in another block, to what the agent does now.
  Link linkFrom(unsigned block, const sync::Stamp& earlier, const Agent& agent);
  /// Whether a proxy fence of either block comes after `earlier`.
  bool isProxyFenced(unsigned block, const sync::Stamp& earlier, const Agent& agent);

  /// The clocks that were joined or read since the last call.
  std::uint64_t takeWork() { return std::exchange(work_, 0); }

private:
  /// What is known of each block.
  using View = std::map<unsigned, sync::Knowledge>;

  /// What a block learns at one read or fence, at each level of `Handoff`.
  struct Gain {
    sync::Stamp stamp;
    View complete;
    View released;
    View signalled;
    sync::SiteId writer = sync::noSite;
    sync::SiteId reader = sync::noSite;
  };
  struct Fence {
    sync::Stamp stamp;
    View before;
  };
  struct Flag {
    View released;
    View signalled;
    sync::SiteId writer = sync::noSite;
  };
  struct History {
    std::vector<Gain> gains;
    std::vector<Fence> fences;
    std::vector<View> proxyFences;
  };

  void join(View& target, const View& source);
  /// The agent's own past, and that level of all the gains in it.
  View pastOf(const Agent& agent, View Gain::* level);

  std::vector<History> blocks_;
  std::map<std::uint64_t, Flag> flags_;
  std::uint64_t work_ = 0;
};

} // namespace warplint::ptx
