// Where a new operation can go, and what it can see there. A place is the operation that it goes
// before, which may be a terminator that is not printed.
#pragma once

#include "analyzer/mlir/model/operations.h"

namespace warplint::mlirfix {

using Place = mlir::Operation*;

/// The operation that a site of the analysis stands for; null if the module has none there.
mlir::Operation* operationAt(const ir::Module& module, const exec::Site& site);

/// The place after `op`; before it, if it ends its block.
Place after(mlir::Operation* op);
Place endOf(mlir::Operation* loop);

bool isLoop(mlir::Operation* op);

/// The loop or branch round `op`; null at the top of a function, a launch or a partition.
mlir::Operation* controlParent(mlir::Operation* op);
/// Null if there is none.
mlir::Operation* enclosingLoop(mlir::Operation* op);
/// The function or `gpu.launch` that holds `op`.
mlir::Operation* kernelOf(mlir::Operation* op);

/// `op`, then each loop and branch round it that does not hold `other`, innermost first.
llvm::SmallVector<mlir::Operation*> apartFrom(mlir::Operation* op, mlir::Operation* other);
/// The outermost loop round `op` that does not hold `other`; `op`, if there is none.
mlir::Operation* hoisted(mlir::Operation* op, mlir::Operation* other);

/// Whether different threads run the two: they lie in two partitions, or in two arms of a branch.
bool inSeparateArms(mlir::Operation* first, mlir::Operation* second);

/// What may run before `op`, latest first, going once round each loop that holds it.
std::vector<mlir::Operation*> runBefore(mlir::Operation* op);

bool isVisible(mlir::Value value, Place place);
/// Every value that is visible at `place`, the nearest first.
std::vector<mlir::Value> visibleValues(Place place);

/// The value of an integer constant.
std::optional<std::int64_t> constantOf(mlir::Value value);

} // namespace warplint::mlirfix
