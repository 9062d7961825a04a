// The least change of a set of times that satisfies "this before that" constraints.
#pragma once

#include "analyzer/mlir/structure/schedule.h"

namespace warplint::mlirfix {

/// `producer` and `consumer` index the times.
struct Constraint {
  std::size_t producer = 0;
  std::size_t consumer = 0;
  /// The producer's stage may exceed the consumer's by at most this; -1 if it must be lower.
  std::int64_t slack = 0;
  /// With no stage to spare, the clusters decide: whether they may be equal.
  bool mayTie = true;
};

/// Changes the fewest of `times`, and among equals by the least. Nothing if no change that moves
/// each time one way only, and no stage below 0, is found within a fixed number of steps.
std::optional<std::vector<ir::Slot>> leastChange(const std::vector<ir::Slot>& times,
                                                 const std::vector<Constraint>& constraints);

} // namespace warplint::mlirfix
