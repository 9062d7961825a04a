// The driver: front end, then rules, then one finding for each cause.
#include "driver/diagnose.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/analyze.h"
#include "analyzer/ptx/analyze.h"
#include "core/sha256.h"
#include "driver/findings.h"
#include "driver/fingerprint.h"
#include "driver/frames.h"
#include "driver/kernel_names.h"
#include "driver/language.h"
#include "driver/launches.h"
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
    kernel.reason = Reason{std::string(nameOf(gap->code)), gap->message, source.locate(gap->range)};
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
  for (rules::TimelineEntry& step : draft.timeline)
    fill(step.site);
}

/// A fault in a log of dumps is reported for the first dump that has it.
std::string passClause(const exec::DumpPlace& dump) {
  if (!dump.afterPass.empty())
    return "; first seen after pass '" + dump.afterPass + "'";
  return dump.beforePass.empty() ? "" : "; already there before pass '" + dump.beforePass + "'";
}

bool isAcrossCtas(const rules::Draft& draft) {
  const auto* const* witnessed = std::get_if<const exec::WitnessedHazard*>(&draft.record);
  const sync::Hazard* hazard = witnessed ? &(*witnessed)->hazard : nullptr;
  return hazard && hazard->other && hazard->other->cta != hazard->at.cta;
}

void addFindings(Diagnosis& diagnosis, std::span<const LaunchOrigin> origins,
                 const SourceText& source) {
  std::vector<exec::Site> kernelSites(diagnosis.kernels.size());
  std::vector<Occurrence> occurrences;
  // For each occurrence, the analysis that it comes from.
  std::vector<std::size_t> analyses;
  for (const auto& [index, kernel] : llvm::enumerate(diagnosis.kernels)) {
    kernelSites[index] = {.range = kernel.range, .operation = "kernel"};
    const std::size_t owner = origins[index].kernel;
    const std::string family = familyName(exec::fullName(kernel.symbol));
    for (const rules::Rule& rule : rules::registry()) {
      if (!rule.check)
        continue;
      for (rules::Draft& draft : rule.check(kernel)) {
        fillMissingSites(draft, kernelSites[index]);
        if (kernel.dump)
          draft.message += passClause(*kernel.dump);
        if (std::holds_alternative<const exec::WitnessedHazard*>(draft.record))
          draft.advice =
              inAuthorsWords(draft.advice, diagnosis.authorLanguages[owner], isAcrossCtas(draft));
        occurrences.push_back({&rule.info, owner, family, std::move(draft)});
        analyses.push_back(index);
      }
    }
  }

  const auto analysisOf = [&](const Occurrence* one) { return analyses[one - occurrences.data()]; };
  for (const Cause& cause : groupByCause(occurrences, source, diagnosis.language)) {
    Finding& finding = diagnosis.report.findings.emplace_back(makeFinding(cause, source));
    finding.occurrences = occurrencesOf(cause, source);
    if (const auto& site = origins[analysisOf(cause.front())].site;
        site && !site->position.file.empty())
      finding.related.push_back(launchNote(*site, finding.location));
    std::vector<FindingRecord>& records = diagnosis.records.emplace_back();
    for (const Occurrence* occurrence : cause)
      records.push_back({&diagnosis.kernels[analysisOf(occurrence)], occurrence->draft.record});
  }
  numberFingerprints(diagnosis.report.findings);
}

Diagnosis diagnose(LaunchAnalyses launches, const SourceText& source, Language language,
                   const Options& options) {
  Diagnosis diagnosis;
  diagnosis.report.inputs.push_back({source.name(), sha256(source.text())});
  diagnosis.language = language;
  diagnosis.kernels = std::move(launches.analyses);
  std::vector<Kernel>& kernels = diagnosis.report.kernels;
  for (const auto& [analysis, origin] : llvm::zip(diagnosis.kernels, launches.origins)) {
    addSourceTerms(analysis, source, options);
    Kernel kernel = describeKernel(analysis, source);
    if (origin.site)
      noteLaunch(*origin.site, kernel);
    if (origin.kernel < kernels.size()) {
      addLaunch(std::move(kernel), kernels[origin.kernel]);
      continue;
    }
    kernels.push_back(std::move(kernel));
    diagnosis.authorLanguages.push_back(authorLanguageOf(analysis, options));
  }
  tellNamesApart(kernels);
  addFindings(diagnosis, launches.origins, source);
  return diagnosis;
}

} // namespace

Diagnosis diagnose(std::vector<exec::KernelAnalysis> kernels, const SourceText& source,
                   Language language) {
  const auto analyzed = [&](const Options&) { return std::move(kernels); };
  return diagnose(analyzeLaunches({}, analyzed), source, language, {});
}

Diagnosis diagnose(const SourceText& source, const Options& options) {
  Language language = Language::Auto;
  try {
    language = detectLanguage(source, options.language);
    const auto analyzeWith = [&](const Options& each) { return analyze(source, each, language); };
    return diagnose(analyzeLaunches(options, analyzeWith), source, language, options);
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
