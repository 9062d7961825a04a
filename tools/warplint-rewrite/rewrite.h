#pragma once

#include "tools/warplint-rewrite/request.h"

namespace warplint::tools {

/// Repairs the input, emits code from it, checks that code, and only then writes it. Returns the
/// exit status. Throws `Failure`, `ProcessError` and `emit::EmitError`, with nothing written.
int rewrite(const RewriteRequest& request);

} // namespace warplint::tools
