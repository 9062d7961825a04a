// What each instruction and operation asks of the target and of the PTX version.
#pragma once

#include "rewriter/emit/target.h"
#include "warplint/source.h"

namespace warplint::emit {

/// Throws `EmitError` at the first PTX instruction or MLIR operation that `target` lacks. Returns
/// the first PTX version that knows both the target and the instructions of the text.
PtxVersion checkRequirements(const SourceText& source, Target target);

} // namespace warplint::emit
