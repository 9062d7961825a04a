// Repairs of PTX and MLIR, whose text is both what is analysed and what is edited.
#include "warplint/repair.h"

#include "rewriter/gluon.h"
#include "rewriter/mlir/proposer.h"
#include "rewriter/ptx/proposer.h"
#include "rewriter/search.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

#include <cctype>

namespace warplint {
namespace rewriter {
namespace {

/// Every report pays for this, so it gives up early; `--fix` was asked to try hard.
constexpr Effort effortOfReport{.perFinding = 6, .perRound = 10};
constexpr Effort effortOfRepair{.perFinding = 24, .perRound = 64};
constexpr std::size_t mostPassesOverNotes = 8;

/// Null for a language that has no fixes.
std::unique_ptr<Proposer> makeProposer(const SourceText& source, const driver::Diagnosis& diagnosis,
                                       const Options& options) {
  if (diagnosis.language == Language::Mlir)
    return mlirfix::makeProposer(source, diagnosis, options);
  if (diagnosis.language == Language::Ptx)
    return ptx::makeProposer(source, diagnosis);
  return nullptr;
}

class TextVersion : public Version {
public:
  TextVersion(const SourceText& original, const Patch& applied, Options options)
      : source_(original.name(), applied.apply(original.name(), original.text())),
        options_(std::move(options)) {
    patch = applied;
    diagnosis = driver::diagnose(source_, options_);
    identify(source_, [&](const Location& location, const exec::Site* /*site*/) {
      const std::size_t offset = source_.lineStart(location.line) + location.column - 1;
      return std::to_string(patch.originOf(source_.name(), offset));
    });
  }

  std::vector<Fix> propose(std::size_t finding) override {
    if (!proposer_)
      proposer_ = makeProposer(source_, diagnosis, options_);
    return proposer_ ? proposer_->propose(finding) : std::vector<Fix>();
  }

private:
  SourceText source_;
  Options options_;
  std::unique_ptr<Proposer> proposer_;
};

std::string globFor(const std::string& symbol) {
  std::string glob;
  for (const char letter : symbol)
    glob += std::isalnum(static_cast<unsigned char>(letter)) ? std::string{letter}
                                                             : std::string{'\\', letter};
  return glob;
}

class TextSubject : public Subject {
public:
  TextSubject(const SourceText& source, const Options& options)
      : source_(source), options_(options) {}

  std::shared_ptr<Version> check(const Patch& patch, const Scope& scope) const override {
    Options options = options_;
    if (!scope.empty()) {
      options.kernelGlobs.clear();
      for (const std::string& symbol : scope)
        options.kernelGlobs.push_back(globFor(symbol));
    }
    auto version = std::make_shared<TextVersion>(source_, patch, std::move(options));
    return version->isReadable() ? version : nullptr;
  }

private:
  const SourceText& source_;
  const Options& options_;
};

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

Outcome searchByKernel(const Subject& subject, const std::shared_ptr<Version>& original,
                       const Goal& whole) {
  std::vector<CheckedFix> fixes;
  for (const Goal& goal : splitByKernel(whole, original->report())) {
    Outcome outcome = search(subject, original, goal);
    if (goal.scope.empty())
      return outcome;
    llvm::append_range(fixes, outcome.fixes);
  }
  if (fixes.empty())
    return {{}, original};
  if (auto result = checkTogether(subject, *original, fixes, {}))
    return {std::move(fixes), std::move(result)};
  // An edit of a function has reached a kernel outside its scope.
  return search(subject, original, whole);
}

struct Searched {
  std::shared_ptr<Version> original;
  Outcome outcome;
};

Searched searchText(const SourceText& source, const Options& options, Safety allowed,
                    const FindingFilter& wanted, Effort effort) {
  const std::shared_ptr<Version> original = std::make_shared<TextVersion>(source, Patch(), options);
  const Goal goal{wantedFindings(*original, wanted), {}, allowed, effort};
  return {original, searchByKernel(TextSubject(source, options), original, goal)};
}

/// `outcome` is of a search in `repaired.text`.
void takeOutcome(const Outcome& outcome, const std::string& file, Repair& repaired) {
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
    const Outcome outcome =
        searchText(text, options, allowed, isWantedNote, effortOfRepair).outcome;
    takeOutcome(outcome, file, repaired);
    hasChanged = !outcome.fixes.empty();
  }
}

} // namespace
} // namespace rewriter

Report lintWithFixes(const SourceText& source, const Options& options,
                     const FindingFilter& wanted) {
  const auto [original, outcome] =
      rewriter::searchText(source, options, Safety::Unsafe, wanted, rewriter::effortOfReport);
  Report report = rewriter::withFixes(*original, outcome.fixes);
  rewriter::suggestGluonCalls(original->diagnosis, report);
  return report;
}

Repair repair(const SourceText& source, const Options& options, Safety allowed,
              const FindingFilter& wanted) {
  const auto [original, outcome] =
      rewriter::searchText(source, options, allowed, wanted, rewriter::effortOfRepair);
  Repair repaired{std::string(source.text())};
  rewriter::takeOutcome(outcome, source.name(), repaired);
  rewriter::followNewAdvice(original->report(), source.name(), options, allowed, wanted, repaired);
  return repaired;
}

} // namespace warplint
