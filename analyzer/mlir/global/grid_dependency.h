// Accesses to global memory that no `griddepcontrol.wait` precedes.
#pragma once

#include "analyzer/mlir/global/accesses.h"

namespace warplint::ir {

/// A kernel with no wait is judged only if it `isDependent`.
void checkGridDependency(const Module& module, const DataFlow& flow, bool isDependent,
                         exec::KernelAnalysis& analysis);

} // namespace warplint::ir
