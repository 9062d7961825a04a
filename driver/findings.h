// From a cause to the finding that a user reads.
#pragma once

#include "driver/causes.h"

namespace warplint::driver {

/// The finding's fingerprint is a bare likeness, still to be numbered.
Finding makeFinding(const Cause& cause, const SourceText& source);

} // namespace warplint::driver
