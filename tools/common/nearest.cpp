#include "tools/common/nearest.h"

#include "tools/common/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace warplint::tools {

std::string unknownName(std::string_view kind, std::string_view name,
                        const std::vector<std::string>& valid) {
  std::string message = "unknown " + std::string(kind) + " '" + std::string(name) + "'";
  if (valid.empty())
    return message;
  // People shorten names, so one that holds the whole of what was typed is nearest.
  const auto distance = [&](llvm::StringRef candidate) {
    return std::pair(!candidate.contains_insensitive(name),
                     candidate.edit_distance_insensitive(name));
  };
  return message + "; did you mean '" + *std::ranges::min_element(valid, {}, distance) + "'?";
}

std::size_t choose(std::string_view kind, std::string_view name,
                   const std::vector<std::string>& valid) {
  const auto found = std::ranges::find(valid, name);
  if (found == valid.end())
    throw Failure(unknownName(kind, name, valid) + " (choose from " + llvm::join(valid, ", ") +
                  ")");
  return found - valid.begin();
}

} // namespace warplint::tools
