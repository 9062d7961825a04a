// Integer arithmetic of the arith dialect.
#pragma once

#include "analyzer/explore/terms.h"
#include "analyzer/mlir/interpreter/semantics.h"

namespace warplint::ir {

/// Nothing for an operation that is not on scalar integers, other than a choice by one.
std::optional<Behaviour> arithmeticBehaviour(mlir::Operation* op);

explore::NumberType numberTypeOf(mlir::Type type);
/// In 64 bits.
Scalar sumOf(Context& context, const Scalar& a, const Scalar& b);

bool isScalarInteger(mlir::Type type);
/// `bits` as a value of an integer type keeps it.
std::int64_t wrapTo(mlir::Type type, std::int64_t bits);

} // namespace warplint::ir
