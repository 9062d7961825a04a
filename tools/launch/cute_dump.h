// The launches in the MLIR that CuTe DSL dumps beside its PTX, which itself states no cluster.
#pragma once

#include "warplint/options.h"

#include <string>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// The sites have no position.
std::vector<LaunchSite> readCuteLaunches(std::string_view dump);

/// Those of the dump that belongs to the PTX at `path`; none if there is no such file.
std::vector<LaunchSite> cuteLaunchesBeside(const std::string& path);

} // namespace warplint::tools
