// Baselines: the findings that a project has accepted, so that only new ones fail a check.
//
// Faults of one kind in one kernel have fingerprints that differ only in their number, and a new
// fault above an old one renumbers it. So a baseline accepts as many faults of a kind as it lists,
// and tells by the text round each which ones those are.
#pragma once

#include "reports/format.h"
#include "warplint/report.h"
#include "warplint/source.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace warplint::reports {

struct BaselineEntry {
  std::string fingerprint;
  /// Hashes of the finding's line, of the other access's line, and of the lines round the first.
  std::vector<std::string> context;

  auto operator<=>(const BaselineEntry&) const = default;
};

struct Baseline {
  std::vector<BaselineEntry> entries;
};

/// The text of a baseline that accepts each finding which no comment silences. It holds no line
/// number and no path, and is sorted.
std::string writeBaseline(const Report& report, const RenderContext& context = {});

/// An error names the file, the line and the cause.
llvm::Expected<Baseline> readBaseline(const SourceText& source);

/// Marks the accepted findings as suppressed. Call it once on the whole report, after comments
/// have been applied: each entry silences one finding, so a second fault like it is still new.
void applyBaseline(const Baseline& baseline, Report& report, const RenderContext& context = {});

} // namespace warplint::reports
