#include "rewriter/mlir/tensor_text.h"

namespace warplint::mlirfix {

Signature signatureOf(const ir::Module& module, mlir::Operation* op) {
  const auto [operands, result] = textOf(module, op, &ir::OpText::types).rsplit("->");
  return {operands.trim(), result.trim()};
}

llvm::StringRef definitionOf(const ir::Module& module, llvm::StringRef text) {
  const auto alias =
      std::ranges::find(module.aliases, std::string_view(text), &ir::AliasText::name);
  return alias == module.aliases.end() ? text : llvm::StringRef(module.source->slice(alias->value));
}

std::string conversion(const std::string& value, const std::string& from, const std::string& to) {
  return "ttg.convert_layout " + value + " : " + from + " -> " + to;
}

} // namespace warplint::mlirfix
