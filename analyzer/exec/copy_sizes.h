// Infers how many bytes the copies through each tensor map move. The code shows where a copy
// starts, but its size is in the opaque map.
//
// The evidence: the loads of one phase add up to its expected bytes; one map has one size; and a
// copy ends before the next thing in memory starts.
#pragma once

#include "analyzer/sync/mbarriers.h"

#include <set>

namespace warplint::exec {

/// The least that a tensor copy moves.
constexpr std::uint32_t smallestCopy = 16;

struct CopySize {
  std::uint32_t certain = smallestCopy;
  /// The best guess for a load.
  std::uint32_t likely = smallestCopy;
  /// The room up to whatever comes next in memory.
  std::uint32_t room = smallestCopy;
  /// `certain` is the whole size.
  bool isExact = false;
};

class CopySizes {
public:
  /// A copy from or to `start`, which cannot reach past the offset `end`.
  void noteCopy(sync::SizeId map, sync::Address start, std::uint32_t end);
  void notePhase(const sync::PhaseLedger& ledger);
  /// Where maps are named by their address: the one that holds `address`.
  std::optional<sync::SizeId> mapAround(std::uint64_t address, std::uint64_t mapSize) const;

  /// Call after the notes and before `sizeOf`. Returns the byte counts that fit no sizes.
  std::vector<sync::Hazard> solve();
  CopySize sizeOf(sync::SizeId map) const;

private:
  struct Map {
    std::set<std::uint32_t> starts;
    /// No copy can be larger.
    std::uint32_t most = ~std::uint32_t{0};
    std::optional<std::uint32_t> solved;
    CopySize size;
  };
  /// How often each map's size is in the sum.
  using Terms = std::map<sync::SizeId, unsigned>;
  struct Equation {
    Terms terms;
    sync::PhaseLedger ledger;
  };

  void bound();
  /// What `equation` leaves for its unsolved maps if each takes the size `of` it.
  std::int64_t slack(const Equation& equation, std::uint32_t (*of)(const Map&)) const;
  bool trySolve(const Equation& equation);
  void estimate(const Equation& equation);
  std::optional<sync::Hazard> checkFit(const Equation& equation) const;

  std::map<sync::SizeId, Map> maps_;
  /// By rising bytes, so that of two that contradict each other the larger is blamed.
  std::map<std::pair<std::int64_t, Terms>, Equation> equations_;
};

} // namespace warplint::exec
