// The PTX front end's entry point.
#pragma once

#include "analyzer/exec/analysis.h"

namespace warplint::ptx {

/// Reads `source` and checks each selected kernel. Throws `exec::ReadError`.
std::vector<exec::KernelAnalysis> analyze(const SourceText& source, const Options& options);

} // namespace warplint::ptx
