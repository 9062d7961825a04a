// A baseline on disk.
#pragma once

#include "reports/baseline.h"

#include <string>

namespace warplint::tools {

/// The empty baseline for an empty path. Throws `Failure`.
reports::Baseline loadBaseline(const std::string& path);

} // namespace warplint::tools
