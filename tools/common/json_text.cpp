#include "tools/common/json_text.h"

#include "core/json_text.h"
#include "tools/common/failure.h"

#include <llvm/ADT/StringRef.h>

namespace warplint::tools {

nlohmann::json parseJson(const std::string& file, std::string_view text) {
  constexpr int deepest = 256;
  if (nestsDeeperThan(text, deepest))
    throw Failure(file, "the JSON is nested too deeply");
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    throw Failure(file, "the JSON is broken: " + causeOfJsonError(error.what()),
                  llvm::StringRef(text).take_front(error.byte - 1).count('\n') + 1);
  } catch (const nlohmann::json::exception& error) {
    throw Failure(file, "the JSON is broken: " + causeOfJsonError(error.what()));
  }
}

} // namespace warplint::tools
