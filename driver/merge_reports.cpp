// Joining the reports of several inputs.
#include "driver/fingerprint.h"
#include "driver/frames.h"
#include "warplint/lint.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace warplint {
namespace {

std::string spell(const SourcePosition& position) {
  return position.file + ":" + std::to_string(position.line) + "\n";
}

std::string spellAccesses(const Finding& finding) {
  std::string lines = finding.source ? spell(*finding.source) : "";
  const bool hasOtherAccess = finding.witness.accesses.size() > 1 && !finding.related.empty();
  if (hasOtherAccess && finding.related.front().source)
    lines += spell(*finding.related.front().source);
  return lines;
}

/// What a finding has in common with the same fault in another input; empty if it has no line of
/// the user's to go by. Operations and bytes are left out: they differ between TTGIR and PTX.
std::string causeKey(const Finding& finding, const Report& report) {
  if (!finding.source || finding.kernels.empty() || driver::isLibraryFile(finding.source->file))
    return {};
  std::string key = finding.rule + "/" + finding.pattern + "\n" +
                    driver::familyName(report.kernels[finding.kernels.front()].name) + "\n" +
                    spellAccesses(finding);
  // A suppression in one input must not hide the fault in another.
  return finding.suppression ? key + "suppressed" : key;
}

/// The occurrences of `shown`, and those of `other` that are on further lines.
std::vector<Finding> joinOccurrences(Finding& shown, Finding& other) {
  if (shown.occurrences.empty() || other.occurrences.empty())
    return std::move(shown.occurrences.empty() ? other.occurrences : shown.occurrences);
  std::set<std::string> known;
  for (const Finding& occurrence : shown.occurrences)
    known.insert(spellAccesses(occurrence));
  for (Finding& occurrence : other.occurrences)
    if (known.insert(spellAccesses(occurrence)).second)
      shown.occurrences.push_back(std::move(occurrence));
  return std::move(shown.occurrences);
}

/// The graver of the two is shown, and the first if they are equal.
void absorb(Finding& kept, Finding repeat) {
  std::vector<std::size_t> kernels = kept.kernels;
  std::vector<std::size_t> fixes = kept.fixes;
  llvm::append_range(kernels, repeat.kernels);
  llvm::append_range(fixes, repeat.fixes);
  if (repeat.severity > kept.severity)
    std::swap(kept, repeat);
  kept.occurrences = joinOccurrences(kept, repeat);
  kept.kernels = std::move(kernels);
  kept.fixes = std::move(fixes);
}

void shift(std::vector<std::size_t>& indices, std::size_t amount) {
  for (std::size_t& index : indices)
    index += amount;
}

template <typename T> void moveToEnd(std::vector<T>& target, std::vector<T>& items) {
  std::move(items.begin(), items.end(), std::back_inserter(target));
}

} // namespace

Report mergeReports(std::vector<Report> reports) {
  Report merged;
  merged.inputs.reserve(reports.size());
  merged.kernels.reserve(reports.size());
  // The findings of one report are distinct, so the nth with a key joins the nth of earlier ones.
  std::map<std::string, std::vector<std::size_t>> earlier;
  for (Report& report : reports) {
    std::map<std::string, std::size_t> seen;
    for (Finding& finding : report.findings) {
      const std::string key = causeKey(finding, report);
      shift(finding.kernels, merged.kernels.size());
      shift(finding.fixes, merged.fixes.size());
      if (!key.empty()) {
        std::vector<std::size_t>& matches = earlier[key];
        if (const std::size_t nth = seen[key]++; nth < matches.size()) {
          absorb(merged.findings[matches[nth]], std::move(finding));
          continue;
        }
        matches.push_back(merged.findings.size());
      }
      merged.findings.push_back(std::move(finding));
    }
    moveToEnd(merged.inputs, report.inputs);
    moveToEnd(merged.kernels, report.kernels);
    moveToEnd(merged.fixes, report.fixes);
    report = Report();
  }
  driver::numberFingerprints(merged.findings);
  return merged;
}

} // namespace warplint
