// Makes of one kernel a module that MLIR's passes can lower: a `gpu.func` with all that it refers
// to, and nothing of a dialect that is not known.
#pragma once

#include "warplint/options.h"

#include <llvm/ADT/StringMap.h>
#include <mlir/IR/Operation.h>

namespace warplint::ir {

/// An argument of the kernel, or a value that a `gpu.launch` captures.
struct Parameter {
  mlir::Value value;
  /// Among the parameters of the PTX entry. A memref is its two pointers, its offset, its sizes and
  /// its strides.
  unsigned position = 0;
};

struct IsolatedKernel {
  std::string text;
  /// Each copy is located at a line of its own, and this holds the originals, from line 1 on.
  std::vector<mlir::Operation*> operations;
  std::vector<Parameter> parameters;
  /// The bytes of one copy through each tensor map that the entry takes by value.
  std::vector<std::uint64_t> tensorMapBytes;
  /// What each variable of the PTX stands for: a symbol's operation, or a buffer's value.
  llvm::StringMap<llvm::PointerUnion<mlir::Operation*, mlir::Value>> variables;
  /// Set where the kernel cannot be lowered, with the reason in `text`.
  mlir::Operation* obstacle = nullptr;
};

/// Whether a function names a thread, synchronises, or holds anything that may be shared memory.
bool usesGpu(mlir::Operation* function);

/// `threads` and `cluster` become the entry's directives.
IsolatedKernel isolate(mlir::Operation* kernel, std::optional<Dim3> threads,
                       std::optional<Dim3> cluster);

} // namespace warplint::ir
