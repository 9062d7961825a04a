#include "tools/project/rule_levels.h"

#include "tools/common/failure.h"
#include "tools/common/nearest.h"
#include "warplint/rules.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace warplint::tools {
namespace {

std::vector<std::string> validNames(bool withPatterns) {
  std::vector<std::string> names;
  for (const RuleInfo& rule : allRules()) {
    names.emplace_back(rule.name);
    if (withPatterns)
      for (const PatternInfo& pattern : rule.patterns)
        names.push_back(std::string(rule.name) + "/" + std::string(pattern.name));
  }
  return names;
}

enum class Match { None, Rule, Pattern };

Match matchOf(const RuleName& name, std::string_view rule, std::string_view pattern) {
  if (!name.covers(rule, pattern))
    return Match::None;
  return name.pattern.empty() ? Match::Rule : Match::Pattern;
}

Match bestMatch(const std::vector<RuleName>& names, std::string_view rule,
                std::string_view pattern) {
  Match best = Match::None;
  for (const RuleName& name : names)
    best = std::max(best, matchOf(name, rule, pattern));
  return best;
}

/// The pattern's own level, or else its rule's; null if neither has one.
const RuleLevel* findLevel(const std::vector<RuleLevel>& levels, std::string_view rule,
                           std::string_view pattern) {
  const auto match = [&](const RuleLevel& level) { return matchOf(level.name, rule, pattern); };
  const auto best = std::ranges::max_element(levels, {}, match);
  return best == levels.end() || match(*best) == Match::None ? nullptr : &*best;
}

} // namespace

RuleName RuleName::parse(std::string_view text) {
  const llvm::StringRef name = llvm::StringRef(text).trim();
  const auto [rule, pattern] = name.split('/');
  if (const RuleInfo* info = findRule(rule)) {
    if (rule == name)
      return {rule.str()};
    for (const PatternInfo& candidate : info->patterns)
      if (pattern == llvm::StringRef(candidate.name))
        return {rule.str(), pattern.str(), candidate.strict};
  }
  throw Failure(unknownName("rule", name, validNames(/*withPatterns=*/rule != name)));
}

std::vector<RuleName> RuleName::parseList(std::string_view text) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).trim().split(parts, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  if (parts.empty())
    throw Failure("no rule is named; --list-rules shows them all");
  std::vector<RuleName> names;
  for (const llvm::StringRef part : parts)
    names.push_back(parse(part));
  return names;
}

std::optional<bool> RuleChoice::decide(std::string_view rule, std::string_view pattern) const {
  const Match ignored = bestMatch(ignore, rule, pattern);
  if (select.empty() && ignored == Match::None)
    return std::nullopt;
  return bestMatch(select, rule, pattern) > ignored;
}

bool RuleLevels::isOn(std::string_view rule, std::string_view pattern) const {
  if (const std::optional<bool> decided = flags.decide(rule, pattern))
    return *decided;
  const RuleLevel* level = findLevel(levels, rule, pattern);
  if (level && (!level->severity || !level->name.pattern.empty()))
    return level->severity.has_value();
  return configured.decide(rule, pattern).value_or(true);
}

Severity RuleLevels::severityOf(const Finding& finding) const {
  const RuleLevel* level = findLevel(levels, finding.rule, finding.pattern);
  return level && level->severity ? *level->severity : finding.severity;
}

} // namespace warplint::tools
