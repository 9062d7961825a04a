// Checks one kernel, and says how far the check went.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/ptx/module.h"

namespace warplint::ptx {

exec::KernelAnalysis checkKernel(const Module& module, const Function& entry,
                                 const SourceText& source, const Options& options);

} // namespace warplint::ptx
