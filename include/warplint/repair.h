// Checked repairs, as edits of the input's text.
#pragma once

#include "warplint/options.h"
#include "warplint/report.h"
#include "warplint/source.h"

#include <functional>
#include <span>
#include <string>

namespace warplint {

/// Says which findings to repair; one that is suppressed or switched off is left alone.
using FindingFilter = std::function<bool(const Finding&)>;

/// As `lint`, and adds fixes for the findings that `wanted` accepts. Each fix has been applied and
/// analysed again: its findings are gone, nothing new has come, and no less is checked.
Report lintWithFixes(const SourceText& source, const Options& options, const FindingFilter& wanted);

struct Repair {
  /// The text with every fix applied; the input's text if there was none.
  std::string text;
  /// The titles of the fixes that were applied.
  std::vector<std::string> applied;
};

/// Applies fixes up to the safety `allowed`, round after round, until none is left.
Repair repair(const SourceText& source, const Options& options, Safety allowed,
              const FindingFilter& wanted);

/// `edits` must be disjoint and lie inside `text`.
std::string applyEdits(std::string_view text, std::span<const Edit> edits);

} // namespace warplint
