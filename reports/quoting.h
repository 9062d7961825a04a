// Which files a report may quote. An input names its source files itself, and may be a stranger's.
#pragma once

#include <string>

namespace warplint::reports {

/// Judged by the extension.
bool isHeader(const std::string& path);

/// Judged by the real `path`: its extension, or for a header with none, a folder named "include".
bool isSourceFile(const std::string& path);

/// Whether the real `path` belongs to an installed library: a Python package, or a header below a
/// folder named "include".
bool isInstalledSource(const std::string& path);

} // namespace warplint::reports
