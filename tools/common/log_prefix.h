// What launchers and loggers put before each line: "[rank1]:", a time, "(Worker pid=7)".
#pragma once

#include <string_view>

namespace warplint::tools {

struct LogPrefix {
  /// 0 for a line that has none.
  std::size_t length = 0;
  /// The part that names the process that wrote the line; may be empty.
  std::string_view writer;
};

LogPrefix logPrefixOf(std::string_view line);

} // namespace warplint::tools
