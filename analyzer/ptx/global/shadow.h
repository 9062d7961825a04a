// Who has touched each word of global memory in one run of a few blocks, and which of those
// accesses conflict.
#pragma once

#include "analyzer/exec/registers.h"
#include "analyzer/ptx/global/grid_order.h"
#include "analyzer/ptx/lower/regions.h"

namespace warplint::ptx {

/// One bit for each axis of the grid.
using Axes = std::uint8_t;

/// One instruction, run by some lanes.
struct GlobalEvent {
  const GlobalAccess* access = nullptr;
  unsigned block = 0;
  sync::Actor actor;
  sync::Time time = 0;
  /// Of the address and the guard.
  exec::Taint taint = 0;
  /// The part of the address's taint that stands for values in memory.
  exec::Taint loadedTaint = 0;
  bool isOneCell = false;
  bool isBulk = false;
  bool hasCtaScope = false;
  /// The axes of the block's index that the stored value depends on, and the address does not.
  Axes axesOfValueAlone = 0;
  /// For a bulk store: when its warp saw it finish.
  std::optional<sync::Time> landed;
};

struct GlobalConflict {
  sync::Hazard hazard;
  RegionSet regions = 0;
  exec::Taint taint = 0;
  /// The blocks of `other` and `at`.
  std::pair<unsigned, unsigned> blocks;
};

struct GlobalConflicts {
  /// By the two sites, the lower first. Each pair keeps its gravest conflict.
  std::map<std::pair<InstructionId, InstructionId>, GlobalConflict> bySites;
  /// Two threads have stored to one byte with no order between them. That is what arguments or a
  /// block that do not suit the kernel look like, and stores of one value too.
  RegionSet storedTwice = 0;
  /// The same, by one instruction.
  RegionSet storedTwiceAtOneSite = 0;
};

class GlobalShadow {
public:
  /// `places` has a bit for each axis along which that block's index is 1.
  GlobalShadow(GridOrder& order, const sync::Config& config, std::vector<Axes> places)
      : order_(order), config_(config), places_(std::move(places)) {}

  /// Each of the agent's lanes touches `size` bytes at its address.
  void access(const Agent& agent, const GlobalEvent& event, const exec::LaneArray& addresses,
              std::uint32_t size);
  /// The agent has waited for its bulk stores to finish.
  void landBulkStores(const Agent& agent);

  GlobalConflicts conflicts;

private:
  using EventId = std::uint32_t;

  /// The last visit of one warp to a word by one instruction.
  struct Visit {
    EventId event = 0;
    sync::LaneMask lanes = 0;
    std::uint8_t bytes = 0;
  };

  void visitWord(const Agent& agent, std::uint64_t word, const Visit& now);
  bool mayConflict(const GlobalEvent& earlier, const GlobalEvent& later) const;
  /// The lanes of the earlier visit that the later one is not ordered after, and by how far.
  std::pair<sync::LaneMask, Link> findUnordered(const Agent& agent, const Visit& earlier,
                                                sync::Time time, const Visit& later);
  void judge(const Agent& agent, const Visit& earlier, const Visit& later);
  void judgeStores(const Visit& earlier, const Visit& later, const Link& link);
  void report(sync::Fault fault, sync::Pattern pattern, const Visit& earlier, const Visit& later,
              sync::SiteId culprit = sync::noSite);
  sync::Party partyOf(const Visit& visit) const;

  GridOrder& order_;
  const sync::Config config_;
  std::vector<Axes> places_;
  std::vector<GlobalEvent> events_;
  std::vector<EventId> inFlight_;
  llvm::DenseMap<std::uint64_t, llvm::SmallVector<Visit, 2>> words_;
  /// For the access at hand: the links from events of other blocks, by event and time.
  llvm::SmallDenseMap<std::pair<EventId, sync::Time>, Link> links_;
};

} // namespace warplint::ptx
