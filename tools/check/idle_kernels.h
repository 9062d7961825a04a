// Code for one architecture often compiles to nothing, or to a trap, for another. Where the user
// named none, such a kernel was not checked.
#pragma once

#include "warplint/report.h"
#include "warplint/source.h"

#include <string>

namespace warplint::tools {

/// Marks those kernels of `report` as skipped. `ptx` was compiled for `architecture`.
void skipIdleKernels(Report& report, const SourceText& ptx, const std::string& architecture);

} // namespace warplint::tools
