#include "core/json_text.h"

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

std::string causeOfJsonError(std::string_view message) {
  constexpr std::size_t longest = 200;
  for (const std::string_view separator : {" - ", "] "})
    if (const auto at = message.find(separator); at != std::string_view::npos)
      return std::string(message.substr(at + separator.size(), longest));
  return std::string(message);
}

} // namespace warplint
