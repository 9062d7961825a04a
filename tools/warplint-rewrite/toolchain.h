// Finding ptxas and Python.
#pragma once

#include "rewriter/emit/emit.h"
#include "tools/warplint-rewrite/request.h"

namespace warplint::tools {

/// Throws `Failure` if a program that the user has named does not exist.
emit::Toolchain findToolchain(const RewriteRequest& request);

} // namespace warplint::tools
