// `--list-rules`.
#pragma once

#include <string>

namespace warplint::tools {

/// One line for each rule: its name, level and summary. `withPatterns` adds one for each pattern.
std::string listRules(bool withPatterns);

} // namespace warplint::tools
