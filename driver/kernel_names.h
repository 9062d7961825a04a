// The names by which a report calls the kernels of one input.
#pragma once

#include "warplint/report.h"

#include <span>

namespace warplint::driver {

/// Gives kernels whose shortened names are alike the template arguments that tell them apart.
void tellNamesApart(std::span<Kernel> kernels);

} // namespace warplint::driver
