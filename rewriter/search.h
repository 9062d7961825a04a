// The search for fixes, which knows no language.
//
// 1. Take the findings in turn, those first whose repair tends to mend others.
// 2. Apply each candidate on top of the fixes so far, and analyse the result.
// 3. Accept it if the finding is gone, nothing is new, and no less is checked. If it only traded
//    the finding for another, go on from there; the steps of such a chain become one fix.
// 4. If two fixes have left many findings, try a candidate for each of those at once (`batch.h`).
// 5. Drop each fix that the later ones have made needless.
// 6. Repeat for the findings that are left, until a round adds nothing.
// 7. Have the subject confirm the result. If it refuses, start again, and ask it about each fix.
//
// Effort is counted in analyses, never in time, so the result is the same on every machine.
#pragma once

#include "rewriter/version.h"

namespace warplint::rewriter {

struct Effort {
  static constexpr unsigned unlimited = ~0U;

  /// How many analyses may come to nothing.
  unsigned perFinding = 0;
  unsigned perRound = 0;
  /// How many there may be in all.
  unsigned total = unlimited;
};

struct Goal {
  /// Indices of findings of the unpatched version.
  std::vector<std::size_t> findings;
  Scope scope;
  Safety allowed = Safety::Safe;
  Effort effort;
};

struct CheckedFix {
  /// Its edits are of the unpatched text.
  Fix fix;
  /// Indices of findings of the unpatched version.
  std::set<std::size_t> mended;
};

struct SearchResult {
  std::vector<CheckedFix> fixes;
  /// The subject with all of them applied.
  std::shared_ptr<Version> result;
};

SearchResult search(const Subject& subject, const std::shared_ptr<Version>& original,
                    const Goal& goal);

/// Applies `fixes` to the unpatched subject. Null unless together they do all that they claim.
std::shared_ptr<Version> checkTogether(const Subject& subject, const Version& original,
                                       const std::vector<CheckedFix>& fixes, const Scope& scope);

/// The report of `original`, with `fixes` added and linked to their findings.
Report withFixes(const Version& original, const std::vector<CheckedFix>& fixes);

} // namespace warplint::rewriter
