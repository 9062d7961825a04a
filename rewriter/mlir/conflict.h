// What the proposers for hazards start from, and the candidates that each of them gives.
#pragma once

#include "rewriter/mlir/editor.h"
#include "rewriter/ptx/remedies.h"

namespace warplint::mlirfix {

/// A hazard, with its parties found in a module.
struct Conflict {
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
/// The GPU dialects lower to PTX, and lack the same kinds of ordering.
using rewriter::ptx::Remedy;

// fences.cpp
Candidates proxyFences(const Conflict& conflict);
Candidates tensorMapFences(const Conflict& conflict);
/// The fences and waits that only upstream MLIR spells out, since Triton adds them itself.
Candidates explicitFences(const Conflict& conflict, Remedy remedy);

// barriers.cpp
Candidates barriers(const Conflict& conflict, Remedy width);

// group_waits.cpp
Candidates groupWaits(const Conflict& conflict);

// mbarrier_waits.cpp
Candidates mbarrierWaits(const Conflict& conflict);

// reordering.cpp
/// Moves an access, or the release of its buffer, below a wait that is there already.
Candidates movesBelowWait(const Conflict& conflict);

// counts.cpp
Candidates fittingCounts(const Conflict& conflict);
Candidates otherParity(const Conflict& conflict);

} // namespace warplint::mlirfix
