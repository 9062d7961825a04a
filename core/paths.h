// Paths, as the commands and reports compare and show them.
#pragma once

#include <optional>
#include <string>

namespace warplint {

/// Absolute and without "." or "..". A relative `path` starts from `folder`, or from the working
/// folder if that is empty.
std::string absolutePath(const std::string& path, const std::string& folder = {});

/// As `absolutePath`, with symbolic links resolved as far as the path exists.
std::string realPath(const std::string& path);

/// The folder that holds `path`; the root is its own parent.
std::string parentOf(const std::string& path);

/// `path` relative to `folder`, if it is that folder or lies below it. Both are absolute.
std::optional<std::string> pathBelow(const std::string& folder, const std::string& path);

/// The absolute `path`, relative to the working folder if it lies below that.
std::string shortPath(const std::string& path);

/// In lower case, with its dot.
std::string extensionOf(const std::string& path);

/// The root of the nearest git repository that holds `path`.
std::optional<std::string> repositoryOf(const std::string& path);

} // namespace warplint
