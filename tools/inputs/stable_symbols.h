// nvcc names anonymous namespaces and static functions after a hash of the source's path, and at
// times its own process id. A repair is compiled elsewhere, and must still find the same kernels.
#pragma once

#include <string>
#include <string_view>

namespace warplint::tools {

/// `ptx`, with names in place of those that are the same for every compile.
std::string withStableSymbols(std::string_view ptx);

} // namespace warplint::tools
