#include "tools/warplint-rewrite/report_fixes.h"

#include "core/sha256.h"
#include "reports/json.h"
#include "rewriter/patch.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <set>

namespace warplint::tools {
namespace {

Report readReport(const std::string& path) {
  llvm::Expected<Report> report = reports::readJson(SourceText(path, readText(path)));
  if (!report)
    throw Failure(llvm::toString(report.takeError()));
  return std::move(*report);
}

/// What the report calls `file`. The content decides, so a report also serves a copy of the file.
std::string nameInReport(const Report& report, const TextFile& file, const std::string& path) {
  const std::string& name = file.source().name();
  const std::string digest = sha256(file.bytes());
  const auto hasContent = [&](const Input& input) { return input.sha256 == digest; };
  const auto hasPath = [&](const Input& input) {
    return input.file == name || llvm::sys::fs::equivalent(input.file, name);
  };
  const auto hasBaseName = [&](const Input& input) {
    return llvm::sys::path::filename(input.file) == llvm::sys::path::filename(name);
  };

  auto input = std::ranges::find_if(report.inputs, hasPath);
  if (input == report.inputs.end() || !hasContent(*input))
    input = std::ranges::find_if(report.inputs, hasContent);
  if (input != report.inputs.end())
    return input->file;
  if (std::ranges::any_of(report.inputs, hasPath) ||
      std::ranges::any_of(report.inputs, hasBaseName))
    throw Failure(name, "this has changed since " + path + " was written; run warplint again");
  throw Failure(name, path + " does not name this file among its inputs");
}

/// In the report's order, in which they were checked.
std::set<std::size_t> chooseFixes(const Report& report, const std::string& name, Safety allowed) {
  const auto applies = [&](std::size_t index) {
    const Fix& fix = report.fixes[index];
    return fix.safety <= allowed && !fix.edits.empty() &&
           std::ranges::all_of(fix.edits, [&](const Edit& edit) { return edit.file == name; });
  };
  std::set<std::size_t> chosen;
  for (const Finding& finding : report.findings) {
    const auto fix = std::ranges::find_if(finding.fixes, applies);
    if (!finding.suppression && fix != finding.fixes.end())
      chosen.insert(*fix);
  }
  return chosen;
}

bool fitsIn(const Edit& edit, std::string_view text) {
  return edit.offset <= text.size() && edit.length <= text.size() - edit.offset;
}

} // namespace

Repair applyReportFixes(const TextFile& file, const std::string& reportPath, Safety allowed) {
  const Report report = readReport(reportPath);
  const std::string name = nameInReport(report, file, reportPath);
  const std::string_view text = file.source().text();

  Repair result;
  std::vector<Edit> taken;
  rewriter::Patch patch;
  for (const std::size_t index : chooseFixes(report, name, allowed)) {
    const Fix& fix = report.fixes[index];
    std::vector<Edit> edits = taken;
    for (const Edit& edit : fix.edits) {
      if (!fitsIn(edit, text))
        throw Failure(reportPath,
                      "fix " + std::to_string(index) + " edits past the end of " + name);
      if (std::ranges::find(taken, edit) == taken.end())
        edits.push_back(edit);
    }
    // A fix that overlaps an earlier one is left out, and the last check shows its finding.
    if (auto joined = rewriter::Patch::of(edits)) {
      patch = std::move(*joined);
      taken = std::move(edits);
      result.applied.push_back(fix.title);
    }
  }
  result.text = patch.apply(name, text);
  return result;
}

} // namespace warplint::tools
