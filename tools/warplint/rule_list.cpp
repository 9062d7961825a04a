#include "tools/warplint/rule_list.h"

#include "reports/json_document.h"
#include "reports/names.h"
#include "warplint/rules.h"

#include <algorithm>

namespace warplint::tools {
namespace {

struct Row {
  std::string name;
  Severity severity = Severity::Error;
  std::string summary;
};

std::string padded(std::string text, std::size_t width) {
  text.resize(width + 2, ' ');
  return text;
}

} // namespace

std::string listRules(bool withPatterns) {
  std::vector<Row> rows;
  for (const RuleInfo& rule : allRules()) {
    rows.push_back({std::string(rule.name), rule.severity, std::string(rule.summary)});
    if (!withPatterns)
      continue;
    for (const PatternInfo& pattern : rule.patterns)
      rows.push_back({std::string(rule.name) + "/" + std::string(pattern.name), pattern.severity,
                      (pattern.strict ? "With --strict: " : "") + std::string(pattern.summary)});
  }
  std::size_t nameWidth = 0;
  for (const Row& row : rows)
    nameWidth = std::max(nameWidth, row.name.size());
  const std::size_t levelWidth = reports::nameOf(Severity::Warning).size();

  std::string list;
  for (const Row& row : rows)
    list += padded(row.name, nameWidth) + padded(reports::nameOf(row.severity), levelWidth) +
            row.summary + "\n";
  return list;
}

std::string listRulesAsJson() {
  using reports::Json;
  Json rules = Json::array();
  for (const RuleInfo& rule : allRules()) {
    Json patterns = Json::array();
    for (const PatternInfo& pattern : rule.patterns)
      patterns.push_back({{"name", pattern.name},
                          {"severity", reports::nameOf(pattern.severity)},
                          {"strict", pattern.strict},
                          {"summary", pattern.summary}});
    rules.push_back({{"name", rule.name},
                     {"severity", reports::nameOf(rule.severity)},
                     {"summary", rule.summary},
                     {"patterns", std::move(patterns)}});
  }
  return reports::printJson({{"version", 1}, {"rules", std::move(rules)}});
}

} // namespace warplint::tools
