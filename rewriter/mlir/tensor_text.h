// The types of Triton operations as the text spells them, aliases and all.
#pragma once

#include "rewriter/mlir/editor.h"

namespace warplint::mlirfix {

/// The two sides of `operands -> result`.
struct Signature {
  llvm::StringRef operands;
  llvm::StringRef result;
};

Signature signatureOf(const ir::Module& module, mlir::Operation* op);

/// What an alias stands for; `text` itself, if it is none.
llvm::StringRef definitionOf(const ir::Module& module, llvm::StringRef text);

/// A `ttg.convert_layout` of `value`, with no result name.
std::string conversion(const std::string& value, const std::string& from, const std::string& to);

} // namespace warplint::mlirfix
