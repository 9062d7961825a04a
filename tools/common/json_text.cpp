#include "tools/common/json_text.h"

#include "core/json_depth.h"
#include "tools/common/failure.h"

namespace warplint::tools {

llvm::json::Value parseJson(const std::string& file, llvm::StringRef text) {
  constexpr int deepest = 256;
  if (nestsDeeperThan(text, deepest))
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
