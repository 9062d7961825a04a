// The MLIR front end's entry point.
#pragma once

#include "analyzer/exec/analysis.h"

namespace warplint::ir {

/// Reads `source` and checks each selected kernel. In a log of dumps, a kernel is listed for its
/// last dump, and for each dump in which a fault first appears. Throws `exec::ReadError`.
std::vector<exec::KernelAnalysis> analyze(const SourceText& source, const Options& options);

} // namespace warplint::ir
