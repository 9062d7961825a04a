// Sends a run's report, patch and messages where each belongs.
#pragma once

#include "tools/warplint/arguments.h"

namespace warplint::tools {

/// Points into `outcome`.
reports::RenderContext contextFor(const Outcome& outcome, const std::string& repositoryRoot);

/// Where a patch or repaired text takes standard output, the report goes to standard error.
void writeOutput(const Outcome& outcome, const Arguments& arguments,
                 reports::RenderContext context);

} // namespace warplint::tools
