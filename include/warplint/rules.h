// One record per rule. It feeds `--explain`, the rule pages and SARIF help.
#pragma once

#include "warplint/report.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplint {

/// A case within a rule, named `RULE/PATTERN`.
struct PatternInfo {
  std::string_view name;
  Severity severity = Severity::Error;
  /// Reported only under `--strict`.
  bool strict = false;
  std::string_view summary;
};

/// The texts are Markdown.
struct RuleInfo {
  std::string_view name;
  Severity severity = Severity::Error;
  /// One sentence.
  std::string_view summary;
  std::string_view whyItHurts;
  std::string_view badExample;
  std::string_view goodExample;
  /// What the fix does, and how safe it is.
  std::string_view fix;
  /// Where the rule can be wrong.
  std::string_view limits;
  std::string_view references;
  std::vector<PatternInfo> patterns;
};

std::span<const RuleInfo> allRules();
/// Null if there is no such rule.
const RuleInfo* findRule(std::string_view name);
/// The rule's page, in Markdown.
std::string explain(const RuleInfo& rule);

} // namespace warplint
