// `--write-baseline`.
#pragma once

#include "reports/baseline.h"
#include "tools/project/configuration.h"
#include "tools/warplint/arguments.h"

namespace warplint::tools {

/// Writes the baseline, and returns it. The entries of the file's old content that this run did not
/// look at stay. Throws `Failure`.
reports::Baseline acceptFindings(const Report& report, const Arguments& arguments,
                                 const Configuration& configuration,
                                 const reports::RenderContext& context);

} // namespace warplint::tools
