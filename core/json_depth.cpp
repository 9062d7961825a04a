#include "core/json_depth.h"

namespace warplint {

bool nestsDeeperThan(std::string_view json, int levels) {
  int depth = 0;
  bool inString = false;
  for (std::size_t at = 0; at < json.size() && depth <= levels; ++at) {
    const char letter = json[at];
    if (letter == '"')
      inString = !inString;
    else if (inString)
      at += letter == '\\';
    else if (letter == '[' || letter == '{')
      ++depth;
    else if (letter == ']' || letter == '}')
      --depth;
  }
  return depth > levels;
}

} // namespace warplint
