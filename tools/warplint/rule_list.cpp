#include "tools/warplint/rule_list.h"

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

} // namespace warplint::tools
