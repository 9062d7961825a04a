// Turns a report into the bytes of one output format.
#pragma once

#include "warplint/report.h"
#include "warplint/rules.h"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplint::reports {

enum class Format { Text, Json, Sarif, Github, Gitlab, Html };

/// The names that `--format` takes.
std::vector<std::string> formatNames();
std::optional<Format> parseFormat(std::string_view name);

/// Gives the text of an input or of a source file, by its name in the report; nothing if there is
/// no such file. An input's text must be the one that was analysed, since positions refer to it.
using FileReader = std::function<std::optional<std::string>(const std::string& file)>;

/// A `FileReader` for files on disk. It reads only regular files.
std::optional<std::string> readFileFromDisk(const std::string& file);

struct RenderContext {
  bool colour = false;
  /// Also show what was explored in each kernel, each witness's timeline, and suppressed findings.
  bool verbose = false;
  /// SARIF, GitHub, GitLab and HTML give paths relative to this; the working folder if it is empty.
  std::string repositoryRoot;
  /// Source files at or below these real paths may be quoted for any input: see
  /// `Files::findSource`.
  std::vector<std::string> trustedPaths;
  FileReader readFile = readFileFromDisk;
  /// The help that SARIF and HTML carry: `allRules()` and `explain`.
  std::span<const RuleInfo> rules;
  std::function<std::string(const RuleInfo&)> explain;
};

/// Every format shows the inputs that could not be read and the kernels that were not fully
/// checked, except that text leaves unread inputs to `renderInputErrors`. Pass suppressed findings
/// too: each format marks, counts or omits them.
std::string render(const Report& report, Format format, const RenderContext& context);

/// The inputs that could not be read, as `FILE:LINE:COLUMN: error: CAUSE`, for standard error.
std::string renderInputErrors(const Report& report, const RenderContext& context);

} // namespace warplint::reports
