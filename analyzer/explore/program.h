// A kernel as the explorer sees it: events, two-way branches and loops, in any language.
#pragma once

#include "analyzer/sync/types.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <map>
#include <vector>

namespace warplint::explore {

using PointId = std::uint32_t;
using LoopId = std::uint32_t;
constexpr PointId noPoint = ~PointId{0};
constexpr LoopId noLoop = ~LoopId{0};

struct Point {
  enum class Kind : std::uint8_t {
    /// Control only passes through, to one place or to both.
    Passage,
    /// `next[1]` if its condition holds, and else `next[0]`. A guard is a branch round its event.
    Branch,
    /// An event that only touches memory. To skip one can cause no fault.
    Access,
    /// An event that others may rely on: a barrier, fence, wait or asynchronous operation.
    Synchronisation,
  };

  Kind kind = Kind::Passage;
  sync::SiteId site = sync::noSite;
  /// The innermost loop that holds it.
  LoopId loop = noLoop;
  std::array<PointId, 2> next{noPoint, noPoint};
  /// Where the two ways of a branch meet again; `noPoint` if only at the kernel's end.
  PointId join = noPoint;
  /// The event may run only if an earlier wait, which does not block, has failed.
  bool isBehindPeek = false;
  /// The first event that this one may be a copy of, as in a loop that is unrolled or peeled.
  PointId original = noPoint;

  bool isEvent() const { return kind >= Kind::Access; }
};

struct Loop {
  LoopId parent = noLoop;
  /// How many trips go round its ring. 0 if it holds no event, or only waits.
  unsigned wantedTrips = 0;
  /// It starts a trip before it tests whether to make one, so it counts one too many.
  bool testsFirst = false;
};

/// What runs only if a branch goes one way.
struct Region {
  llvm::BitVector points;
  std::vector<PointId> events;
  bool synchronises = false;
};

/// The entry is point 0.
class Program {
public:
  /// Gives the branches whose conditions are made of values that `branch` chooses among. A front
  /// end whose taints pass through control needs none.
  using FindChoices = std::function<std::vector<PointId>(const Program&, PointId branch)>;

  Program(std::vector<Point> points, std::vector<Loop> loops, FindChoices findChoices = nullptr);

  const std::vector<Point>& points() const { return points_; }
  const std::vector<Loop>& loops() const { return loops_; }
  const Point& operator[](PointId point) const { return points_[point]; }
  const std::vector<PointId>& events() const { return events_; }
  /// `noPoint` if the site is no event.
  PointId eventAt(sync::SiteId site) const { return eventOfSite_.lookup_or(site, noPoint); }

  const Region& regionOf(PointId branch, bool way) const;
  const std::vector<PointId>& chosenBy(PointId branch) const;
  bool isInLoop(PointId point, LoopId loop) const;
  /// The way by which a branch stays in its innermost loop, if the other leaves it.
  std::optional<bool> wayThatStays(PointId branch) const;
  bool synchronisesIn(LoopId loop) const { return synchronisesIn_[loop]; }

private:
  std::vector<Point> points_;
  std::vector<Loop> loops_;
  std::vector<PointId> events_;
  llvm::DenseMap<sync::SiteId, PointId> eventOfSite_;
  std::vector<bool> synchronisesIn_;
  /// Found when first asked for: few branches are steered.
  mutable std::map<std::pair<PointId, bool>, Region> regions_;
  FindChoices findChoices_;
  mutable std::map<PointId, std::vector<PointId>> choices_;
};

} // namespace warplint::explore
