#include "rewriter/version.h"

#include "rewriter/conflict.h"

#include <algorithm>
#include <map>

namespace warplint::rewriter {
namespace {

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
    for (const driver::FindingRecord& record : diagnosis.records[identities.size()])
      if (const auto* fence = record.as<exec::WideFence>())
        names.push_back(spell(nameSite(&fence->site), ""));
    if (names.empty())
      names.push_back(
          spell(name(finding.location, nullptr),
                finding.related.empty() ? "" : name(finding.related.front().location, nullptr)));
    identities.push_back({names.front(), {names.begin(), names.end()}});
  }
}

const Version::Index& Version::index() const {
  if (index_)
    return *index_;
  Index& index = index_.emplace();
  for (std::size_t kernel = 0; kernel < report().kernels.size(); ++kernel)
    index.kernels.emplace(report().kernels[kernel].symbol, kernel);
  for (std::size_t finding = 0; finding < identities.size(); ++finding) {
    for (const std::string& occurrence : identities[finding].all)
      index.findings.emplace(occurrence, finding);
    if (isDeadlock(report().findings[finding]))
      for (const std::size_t kernel : report().findings[finding].kernels)
        index.hanging.insert(report().kernels[kernel].symbol);
  }
  return index;
}

std::optional<std::size_t> Version::findingWith(const std::string& occurrence) const {
  const auto found = index().findings.find(occurrence);
  return found == index().findings.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::size_t> Version::kernelsNamed(const std::string& symbol) const {
  std::vector<std::size_t> kernels;
  for (auto [entry, end] = index().kernels.equal_range(symbol); entry != end; ++entry)
    kernels.push_back(entry->second);
  return kernels;
}

bool Version::hangs(const Scope& scope) const {
  if (scope.empty())
    return std::ranges::any_of(report().findings, isDeadlock);
  return std::ranges::any_of(
      scope, [&](const std::string& symbol) { return index().hanging.contains(symbol); });
}

bool isDeadlock(const Finding& finding) {
  return finding.rule == "barrier-deadlock" && finding.severity == Severity::Error;
}

bool checksNoLess(const Version& before, const Version& after, const Scope& scope) {
  const auto holdsFor = [&](const std::string& symbol) {
    return std::ranges::equal(before.kernelsNamed(symbol), after.kernelsNamed(symbol),
                              [&](std::size_t old, std::size_t patched) {
                                return isCheckedNoLess(&before.report().kernels[old],
                                                       &after.report().kernels[patched]);
                              });
  };
  return scope.empty() ? std::ranges::all_of(before.report().kernels, holdsFor, &Kernel::symbol)
                       : std::ranges::all_of(scope, holdsFor);
}

std::vector<std::size_t> openFindings(const Version& before, const Version& after,
                                      const Occurrences& mended) {
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < after.identities.size(); ++index) {
    const Identity& identity = after.identities[index];
    const bool isAlarm = after.report().findings[index].severity != Severity::Note;
    if (identity.meets(mended) || (isAlarm && !findAgain(before, identity.all)))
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
  std::optional<std::size_t> first;
  for (const std::string& occurrence : occurrences)
    if (const std::optional<std::size_t> finding = version.findingWith(occurrence))
      first = std::min(*finding, first.value_or(*finding));
  return first;
}

} // namespace warplint::rewriter
