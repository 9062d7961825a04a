#include "tools/common/json_text.h"

#include "tools/common/failure.h"

namespace warplint::tools {
namespace {

/// LLVM's parser recurses without a limit.
bool nestsTooDeeply(llvm::StringRef text) {
  constexpr int deepest = 256;
  int depth = 0;
  bool inString = false;
  for (std::size_t at = 0; at < text.size() && depth <= deepest; ++at) {
    const char letter = text[at];
    if (letter == '\\')
      ++at;
    else if (letter == '"')
      inString = !inString;
    else if (!inString)
      depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
  }
  return depth > deepest;
}

} // namespace

llvm::json::Value parseJson(const std::string& file, llvm::StringRef text) {
  if (nestsTooDeeply(text))
    throw Failure(file, "the JSON is nested too deeply");
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (value)
    return std::move(*value);
  // The error has its position only in its text: "[LINE:COLUMN, byte=N]: CAUSE".
  const std::string error = llvm::toString(value.takeError());
  const auto [position, cause] = llvm::StringRef(error).drop_front().split("]: ");
  unsigned line = 0;
  std::ignore = position.split(':').first.getAsInteger(10, line);
  throw Failure(file, "the JSON is broken: " + cause.str(), line);
}

} // namespace warplint::tools
