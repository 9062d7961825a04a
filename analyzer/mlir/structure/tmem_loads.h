// Ways to make a `ttng.tmem_load` cheaper. Advice and its fix start from the same match.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

constexpr std::int64_t tensorMemoryLanes = 128;

/// A load that is only cut into its left and right halves.
struct SplitLoad {
  /// The load, the reshape, the transpose, any layout conversion, and last the split.
  llvm::SmallVector<mlir::Operation*> chain;
};

/// A load that holds its registers while other work is done.
struct SinkableLoad {
  /// The load, and the operations that do nothing but pass its value on. They move together.
  llvm::SmallVector<mlir::Operation*> chain;
  /// What they can move down to, in their own block.
  mlir::Operation* firstUse = nullptr;
};

/// A load that is reduced along a dimension which its layout spreads over warps.
struct CrossWarpReduction {
  /// The load, the operations on the way, and last the reduction.
  llvm::SmallVector<mlir::Operation*> chain;
};

std::optional<SplitLoad> matchSplitLoad(mlir::Operation* load);
std::optional<SinkableLoad> matchSinkableLoad(mlir::Operation* load);
std::optional<CrossWarpReduction> matchCrossWarpReduction(mlir::Operation* load);

std::vector<exec::TmemAdvice> adviceOn(const Module& module, mlir::Operation* load);

} // namespace warplint::ir
