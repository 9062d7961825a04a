// GitLab's Code Quality report.

#include "reports/files.h"
#include "reports/json_document.h"
#include "reports/phrases.h"
#include "reports/writers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <map>

namespace warplint::reports {
namespace {

struct Issue {
  std::string check;
  std::string severity;
  std::string description;
  Location location;
  /// What stays the same about the issue when lines move.
  std::string identity;
};

std::string gitlabSeverity(Severity severity) {
  switch (severity) {
  case Severity::Error: return "critical";
  case Severity::Warning: return "minor";
  case Severity::Note: break;
  }
  return "info";
}

std::vector<Issue> issuesOf(const Report& report, Files& files) {
  std::vector<Issue> issues;
  for (const Input& input : report.inputs)
    if (input.error)
      issues.push_back({"unreadable-input", "blocker", input.error->message, locationOfError(input),
                        files.displayPath(input.file)});
  for (const Finding* finding : worstFirst(report))
    issues.push_back({finding->rule, gitlabSeverity(finding->severity), finding->message,
                      files.reviewLocation(*finding), finding->fingerprint});
  for (const Unchecked& unchecked : uncheckedOf(report))
    issues.push_back(
        {unchecked.code, "info", unchecked.message, unchecked.location, unchecked.kernel});
  return issues;
}

} // namespace

std::string writeGitlab(const Report& report, const RenderContext& context) {
  Files files(context);
  // GitLab merges issues that share a fingerprint, so each repeat gets its own.
  std::map<std::string, unsigned> repeats;
  Json items = Json::array();
  for (const Issue& issue : issuesOf(report, files)) {
    const std::string key = issue.check + "\n" + issue.identity;
    const std::uint64_t hash = llvm::xxh3_64bits(key + "\n" + std::to_string(repeats[key]++));
    const Location at = files.inCharacters(issue.location);
    items.push_back(
        {{"description", issue.description},
         {"check_name", issue.check},
         {"fingerprint", llvm::utohexstr(hash, /*LowerCase=*/true, 16)},
         {"severity", issue.severity},
         {"location", {{"path", files.displayPath(at.file)}, {"lines", {{"begin", at.line}}}}}});
  }
  return printJson(items);
}

} // namespace warplint::reports
