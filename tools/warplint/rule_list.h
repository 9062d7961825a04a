// `--list-rules`.
#pragma once

#include <string>

namespace warplint::tools {

/// One line for each rule: its name, level and summary. `withPatterns` adds one for each pattern.
std::string listRules(bool withPatterns);

/// The same, always with the patterns.
std::string listRulesAsJson();

} // namespace warplint::tools
