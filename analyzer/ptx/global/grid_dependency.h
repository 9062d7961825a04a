// Accesses to global memory that run before `griddepcontrol.wait`.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/ptx/lower/regions.h"

namespace warplint::ptx {

/// Adds hazards and assumptions. It needs no run, so it sees every path, and reports an access
/// only if none of them leads to it from a wait.
void checkGridDependency(const Kernel& kernel, const Regions& regions, const Launch& launch,
                         exec::KernelAnalysis& analysis);

} // namespace warplint::ptx
