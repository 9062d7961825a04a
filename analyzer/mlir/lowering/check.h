// Checks a kernel of the upstream dialects through its own lowering:
//   1. copy it into a module of its own, in which each operation has a line (isolation.h);
//   2. lower that to PTX, unoptimised (compile.h);
//   3. check the PTX, and follow its `.loc` directives back to the operations.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

/// Keeps the name, the place and the call cycles that `analysis` has, and fills in the rest.
void checkLowered(const Module& module, mlir::Operation* kernel, const Options& options,
                  exec::KernelAnalysis& analysis);

} // namespace warplint::ir
