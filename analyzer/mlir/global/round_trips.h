// A store, then a load of the same pointers in which other threads hold the elements. Triton orders
// only shared memory, so nothing but a barrier that is there anyway lies between them.
#pragma once

#include "analyzer/mlir/global/accesses.h"

namespace warplint::ir {

void checkRoundTrips(const Module& module, const DataFlow& flow, exec::KernelAnalysis& analysis);

} // namespace warplint::ir
