// What takes the place of the parts of a kernel that MLIR's passes cannot lower.
#pragma once

#include <mlir/IR/Builders.h>

namespace warplint::ir {

/// Shared memory, a barrier in it, or a type of an unknown dialect, which may be either.
bool mayBeShared(mlir::Type type);

/// Keeps `values` from being removed as dead.
void keep(mlir::OpBuilder& builder, mlir::Location location, mlir::ValueRange values);

/// Replaces an operation of an unknown dialect. Its results are data. If it may touch shared memory
/// or synchronise, it is a blind spot too.
void replaceUnknown(mlir::Operation* op);
/// Turns each type of an unknown dialect into `i64`, which is as wide as a handle or an mbarrier.
void replaceUnknownTypes(mlir::Operation* root);

} // namespace warplint::ir
