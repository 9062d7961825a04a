// Checking each kernel at each of the launches that its host code makes.
#pragma once

#include "analyzer/exec/analysis.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <vector>

namespace warplint::driver {

/// Where an analysis belongs.
struct LaunchOrigin {
  /// An index into the input's kernels.
  std::size_t kernel = 0;
  std::optional<LaunchSite> site;
};

struct LaunchAnalyses {
  /// One for each kernel of the input, and after those, one for each further launch.
  std::vector<exec::KernelAnalysis> analyses;
  /// One for each of them.
  std::vector<LaunchOrigin> origins;
};

LaunchAnalyses
analyzeLaunches(const Options& options,
                llvm::function_ref<std::vector<exec::KernelAnalysis>(const Options&)> analyze);

/// Says of `kernel`, which was checked at `site`, that its verdict rests on that launch.
void noteLaunch(const LaunchSite& site, Kernel& kernel);

/// Takes into `kernel` what another launch of it has shown.
void addLaunch(Kernel other, Kernel& kernel);

/// A note for a finding that was seen at `site`.
Related launchNote(const LaunchSite& site, const Location& finding);

} // namespace warplint::driver
