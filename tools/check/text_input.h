// PTX and MLIR: in a file, on standard input, or embedded in a binary.
#pragma once

#include "tools/check/session.h"

namespace warplint::tools {

/// Does what the session's action says. Throws `Failure`.
void checkText(const PlannedInput& input, Session& session, InputResult& outcome);

/// A binary cannot be repaired, so it gets no fixes. Throws `Failure`.
void checkBinary(const PlannedInput& input, Session& session, InputResult& outcome);

} // namespace warplint::tools
