// Triton's layout attributes, and which thread holds which element under them.
#pragma once

#include "analyzer/mlir/model/types.h"

#include <mlir/IR/BuiltinAttributes.h>

namespace warplint::ir {

/// An encoding such as `#ttg.blocked<{...}>` or `#ttng.tensor_memory_encoding<...>`.
struct Layout {
  /// Such as "blocked", "slice", "linear" or "tensor_memory_encoding".
  llvm::StringRef kind;
  mlir::DictionaryAttr parameters;

  /// An integer or Boolean parameter, such as "blockM".
  std::optional<std::int64_t> integer(llvm::StringRef name) const;
  /// A list such as "warpsPerCTA"; empty if there is none.
  Shape list(llvm::StringRef name) const;
};

/// Nothing if `encoding` is null or not of this form.
std::optional<Layout> layoutOf(mlir::Attribute encoding);

/// For each bit of a CTA's rank, the step that it makes among the pieces that a cluster splits a
/// tensor into.
std::vector<Shape> ctaBases(const Layout& layout, std::size_t rank);
/// The piece of `shape` that one CTA holds.
Shape sharePerCta(llvm::ArrayRef<Shape> bases, Shape shape);

/// A tensor's layout in linear form. Each basis is the coordinate that one bit of the register,
/// lane, warp or CTA number contributes; the contributions are combined by exclusive or. A basis of
/// zeros means that the elements are repeated.
struct Distribution {
  std::vector<Shape> registers;
  std::vector<Shape> lanes;
  std::vector<Shape> warps;
  std::vector<Shape> ctas;
};

/// For a tensor with a blocked, sliced, linear, NVIDIA MMA or dot-operand layout; else nothing.
std::optional<Distribution> distributionOf(mlir::Type tensor);

} // namespace warplint::ir
