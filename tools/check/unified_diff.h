// Repairs as a patch that `git apply` and `patch -p1` take: a header, then hunks, for each file.
#pragma once

#include <string>
#include <string_view>

namespace warplint::tools {

/// `path` is relative to the folder in which the patch is to be applied.
std::string diffHeader(const std::string& path);

/// The fewest changed lines that turn `before` into `after`, with context.
std::string diffHunks(std::string_view before, std::string_view after);

} // namespace warplint::tools
