// The shared memory that an operation on registers uses to pass data between warps.
#pragma once

#include <mlir/IR/Operation.h>

namespace warplint::ir {

struct Scratch {
  /// The least that any lowering needs.
  std::int64_t bytes = 0;
  /// Data passes between warps, so the operation has a barrier between its stores and its loads.
  bool crossesWarps = false;
};

/// Nothing if a layout is not understood.
std::optional<Scratch> scratchOf(mlir::Operation* op);

/// Whether two tensors give each element to the same, single thread.
bool haveSameOwners(mlir::Type first, mlir::Type second);

/// How far apart the thread that stores an element and a thread that loads it may be.
enum class Handover : std::uint8_t { None, BetweenLanes, BetweenWarps };
/// For two tensors of pointers, or two scalar ones. Nothing if a layout is not known.
std::optional<Handover> handoverOf(mlir::Type stored, mlir::Type loaded, unsigned warps);

/// Whether an operation that may use scratch memory passes values from one CTA to another.
bool crossesCtas(mlir::Operation* op);

} // namespace warplint::ir
