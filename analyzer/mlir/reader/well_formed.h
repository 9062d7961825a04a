// The part of MLIR's verifier that analyses of Triton IR rely on.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

/// Throws `exec::ReadError` unless each operation of control flow has the operands, regions,
/// arguments and terminators that its kind implies, and each access names its buffer.
void checkWellFormed(const Module& module);

} // namespace warplint::ir
