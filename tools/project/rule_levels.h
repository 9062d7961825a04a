// Which rules are on, and how severe their findings are.
#pragma once

#include "warplint/report.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// `RULE`, or `RULE/PATTERN`.
struct RuleName {
  std::string rule;
  /// Empty for the whole rule.
  std::string pattern;
  /// Names a pattern that only `--strict` reports.
  bool strict = false;

  /// Throws `Failure`, with the nearest valid name.
  static RuleName parse(std::string_view text);
  /// Names with commas between them.
  static std::vector<RuleName> parseList(std::string_view text);

  bool covers(std::string_view otherRule, std::string_view otherPattern) const {
    return rule == otherRule && (pattern.empty() || pattern == otherPattern);
  }
};

/// A `select` and an `ignore` list. A pattern counts for more than its rule, and between equals
/// `ignore` wins. A `select` list that is not empty switches off all that it does not name.
struct RuleChoice {
  std::vector<RuleName> select;
  std::vector<RuleName> ignore;

  /// Whether the lists switch this pattern on or off; nothing if they leave it open.
  std::optional<bool> decide(std::string_view rule, std::string_view pattern) const;
};

struct RuleLevel {
  RuleName name;
  /// Nothing for "off".
  std::optional<Severity> severity;
};

/// The flags' choice wins. Where it is silent, a level of "off" or a pattern's own level decides,
/// and then the configuration's choice.
struct RuleLevels {
  RuleChoice flags;
  RuleChoice configured;
  std::vector<RuleLevel> levels;

  bool isOn(std::string_view rule, std::string_view pattern) const;
  Severity severityOf(const Finding& finding) const;
};

} // namespace warplint::tools
