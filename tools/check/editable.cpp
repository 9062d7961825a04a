#include "tools/check/editable.h"

#include "core/paths.h"
#include "reports/escape.h"
#include "tools/project/triton_metadata.h"

#include <set>

namespace warplint::tools {
namespace {

bool liesWithin(const std::set<std::string>& places, std::string path) {
  for (; !places.contains(path); path = parentOf(path))
    if (parentOf(path) == path)
      return false;
  return true;
}

} // namespace

std::optional<std::string> whyNotEditable(const std::string& file, const PlannedInput& input,
                                          Action action) {
  if (isTritonCacheEntry(file))
    return cacheEntryRefusal;
  // A patch is read before it is applied, and may reach further.
  if (action == Action::Fix && input.namedPaths && !liesWithin(*input.namedPaths, realPath(file)))
    return "it lies outside the folder; name it too, to have it repaired";
  return std::nullopt;
}

void withholdUneditable(CudaUnit& unit, const PlannedInput& input, Action action,
                        InputResult& outcome) {
  unit.readOwnFile = [&input, &outcome, action, read = unit.readOwnFile](const std::string& file) {
    std::optional<std::string> text = read(file);
    const std::optional<std::string> why =
        text ? whyNotEditable(file, input, action) : std::nullopt;
    if (!why)
      return text;
    const std::string note = notRepaired(shortPath(absolutePath(file)), *why);
    if (outcome.messages.find(note) == std::string::npos)
      outcome.messages += note;
    return std::optional<std::string>();
  };
}

std::string notRepaired(const std::string& file, const std::string& why) {
  return reports::guardLine(reports::printable(file + ": note: not repaired, since " + why)) + "\n";
}

} // namespace warplint::tools
