// What a run has exercised, and what all runs together have left out.
#pragma once

#include "analyzer/mlir/interpreter/run.h"

#include <llvm/ADT/BitVector.h>

namespace warplint::ir {

/// Trips that take an innermost loop round a ring of eight slots more than twice.
constexpr std::uint32_t deepTrips = 18;

/// The trips that a run should give each loop.
std::vector<std::uint32_t> wantedTrips(const Program& program);

struct Coverage {
  /// Events, ways out of each branch, changes of way, and loops that ran 0, 1 or 2 times.
  llvm::BitVector features;
  /// Grows with the events reached, the turns of branches and the trips of loops, up to what is
  /// wanted of each.
  std::uint64_t depth = 0;
};

Coverage coverageOf(const Program& program, llvm::ArrayRef<std::uint32_t> wanted,
                    const Trace& trace);

/// Adds the visits of one run to those of others.
void addVisits(std::vector<Visits>& total, const std::vector<Visits>& more);

/// The sites of events that no run reached, though other inputs might. An event is left out if it
/// lies behind a branch that no input can turn.
std::vector<sync::SiteId> unreachedEvents(const Program& program,
                                          const std::vector<Visits>& visits);

} // namespace warplint::ir
