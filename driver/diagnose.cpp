// The driver: front end, then rules, then one finding for each cause.
#include "driver/diagnose.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/analyze.h"
#include "analyzer/ptx/analyze.h"
#include "core/sha256.h"
#include "driver/findings.h"
#include "driver/fingerprint.h"
#include "driver/language.h"
#include "driver/occurrences.h"
#include "warplint/lint.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::driver {
namespace {

std::vector<exec::KernelAnalysis> analyze(const SourceText& source, const Options& options,
                                          Language language) {
  if (language == Language::Mlir)
    return ir::analyze(source, options);
  return ptx::analyze(source, options);
}

Kernel describeKernel(const exec::KernelAnalysis& analysis, const SourceText& source) {
  Kernel kernel{.name = exec::readableName(analysis.symbol),
                .symbol = analysis.symbol,
                .location = source.locate(analysis.range),
                .stage = analysis.stage,
                .status = analysis.status,
                .exploration = {.launch = analysis.launch,
                                .runs = analysis.runs,
                                .setAside = analysis.setAside,
                                .events = analysis.events,
                                .eventsRun = analysis.eventsRun}};
  for (const auto& [kind, message, range] : analysis.assumptions)
    kernel.assumptions.push_back(
        {kind, message, range ? std::optional(source.locate(*range)) : std::nullopt});
  if (const auto& gap = analysis.gap)
    kernel.reason = Reason{gap->code, gap->message, source.locate(gap->range)};
  for (const ByteRange range : analysis.unreached)
    kernel.exploration.unreached.push_back(source.locate(range));
  return kernel;
}

/// What happens at no instruction, such as falling off a kernel's end, is shown at the kernel.
void fillMissingSites(rules::Draft& draft, const exec::Site& kernelSite) {
  const auto fill = [&](const exec::Site*& site) { site = site ? site : &kernelSite; };
  fill(draft.site);
  if (draft.other)
    fill(draft.other->site);
  for (rules::Remark& remark : draft.remarks)
    fill(remark.site);
  for (rules::Step& step : draft.timeline)
    fill(step.site);
}

/// A fault in a log of dumps is reported for the first dump that has it.
std::string passClause(const exec::DumpPlace& dump) {
  if (!dump.afterPass.empty())
    return "; first seen after pass '" + dump.afterPass + "'";
  return dump.beforePass.empty() ? "" : "; already there before pass '" + dump.beforePass + "'";
}

void addFindings(Diagnosis& diagnosis, const SourceText& source) {
  std::vector<exec::Site> kernelSites(diagnosis.kernels.size());
  std::vector<Occurrence> occurrences;
  for (const auto& [index, kernel] : llvm::enumerate(diagnosis.kernels)) {
    kernelSites[index] = {.range = kernel.range, .operation = "kernel"};
    const std::string family = familyName(diagnosis.report.kernels[index].name);
    for (const rules::Rule& rule : rules::registry()) {
      if (!rule.check)
        continue;
      for (rules::Draft& draft : rule.check(kernel)) {
        fillMissingSites(draft, kernelSites[index]);
        if (kernel.dump)
          draft.message += passClause(*kernel.dump);
        occurrences.push_back({&rule.info, index, family, std::move(draft)});
      }
    }
  }

  for (const Cause& cause : groupByCause(occurrences, source, diagnosis.language)) {
    diagnosis.report.findings.push_back(makeFinding(cause, source));
    diagnosis.report.findings.back().occurrences = occurrencesOf(cause, source);
    std::vector<Evidence>& evidence = diagnosis.evidence.emplace_back();
    for (const Occurrence* occurrence : cause)
      evidence.push_back({&diagnosis.kernels[occurrence->kernel], occurrence->draft.record});
  }
  numberFingerprints(diagnosis.report.findings);
}

} // namespace

Diagnosis diagnose(std::vector<exec::KernelAnalysis> kernels, const SourceText& source,
                   Language language) {
  Diagnosis diagnosis;
  diagnosis.report.inputs.push_back({source.name(), sha256(source.text())});
  diagnosis.language = language;
  diagnosis.kernels = std::move(kernels);
  for (const exec::KernelAnalysis& kernel : diagnosis.kernels)
    diagnosis.report.kernels.push_back(describeKernel(kernel, source));
  addFindings(diagnosis, source);
  return diagnosis;
}

Diagnosis diagnose(const SourceText& source, const Options& options) {
  Language language = Language::Auto;
  try {
    language = detectLanguage(source, options.language);
    return diagnose(analyze(source, options, language), source, language);
  } catch (const exec::ReadError& error) {
    Diagnosis diagnosis = diagnose({}, source, language);
    const std::size_t offset = std::min(error.offset(), source.text().size());
    diagnosis.report.inputs.front().error =
        InputError{error.what(), source.locate({offset, offset})};
    return diagnosis;
  }
}

} // namespace warplint::driver

namespace warplint {

Report lint(const SourceText& source, const Options& options) {
  return driver::diagnose(source, options).report;
}

} // namespace warplint
