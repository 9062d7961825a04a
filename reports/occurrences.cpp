#include "reports/occurrences.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace warplint::reports {

std::span<const Finding> occurrencesOf(const Finding& finding) {
  if (finding.occurrences.empty())
    return {&finding, 1};
  return finding.occurrences;
}

void narrow(Finding& finding, llvm::function_ref<bool(const Finding&)> keep) {
  std::vector<Finding> kept;
  std::ranges::copy_if(finding.occurrences, std::back_inserter(kept), keep);
  if (kept.empty() || kept.size() == finding.occurrences.size())
    return;
  Finding shown = kept.front();
  shown.fingerprint = std::move(finding.fingerprint);
  shown.kernels = std::move(finding.kernels);
  shown.fixes = std::move(finding.fixes);
  shown.occurrences = std::move(kept);
  finding = std::move(shown);
}

} // namespace warplint::reports
