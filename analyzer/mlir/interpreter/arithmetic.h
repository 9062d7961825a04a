// Integer arithmetic of the arith dialect.
#pragma once

#include "analyzer/mlir/interpreter/semantics.h"

namespace warplint::ir {

/// Nothing for an operation that is not on scalar integers, other than a choice by one.
std::optional<Behaviour> arithmeticBehaviour(mlir::Operation* op);

bool isScalarInteger(mlir::Type type);
/// `bits` as a value of an integer type keeps it.
std::int64_t wrapTo(mlir::Type type, std::int64_t bits);

} // namespace warplint::ir
