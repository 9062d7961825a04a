// A rule's page, from its record.
#include "warplint/rules.h"

namespace warplint {
namespace {

std::string levelName(const PatternInfo& pattern) {
  if (pattern.strict)
    return "warning, with `--strict`";
  switch (pattern.severity) {
  case Severity::Error: return "error";
  case Severity::Warning: return "warning";
  case Severity::Note: return "note";
  }
  return {};
}

std::string patternTable(const RuleInfo& rule) {
  if (rule.patterns.empty())
    return {};
  std::string table = "| Pattern | Level | Case |\n| --- | --- | --- |\n";
  for (const PatternInfo& pattern : rule.patterns)
    table += "| `" + std::string(pattern.name) + "` | " + levelName(pattern) + " | " +
             std::string(pattern.summary) + " |\n";
  const std::string name(rule.name);
  return table + "\nTo silence one pattern, pass `--ignore " + name + "/" +
         std::string(rule.patterns.back().name) +
         "`. To silence one finding, put `warplint: ignore[" + name +
         "] REASON` in a comment on its line or the line before.";
}

void addSection(std::string& page, std::string_view title, std::string_view body) {
  if (!body.empty())
    page += "\n## " + std::string(title) + "\n\n" + std::string(body) + "\n";
}

} // namespace

std::string explain(const RuleInfo& rule) {
  std::string page = "# " + std::string(rule.name) + "\n\n" + std::string(rule.summary) + "\n";
  addSection(page, "Why it hurts", rule.whyItHurts);
  addSection(page, "Wrong", rule.badExample);
  addSection(page, "Right", rule.goodExample);
  addSection(page, "Patterns", patternTable(rule));
  addSection(page, "Fix", rule.fix);
  addSection(page, "Limits", rule.limits);
  addSection(page, "References", rule.references);
  return page;
}

} // namespace warplint
