#include "rewriter/version.h"

#include "rewriter/conflict.h"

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

bool Identity::meets(const Occurrences& others) const {
  return std::ranges::any_of(all, [&](const std::string& one) { return others.contains(one); });
}

void Version::identify(const SourceText& analysed, const PlaceNamer& name) {
  const auto nameSite = [&](const exec::Site* site) {
    return site ? name(analysed.locate(site->range), site) : "";
  };
  for (const Finding& finding : report().findings) {
    const auto spell = [&](const std::string& second, const std::string& first) {
      return finding.rule + "/" + finding.pattern + " " + second + " " + first;
    };
    std::vector<std::string> names;
    for (const Conflict& conflict : conflictsOf(diagnosis, identities.size()))
      names.push_back(spell(nameSite(conflict.second), nameSite(conflict.first)));
    if (names.empty())
      names.push_back(
          spell(name(finding.location, nullptr),
                finding.related.empty() ? "" : name(finding.related.front().location, nullptr)));
    identities.push_back({names.front(), {names.begin(), names.end()}});
  }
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
                                      const Occurrences& mended) {
  Occurrences known;
  for (const Identity& identity : before.identities)
    known.insert(identity.all.begin(), identity.all.end());
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < after.identities.size(); ++index) {
    const Identity& identity = after.identities[index];
    const bool isAlarm = after.report().findings[index].severity != Severity::Note;
    if (identity.meets(mended) || (isAlarm && !identity.meets(known)))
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

std::optional<std::size_t> findAgain(const Version& version, const Occurrences& occurrences) {
  const auto found = std::ranges::find_if(
      version.identities, [&](const Identity& identity) { return identity.meets(occurrences); });
  if (found == version.identities.end())
    return std::nullopt;
  return found - version.identities.begin();
}

} // namespace warplint::rewriter
