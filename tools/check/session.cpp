#include "tools/check/session.h"

#include "core/process.h"
#include "driver/parameters.h"
#include "reports/escape.h"
#include "tools/inputs/cuda_compiler.h"
#include "warplint/lint.h"
#include "warplint/rules.h"

#include <algorithm>

namespace warplint::tools {
namespace {

void fail(const std::string& path, const Failure& failure, InputResult& outcome) {
  if (outcome.report.inputs.empty())
    outcome.report.inputs.push_back({path});
  const unsigned line = std::max(failure.line(), 1U);
  outcome.report.inputs.front().error =
      InputError{failure.what(), {failure.file().empty() ? path : failure.file(), line, 1, line}};
}

} // namespace

TextCheck::TextCheck(const SourceText& source, const PlannedInput& input, Session& session,
                     const CudaFacts* cuda)
    : source_(source), session_(session),
      options_(optionsFor(input.path, session.settings.options, *input.configuration)),
      assumptions_(addSourceFacts(
          source, {input.path, input.configuration->file, session.sources, cuda}, options_)),
      levels_{session.settings.rules, input.configuration->rules, input.configuration->levels},
      triage_(source, options_, levels_, session.sourceComments) {
  if (!session.baseline.entries.empty() && session.settings.action != Action::Lint)
    matchBaseline();
}

// Which findings a baseline accepts depends on all of them, so it takes an analysis of its own.
void TextCheck::matchBaseline() {
  plain_ = lint(/*withFixes=*/false);
  Report matched = *plain_;
  triage_.apply(matched);
  const auto readFile = [&](const std::string& file) {
    return file == source_.name()
               ? std::string(source_.firstLine() - 1, '\n').append(source_.text())
               : readSourceFile(file);
  };
  reports::applyBaseline(session_.baseline, matched,
                         {.repositoryRoot = session_.repositoryRoot,
                          .trustedPaths = session_.trustedPaths,
                          .readFile = readFile});
  for (const Finding& finding : matched.findings)
    if (finding.suppression)
      accepted_.insert(finding.fingerprint);
}

FindingFilter TextCheck::wanted() const {
  return [this](const Finding& finding) {
    const bool isWanted = triage_.isReported(finding) && !accepted_.contains(finding.fingerprint);
    if (isWanted)
      session_.progress.showFinding(finding);
    return isWanted;
  };
}

bool TextCheck::hasWanted(const Report& report) const {
  return std::ranges::count_if(report.findings, wanted()) > 0;
}

Report TextCheck::lint(bool withFixes) const {
  if (plain_ && !(withFixes && hasWanted(*plain_)))
    return *plain_;
  const FindingFilter none = [](const Finding&) { return false; };
  return session_.cache.lint(source_, options_, withFixes ? wanted() : none);
}

void TextCheck::finish(Report& report, InputResult& outcome) const {
  std::ranges::move(triage_.apply(report), std::back_inserter(outcome.commentUses));
  outcome.assumptions.merge(assumptions_);
  if (!options_.launch.params.empty())
    outcome.pinnable.merge(driver::pinnableNames(source_, options_));
}

Report joinParts(Input input, std::vector<Report> parts) {
  Report report = parts.size() == 1 ? std::move(parts.front()) : mergeReports(std::move(parts));
  for (const Input& part : report.inputs)
    if (!input.error)
      input.error = part.error;
  report.inputs = {std::move(input)};
  return report;
}

reports::RenderContext contextFor(const InputResult& outcome, const Session& session) {
  const auto readFile = [&outcome](const std::string& file) {
    const auto kept = outcome.texts.find(file);
    return kept == outcome.texts.end() ? readSourceFile(file) : kept->second;
  };
  return {.repositoryRoot = session.repositoryRoot,
          .trustedPaths = session.trustedPaths,
          .readFile = readFile,
          .rules = allRules(),
          .explain = explain};
}

Kernel skippedFile(const std::string& path, const Reason& reason) {
  return {.name = "*",
          .symbol = path,
          .location = {path},
          .status = KernelStatus::Skipped,
          .reason = reason};
}

void keepText(const SourceText& source, const Report& report, InputResult& outcome) {
  const auto hasReason = [](const Kernel& kernel) { return kernel.reason.has_value(); };
  if (!report.findings.empty() || report.inputs.front().error ||
      std::ranges::any_of(report.kernels, hasReason))
    outcome.texts[source.name()] = source.text();
}

void guard(const std::string& path, InputResult& outcome, const std::function<void()>& work) {
  try {
    work();
  } catch (const CompileFailure& failure) {
    outcome.messages += reports::printableLines(failure.diagnostics());
    fail(path, failure, outcome);
  } catch (const Failure& failure) {
    fail(path, failure, outcome);
  } catch (const ProcessError& error) {
    fail(path, Failure(error.what()), outcome);
  } catch (const std::bad_alloc&) {
    fail(path, Failure("out of memory; try fewer --jobs"), outcome);
  } catch (const std::exception& error) {
    fail(path, Failure(std::string("internal error: ") + error.what()), outcome);
  }
}

} // namespace warplint::tools
