// Repairs of PTX and MLIR.
#include "warplint/repair.h"

#include "rewriter/gluon.h"
#include "rewriter/search.h"
#include "rewriter/text_subject.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace rewriter {
namespace {

/// Every report pays for this, so it gives up early; `--fix` was asked to try hard.
constexpr Effort effortOfReport{.perFinding = 4, .perRound = 5, .total = 6};
constexpr Effort effortOfRepair{.perFinding = 24, .perRound = 64};
constexpr std::size_t mostPassesOverNotes = 8;

/// Splits `whole` into goals that share no kernel, so that a candidate costs the analysis of its
/// own kernels and not of the file.
std::vector<Goal> splitByKernel(const Goal& whole, const Report& report) {
  llvm::IntEqClasses linked(report.kernels.size());
  std::map<std::string_view, unsigned> firstWithSymbol;
  for (unsigned index = 0; index < report.kernels.size(); ++index)
    linked.join(index, firstWithSymbol.emplace(report.kernels[index].symbol, index).first->second);
  for (const std::size_t index : whole.findings) {
    const std::vector<std::size_t>& kernels = report.findings[index].kernels;
    if (kernels.empty())
      return {whole};
    for (const std::size_t kernel : kernels)
      linked.join(kernel, kernels.front());
  }

  std::map<unsigned, Goal> goals;
  for (const std::size_t index : whole.findings) {
    const std::vector<std::size_t>& kernels = report.findings[index].kernels;
    const Goal empty{{}, {}, whole.allowed, whole.effort};
    Goal& goal = goals.emplace(linked.findLeader(kernels.front()), empty).first->second;
    goal.findings.push_back(index);
    for (const std::size_t kernel : kernels)
      goal.scope.insert(report.kernels[kernel].symbol);
    if (goal.scope.size() == firstWithSymbol.size())
      return {whole};
  }
  return {llvm::make_second_range(goals).begin(), llvm::make_second_range(goals).end()};
}

/// The outcome has no result unless `needsResult`, where getting it would take another analysis.
SearchResult searchByKernel(const TextSubject& subject, const Goal& whole, bool needsResult) {
  const std::shared_ptr<Version> original = subject.original();
  std::vector<CheckedFix> fixes;
  bool areIndependent = true;
  for (const Goal& goal : splitByKernel(whole, original->report())) {
    SearchResult outcome = search(subject, original, goal);
    if (goal.scope.empty())
      return outcome;
    for (const CheckedFix& checked : outcome.fixes)
      areIndependent = areIndependent && subject.staysInside(checked.fix, goal.scope);
    llvm::append_range(fixes, outcome.fixes);
  }
  if (fixes.empty())
    return {{}, original};
  if (areIndependent && !needsResult)
    return {std::move(fixes), nullptr};
  if (auto result = checkTogether(subject, *original, fixes, {}))
    return {std::move(fixes), std::move(result)};
  // An edit of a function has reached a kernel outside its scope.
  return search(subject, original, whole);
}

SearchResult repairText(const TextSubject& subject, Safety allowed, const FindingFilter& wanted) {
  const Goal goal{wantedFindings(*subject.original(), wanted), {}, allowed, effortOfRepair};
  return searchByKernel(subject, goal, /*needsResult=*/true);
}

/// `outcome` is of a search in `repaired.text`.
void takeOutcome(const SearchResult& outcome, const std::string& file, Repair& repaired) {
  repaired.text = outcome.result->patch.apply(file, repaired.text);
  repaired.remaining = outcome.result->report();
  for (const CheckedFix& checked : outcome.fixes)
    repaired.applied.push_back(checked.fix.title);
}

/// Acting on advice can bring more: the halves of a split load may then sink. `before` is the
/// report of the text as it was given.
void followNewAdvice(const Report& before, const std::string& file, const Options& options,
                     Safety allowed, const FindingFilter& wanted, Repair& repaired) {
  const FindingFilter isWantedNote = [&](const Finding& finding) {
    const auto wasDeclined = [&](const Finding& old) {
      return old.fingerprint == finding.fingerprint && !wanted(old);
    };
    return finding.severity == Severity::Note && wanted(finding) &&
           llvm::none_of(before.findings, wasDeclined);
  };
  bool hasChanged = !repaired.applied.empty();
  for (std::size_t pass = 0; pass < mostPassesOverNotes && hasChanged; ++pass) {
    if (llvm::none_of(repaired.remaining.findings, isWantedNote))
      return;
    const SourceText text(file, repaired.text);
    const SearchResult outcome = repairText(TextSubject(text, options), allowed, isWantedNote);
    takeOutcome(outcome, file, repaired);
    hasChanged = !outcome.fixes.empty();
  }
}

} // namespace
} // namespace rewriter

Report lintWithFixes(const SourceText& source, const Options& options,
                     const FindingFilter& wanted) {
  using namespace rewriter;
  const TextSubject subject(source, options);
  const Version& original = *subject.original();
  const Goal goal{wantedFindings(original, wanted), {}, Safety::Unsafe, effortOfReport};
  Report report = withFixes(original, searchByKernel(subject, goal, /*needsResult=*/false).fixes);
  suggestGluonCalls(original.diagnosis, report);
  return report;
}

Repair repair(const SourceText& source, const Options& options, Safety allowed,
              const FindingFilter& wanted) {
  using namespace rewriter;
  const TextSubject subject(source, options);
  Repair repaired{std::string(source.text())};
  takeOutcome(repairText(subject, allowed, wanted), source.name(), repaired);
  followNewAdvice(subject.original()->report(), source.name(), options, allowed, wanted, repaired);
  return repaired;
}

} // namespace warplint
