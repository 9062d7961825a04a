#include "driver/occurrences.h"

#include "driver/findings.h"
#include "driver/frames.h"

#include <set>
#include <string>

namespace warplint::driver {
namespace {

/// The user's line and those of its callers; without line information, the place in the input.
std::string linesOf(const exec::Site& site) {
  if (site.frames.empty())
    return std::to_string(site.range.begin);
  std::string lines;
  for (std::size_t index = userFrame(site); index < site.frames.size(); ++index)
    lines += site.frames[index].file + ":" + std::to_string(site.frames[index].line) + " ";
  return lines;
}

} // namespace

std::vector<Finding> occurrencesOf(const Cause& cause, const SourceText& source) {
  std::set<std::pair<std::string, std::string>> seen;
  Cause distinct;
  for (const Occurrence* occurrence : cause) {
    const rules::Draft& draft = occurrence->draft;
    if (seen.emplace(linesOf(*draft.site), draft.other ? linesOf(*draft.other->site) : "").second)
      distinct.push_back(occurrence);
  }
  std::vector<Finding> occurrences;
  if (distinct.size() > 1)
    for (const Occurrence* occurrence : distinct)
      occurrences.emplace_back(makeFinding({occurrence}, source)).kernels.clear();
  return occurrences;
}

} // namespace warplint::driver
