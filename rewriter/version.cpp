#include "rewriter/version.h"

#include <algorithm>
#include <map>

namespace warplint::rewriter {
namespace {

/// A dump log holds one symbol many times, so each maps to a list, in the order of the file.
std::map<std::string_view, std::vector<const Kernel*>> kernelsBySymbol(const Version& version) {
  std::map<std::string_view, std::vector<const Kernel*>> kernels;
  for (const Kernel& kernel : version.report().kernels)
    kernels[kernel.symbol].push_back(&kernel);
  return kernels;
}

bool isCheckedNoLess(const Kernel* before, const Kernel* after) {
  if (after->status != before->status)
    return after->status < before->status;
  return after->status == KernelStatus::Checked ||
         after->exploration.unreached.size() <= before->exploration.unreached.size();
}

} // namespace

std::string kindOf(const Finding& finding) {
  return finding.rule + "/" + finding.pattern + "/" +
         std::to_string(static_cast<int>(finding.severity));
}

bool checksNoLess(const Version& before, const Version& after, const Scope& scope) {
  auto kernelsAfter = kernelsBySymbol(after);
  return std::ranges::all_of(kernelsBySymbol(before), [&](const auto& entry) {
    const auto& [symbol, kernels] = entry;
    const bool inScope = scope.empty() || scope.contains(std::string(symbol));
    return !inScope || std::ranges::equal(kernels, kernelsAfter[symbol], isCheckedNoLess);
  });
}

std::vector<std::size_t> openFindings(const Version& before, const Version& after,
                                      const std::set<std::string>& mended) {
  std::set<std::string_view> known;
  for (const Identity& identity : before.identities)
    known.insert(identity.cause);
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < after.identities.size(); ++index) {
    const std::string& cause = after.identities[index].cause;
    const bool isAlarm = after.report().findings[index].severity != Severity::Note;
    if (mended.contains(cause) || (isAlarm && !known.contains(cause)))
      open.push_back(index);
  }
  return open;
}

std::vector<std::size_t> wantedFindings(const Version& version, const FindingFilter& wanted) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < version.report().findings.size(); ++index)
    if (wanted(version.report().findings[index]))
      indices.push_back(index);
  return indices;
}

std::optional<std::size_t> findCause(const Version& version, const std::string& cause) {
  const auto found = std::ranges::find(version.identities, cause, &Identity::cause);
  if (found == version.identities.end())
    return std::nullopt;
  return found - version.identities.begin();
}

} // namespace warplint::rewriter
