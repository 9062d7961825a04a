// The check of global memory. It follows that of shared memory, and never changes its verdict.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/ptx/lower/kernel.h"

namespace warplint::ptx {

/// Adds hazards, and an assumption for each thing that it leaves out. The warps of a CTA that ran
/// each access are added to `warpsOfSites`.
void checkGlobalMemory(const Kernel& kernel, const Launch& launch, const SourceText& source,
                       bool strict, exec::KernelAnalysis& analysis,
                       std::map<sync::SiteId, std::uint32_t>& warpsOfSites);

} // namespace warplint::ptx
