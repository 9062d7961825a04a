// A compiled kernel as the explorer's program.
#pragma once

#include "analyzer/explore/program.h"
#include "analyzer/mlir/interpreter/program.h"

namespace warplint::ir {

/// Each instruction and each loop keeps its number.
explore::Program graphOf(const Program& program, const Semantics& semantics);

} // namespace warplint::ir
