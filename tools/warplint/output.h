// Sends a run's report, patch and messages where each belongs.
#pragma once

#include "tools/warplint/arguments.h"

namespace warplint::tools {

/// Where a patch, a baseline or repaired text takes standard output, the report goes to standard
/// error.
void writeOutput(const InputResult& outcome, const Arguments& arguments,
                 reports::RenderContext context);

} // namespace warplint::tools
