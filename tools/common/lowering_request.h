// How `warplint` has `warplint-rewrite` lower a kernel of the upstream dialects.
#pragma once

#include <string_view>

namespace warplint::tools {

/// Its one argument is the file that holds an isolated kernel. The command prints the PTX, or else
/// fails and prints the line at fault, a space and the cause. It is not for users.
constexpr std::string_view loweringFlag = "--lower-isolated-kernel";

} // namespace warplint::tools
