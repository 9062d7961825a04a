// A report together with the records behind it, for callers that repair what was found.
#pragma once

#include "analyzer/exec/analysis.h"
#include "driver/author_language.h"
#include "rules/rule.h"

namespace warplint::driver {

/// One occurrence of a finding.
struct FindingRecord {
  const exec::KernelAnalysis* kernel = nullptr;
  rules::Record record;

  /// The record if it is of this type, such as `exec::WitnessedHazard`; else null.
  template <typename T> const T* as() const {
    const auto* held = std::get_if<const T*>(&record);
    return held ? *held : nullptr;
  }
};

/// Can be moved but not copied: `records` points into `kernels`.
struct Diagnosis {
  Diagnosis() = default;
  Diagnosis(Diagnosis&&) = default;
  Diagnosis& operator=(Diagnosis&&) = default;

  Report report;
  /// What the input was read as; `Auto` if it is neither language.
  Language language = Language::Auto;
  /// One for each of `report.kernels`; then one for each further launch of any of them.
  std::vector<exec::KernelAnalysis> kernels;
  /// One for each of `report.kernels`.
  std::vector<AuthorLanguage> authorLanguages;
  /// One list for each of `report.findings`: the occurrence that the finding shows, then every
  /// repeat that was merged into it. A repair must mend them all.
  std::vector<std::vector<FindingRecord>> records;
};

/// `lint`, keeping the records.
Diagnosis diagnose(const SourceText& source, const Options& options);

/// Its second half: runs the rules over what a front end found in `source`.
Diagnosis diagnose(std::vector<exec::KernelAnalysis> kernels, const SourceText& source,
                   Language language);

} // namespace warplint::driver
