#include "analyzer/mlir/model/types.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/BuiltinTypes.h>

namespace warplint::ir {
namespace {

/// What stands between the brackets of `!dialect.name<...>`.
std::optional<llvm::StringRef> bodyOf(mlir::Type type, llvm::StringRef dialect,
                                      llvm::StringRef name) {
  const auto opaque = mlir::dyn_cast_if_present<mlir::OpaqueType>(type);
  if (!opaque || opaque.getDialectNamespace() != dialect)
    return std::nullopt;
  llvm::StringRef text = opaque.getTypeData();
  if (!text.consume_front(name) || !text.consume_front("<") || !text.consume_back(">"))
    return std::nullopt;
  return text;
}

/// Takes `2x64` or `2x64x` off the front of `text`.
Shape takeDimensions(llvm::StringRef& text) {
  Shape shape;
  for (std::int64_t size = 0; !text.consumeInteger(10, size);) {
    shape.push_back(size);
    text = text.ltrim();
    text.consume_front("x");
    text = text.ltrim();
  }
  return shape;
}

} // namespace

llvm::SmallVector<llvm::StringRef> splitParameters(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> parts;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char c = text[index];
    depth += static_cast<int>(c == '<' || c == '[' || c == '{' || c == '(');
    depth -= static_cast<int>(c == '>' || c == ']' || c == '}' || c == ')');
    if (c == ',' && depth == 0)
      parts.push_back(text.slice(std::exchange(start, index + 1), index).trim());
  }
  parts.push_back(text.substr(start).trim());
  return parts;
}

std::optional<MemDesc> memDescOf(mlir::Type type) {
  const std::optional<llvm::StringRef> body = bodyOf(type, "ttg", "memdesc");
  if (!body)
    return std::nullopt;
  llvm::SmallVector<llvm::StringRef> parts = splitParameters(*body);
  MemDesc result;
  result.shape = takeDimensions(parts.front());
  result.allocShape = result.shape;
  result.element = parseTypeText(parts.front(), type.getContext());
  if (!result.element)
    return std::nullopt;
  for (llvm::StringRef part : llvm::drop_begin(parts)) {
    if (part == "mutable")
      result.isMutable = true;
    else if (part == "#ttng.tensor_memory")
      result.inTensorMemory = true;
    else if (!part.starts_with("#"))
      result.allocShape = takeDimensions(part);
    else if (!result.encoding)
      result.encoding = parseAttributeText(part, type.getContext());
  }
  return result;
}

bool isMemDesc(mlir::Type type) {
  return bodyOf(type, "ttg", "memdesc").has_value();
}

bool isToken(mlir::Type type) {
  const auto opaque = mlir::dyn_cast_if_present<mlir::OpaqueType>(type);
  return opaque && opaque.getTypeData() == "async.token";
}

mlir::Type pointeeOf(mlir::Type type) {
  const std::optional<llvm::StringRef> body = bodyOf(type, "tt", "ptr");
  return body ? parseTypeText(splitParameters(*body).front(), type.getContext()) : nullptr;
}

unsigned elementBits(mlir::Type type) {
  if (const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type))
    type = shaped.getElementType();
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 64;
}

mlir::Type parseTypeText(llvm::StringRef text, mlir::MLIRContext* context) {
  return text.empty() ? nullptr : mlir::parseType(text, context);
}

mlir::Attribute parseAttributeText(llvm::StringRef text, mlir::MLIRContext* context) {
  return text.empty() ? nullptr : mlir::parseAttribute(text, context);
}

} // namespace warplint::ir
