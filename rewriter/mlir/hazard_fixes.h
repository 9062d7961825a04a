// What the proposers for hazards start from, and the candidates that each of them gives.
#pragma once

#include "rewriter/mlir/editor.h"
#include "rewriter/remedy.h"

namespace warplint::mlirfix {

/// A `rewriter::Conflict`, with its parties found as operations of a module.
struct OpConflict {
  const ir::Module& module;
  const Options& options;
  const rewriter::Conflict& sites;
  const sync::Hazard& hazard;
  mlir::Operation* at;
  /// The earlier party; `at`, for a hazard that has none.
  mlir::Operation* other;

  bool isTriton() const { return module.chunk.flavour == ir::Flavour::Triton; }
  sync::Unit otherUnit() const { return hazard.other ? hazard.other->unit : sync::Unit::Thread; }
};

using Candidates = std::vector<Fix>;
using rewriter::Remedy;

// fences.cpp
Candidates proxyFences(const OpConflict& conflict);
/// Tensor maps are followed only in Triton IR, where making one also releases it.
Candidates tensorMapAcquires(const OpConflict& conflict);
/// The fences that only upstream MLIR spells out, since Triton adds them itself.
Candidates explicitFences(const OpConflict& conflict, Remedy remedy);

// global_order.cpp
/// Nothing for a hazard that is not about a flag, a bulk copy of global data or the kernel ahead.
Candidates globalOrder(const OpConflict& conflict);

// barriers.cpp
Candidates barriers(const OpConflict& conflict, Remedy width);

// group_waits.cpp
Candidates groupWaits(const OpConflict& conflict);

// mbarrier_waits.cpp
Candidates mbarrierWaits(const OpConflict& conflict);

// reordering.cpp
/// Moves an access, or the release of its buffer, below a wait that is there already.
Candidates movesBelowWait(const OpConflict& conflict);

// counts.cpp
Candidates fittingCounts(const OpConflict& conflict);
Candidates otherParity(const OpConflict& conflict);

} // namespace warplint::mlirfix
