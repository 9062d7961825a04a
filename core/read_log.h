// The files that this process has read, so that a command never writes its output over one.
#pragma once

#include <string>

namespace warplint {

/// Both are safe for several threads, and know a file under any of its names.
void noteRead(const std::string& path);
bool wasRead(const std::string& path);

} // namespace warplint
