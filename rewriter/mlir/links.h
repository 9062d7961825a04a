// Who should have waited for whom, and on which mbarrier.
#pragma once

#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/mbarriers.h"

namespace warplint::mlirfix {

/// One way to order a conflict: `waiter` waits for `signal`, which tells of the end of `awaited`.
struct Link {
  mlir::Operation* waiter;
  mlir::Operation* awaited;
  BarrierUse signal;
  /// The waiter overwrites what the ring's previous round still uses.
  bool waitsForRelease;
};

/// The likeliest first.
std::vector<Link> linksFor(const OpConflict& conflict);

} // namespace warplint::mlirfix
