// CUDA files: compiled and checked for each of their architectures.
#pragma once

#include "tools/check/session.h"

namespace warplint::tools {

/// Works out no fixes, and leaves in `outcome` what `CudaRepairs` needs for that. Throws `Failure`.
void checkCuda(const PlannedInput& input, Session& session, InputResult& outcome);

} // namespace warplint::tools
