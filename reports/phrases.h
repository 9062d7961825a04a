// The wording that the formats share. Nothing here is escaped.
#pragma once

#include "warplint/report.h"

#include <span>
#include <string>
#include <vector>

namespace warplint::reports {

/// "1 error", "2 errors".
std::string counted(std::size_t count, std::string_view noun);

/// "RULE/PATTERN", or the rule alone if the finding has no pattern.
std::string qualifiedRule(const Finding& finding);

/// "n = 3, stride = 64".
std::string describeArguments(std::span<const Argument> arguments);

/// "k.cu, line 3": for a file that is not on disk, in a form that no editor tries to open.
std::string describeSource(const SourcePosition& source);

/// Why a kernel that is partial or skipped is so.
struct Unchecked {
  /// The kernel's symbol.
  std::string kernel;
  std::string code;
  std::string message;
  Location location;
};

/// One for each kernel that was not fully checked.
std::vector<Unchecked> uncheckedOf(const Report& report);

/// Where the error of an input that could not be read lies.
Location locationOfError(const Input& input);

/// One line of a finding's witness, such as {"memory", "bytes 0 to 15 of 'tile'"}.
struct Fact {
  std::string label;
  std::string text;
};

/// What the runs covered, each run, and what the verdict takes for granted.
std::vector<Fact> explorationOf(const Kernel& kernel);
/// The kernels, the accesses, the bytes, the arguments and the guesses.
std::vector<Fact> factsOf(const Report& report, const Finding& finding);

/// The witness's timeline; without one, its accesses as steps.
std::vector<WitnessStep> timelineOf(const Finding& finding);

/// "partition 0 -> partition 1 (tt.load)".
std::string describeEdge(const WitnessEdge& edge);

/// "fix" or "unsafe fix", then the title.
Fact describeFix(const Fix& fix);

/// The finding's fixes, or its advice if it has none.
std::vector<Fact> remediesOf(const Report& report, const Finding& finding);

/// The facts, then the remedies, each as "LABEL: TEXT".
std::vector<std::string> detailLines(const Report& report, const Finding& finding);

/// Counts the findings, and the kernels by verdict.
std::string closingLine(const Report& report);

/// The findings that nothing silences: errors, then warnings, then notes.
std::vector<const Finding*> worstFirst(const Report& report);

} // namespace warplint::reports
