// When and where to ask the host code how a CUDA file's kernels are launched.
#pragma once

#include "tools/check/session.h"
#include "tools/inputs/cuda_compiler.h"

#include <vector>

namespace warplint::tools {

struct CompiledCuda {
  const PlannedInput& input;
  const CudaCompiler& compiler;
  const Declarations& declarations;
  const Compilation& compilation;
};

/// The launches in the file, and in the run's other CUDA files, if they could change `guessed`: the
/// report without them. A probe that fails leaves a note in `outcome`, and no site.
std::vector<LaunchSite> findLaunchSites(const CompiledCuda& unit, const Report& guessed,
                                        Session& session, InputResult& outcome);

/// Lists among the assumptions of `known` each finding of `guessed` that its launches exclude.
void noteExcluded(const Report& guessed, Report& known);

} // namespace warplint::tools
