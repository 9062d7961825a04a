// The checks that need no run: the call graph, loop schedules and tensor-memory advice.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

/// Adds to `analysis` the call cycles, schedule faults and advice of `kernel` and all that it
/// calls.
void checkStructure(const Module& module, mlir::Operation* kernel, IrStage stage,
                    exec::KernelAnalysis& analysis);

} // namespace warplint::ir
