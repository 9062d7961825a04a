// The MLIR passes that take the GPU dialects down to LLVM and NVVM.
#pragma once

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace warplint::ir {

/// What the passes below and the translation to LLVM IR need, beyond the dialects of the input.
void registerLowering(mlir::DialectRegistry& registry);

/// Moves the body of each `gpu.launch` into a `gpu.module`.
void addOutlining(mlir::OpPassManager& passes);

/// For a module that holds nothing but one `gpu.module`.
void addLowering(mlir::OpPassManager& passes);

} // namespace warplint::ir
