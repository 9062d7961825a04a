// Baselines: the findings that a project has accepted, so that only new ones fail a check.
#pragma once

#include "warplint/report.h"
#include "warplint/source.h"

#include "llvm/Support/Error.h"

#include <cstddef>
#include <map>
#include <string>

namespace warplint::reports {

struct Baseline {
  /// How many findings with each fingerprint are accepted.
  std::map<std::string, std::size_t> counts;
};

/// The text of a baseline that accepts each finding which no comment silences. It holds no line
/// and no path, and is sorted, so it changes only when the findings do.
std::string writeBaseline(const Report& report);

/// An error names the file, the line and the cause.
llvm::Expected<Baseline> readBaseline(const SourceText& source);

/// Marks the accepted findings as suppressed. Call it once on the whole report, after comments
/// have been applied: each entry silences one finding, so a second fault like it is still new.
void applyBaseline(const Baseline& baseline, Report& report);

} // namespace warplint::reports
