// Baselines: the findings that a project has accepted, so that only new ones fail a check.
//
// An entry accepts one finding of its kind, in its file, whose accesses all stand on lines that
// the entry knows by their text. Where several could, the text round them decides. An entry that
// lists no accesses takes any one finding of its kind.
#pragma once

#include "reports/format.h"
#include "warplint/report.h"
#include "warplint/source.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace warplint::reports {

/// Paths are relative to the repository's root, and empty for a file outside it.
struct BaselineEntry {
  /// These four are never matched. They tell a reviewer what the entry accepts, and a later run
  /// whether it has looked there.
  std::string kernel;
  std::string rule;
  std::string pattern;
  std::string input;

  /// Where the finding stands.
  std::string file;
  std::string fingerprint;
  /// Hashes of the finding's line, of the other access's line, and of the lines round the first.
  std::vector<std::string> context;
  /// A hash of each line that holds one of the finding's accesses, sorted.
  std::vector<std::string> accesses;

  auto operator<=>(const BaselineEntry&) const = default;
};

struct Baseline {
  std::vector<BaselineEntry> entries;
};

/// The text of a baseline with the entries of `kept`, and one for each finding that neither they
/// nor a comment silence. It holds no line number, and is sorted.
std::string writeBaseline(const Report& report, const RenderContext& context = {},
                          const Baseline& kept = {});

/// An error names the file, the line and the cause.
llvm::Expected<Baseline> readBaseline(const SourceText& source);

/// Marks the accepted findings as suppressed. Call it once on the whole report, after comments
/// have been applied: each entry silences one finding, so a second fault like it is still new.
/// A finding that has gained an access since it was accepted is shown at that access.
void applyBaseline(const Baseline& baseline, Report& report, const RenderContext& context = {});

} // namespace warplint::reports
