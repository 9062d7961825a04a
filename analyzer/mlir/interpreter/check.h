// Checks one kernel: compiles it, chooses its arguments, and runs it on the sync machine.
#pragma once

#include "analyzer/mlir/interpreter/semantics.h"

namespace warplint::ir {

/// Adds the kernel's verdict, hazards and exploration to `analysis`.
void checkKernel(Semantics& semantics, const Launch& launch, bool strict,
                 exec::KernelAnalysis& analysis);

} // namespace warplint::ir
