// Which Triton wrote an input.
#pragma once

#include "analyzer/mlir/model/module.h"

#include <llvm/Support/VersionTuple.h>

namespace warplint::ir {

/// Whether a descriptor type lacks `tensor<>`, as in `!tt.tensordesc<128x64xf16>`: 3.8 or later.
bool hasBareDescriptor(const Module& module);

/// The version that the options give, else the earliest that the spelling allows if that tells,
/// else empty. `--strict` takes no hint from the spelling.
llvm::VersionTuple releaseOf(const Module& module, const Options& options);

} // namespace warplint::ir
