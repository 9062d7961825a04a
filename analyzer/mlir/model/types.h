// Triton's types, which the reader keeps opaque.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <mlir/IR/Attributes.h>
#include <mlir/IR/Types.h>

#include <optional>

namespace warplint::ir {

using Shape = llvm::SmallVector<std::int64_t, 4>;

/// `!ttg.memdesc<...>`: a view of shared or tensor memory.
struct MemDesc {
  Shape shape;
  mlir::Type element;
  /// See `Layout`.
  mlir::Attribute encoding;
  bool inTensorMemory = false;
  bool isMutable = false;
  /// The shape of the allocation that this is a slice of; `shape`, if none is printed.
  Shape allocShape;
};

/// Nothing for any other type. It parses text, so keep the result where speed matters.
std::optional<MemDesc> memDescOf(mlir::Type type);

bool isMemDesc(mlir::Type type);
/// `!ttg.async.token`.
bool isToken(mlir::Type type);
/// What `!tt.ptr<...>` points to; null for any other type.
mlir::Type pointeeOf(mlir::Type type);
/// Of a scalar, or of a tensor's element. A pointer has 64.
unsigned elementBits(mlir::Type type);

/// Splits at the commas that no bracket hides.
llvm::SmallVector<llvm::StringRef> splitParameters(llvm::StringRef text);

/// Null if `text` is no type or attribute. Aliases must have been expanded.
mlir::Type parseTypeText(llvm::StringRef text, mlir::MLIRContext* context);
mlir::Attribute parseAttributeText(llvm::StringRef text, mlir::MLIRContext* context);

} // namespace warplint::ir
