// From text to modules: `for (const Chunk& chunk : splitInput(source)) readModule(source, chunk)`.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

/// Splits at `// -----` and at dump banners, and leaves out log lines and chunks with no IR.
std::vector<Chunk> splitInput(const SourceText& source);

/// Throws `exec::ReadError`.
Module readModule(const SourceText& source, const Chunk& chunk);

/// The stage of a Triton module: the user's, else the banners', else what its loops show.
IrStage stageOf(const Module& module, IrStage requested);

} // namespace warplint::ir
