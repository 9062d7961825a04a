// Which files a repair must leave alone, whatever it would mend.
#pragma once

#include "tools/check/session.h"

#include <optional>
#include <string>

namespace warplint::tools {

/// Why the run may not repair `file`, which is the input or one of its headers; nothing if it may.
std::optional<std::string> whyNotEditable(const std::string& file, const PlannedInput& input,
                                          Action action);

/// Keeps such files from a repair of `unit`, and tells `outcome` of each that it asks for.
void withholdUneditable(CudaUnit& unit, const PlannedInput& input, Action action,
                        InputResult& outcome);

/// The line for standard error that gives such a reason.
std::string notRepaired(const std::string& file, const std::string& why);

} // namespace warplint::tools
