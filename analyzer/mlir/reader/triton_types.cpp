#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/reader/triton_parser.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint::ir {
namespace {

/// What a result type that starts at `<` has left out.
std::string_view omittedPrefix(llvm::StringRef operation) {
  return llvm::StringSwitch<std::string_view>(operation)
      .Cases({"tt.make_tensor_descriptor", "tt.reinterpret_tensor_descriptor",
              "ttng.reinterpret_tensor_descriptor"},
             "!tt.tensordesc")
      .Cases({"tt.make_tensor_ptr", "tt.advance", "tt.addptr", "tt.load"}, "!tt.ptr")
      .StartsWith("nvws.aref.create", "!nvws.aref")
      .Default("!ttg.memdesc");
}

/// `type` with each element replaced by `element`.
mlir::Type withElement(mlir::Type type, mlir::Type element) {
  if (auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type))
    return tensor.clone(element);
  return element;
}

mlir::Type elementOf(mlir::Type type) {
  const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type);
  return tensor ? tensor.getElementType() : type;
}

bool yieldsToken(OpKind kind, unsigned result) {
  switch (kind) {
  case OpKind::AsyncCommit:
  case OpKind::AsyncWait:
  case OpKind::AsyncCopy:
  case OpKind::Mma:
  case OpKind::TmemStore: return true;
  case OpKind::TmemLoad: return result == 1;
  default: return false;
  }
}

/// The type after `->` is a result's, so the result exists even if the text gives it no name.
bool printsResultAfterArrow(OpKind kind) {
  return kind == OpKind::LocalLoad || kind == OpKind::LocalGather || kind == OpKind::TmemLoad ||
         kind == OpKind::ConvertLayout || kind == OpKind::WarpGroupDot || kind == OpKind::Histogram;
}

} // namespace

TokenSpan TritonParser::takeType() {
  const std::uint32_t begin = position_;
  const bool isNamed =
      peek().kind == TokenKind::Type ||
      (peek().kind == TokenKind::Word && !llvm::StringRef(peek().text).contains('.'));
  if (!isNamed && !peek().is('<') && !peek().is('('))
    tokens_.expected(position_, "a type");
  position_ = peek().after;
  if (isNamed && peek().is('<'))
    position_ = peek().after;
  return {begin, position_};
}

/// `(a, b)`, or `a, b`, or `a * b`.
std::vector<TokenSpan> TritonParser::takeTypeList() {
  if (peek().is('(') && !tokens_[peek().after].is(','))
    return tokens_.split(tokens_.inside(std::exchange(position_, peek().after)));
  std::vector<TokenSpan> types;
  do
    types.push_back(takeType());
  while ((accept(',') || accept('*')) && !atOperationEnd());
  return types;
}

TritonParser::PrintedTypes TritonParser::parseTypes(Draft& draft) {
  PrintedTypes printed;
  const bool hasInputs = accept(':');
  const std::uint32_t begin = position_;
  printed.isFunctional = peek().is('(');
  if (hasInputs && peek().kind != TokenKind::Arrow)
    printed.inputs = takeTypeList();
  if (peek().kind == TokenKind::Arrow || peek().is("to")) {
    ++position_;
    printed.hasOutputs = true;
    printed.outputs = takeTypeList();
  }
  draft.text.types = tokens_.rangeOf({begin, position_});
  return printed;
}

void TritonParser::addTypes(Draft& draft, llvm::ArrayRef<TokenSpan> types) {
  for (const TokenSpan type : types)
    draft.state.addTypes(spellings_.type(type, omittedPrefix(draft.state.name.getStringRef())));
}

mlir::Type TritonParser::derivedResultType(const Draft& draft, const PrintedTypes& printed,
                                           unsigned result) {
  const llvm::StringRef name = draft.state.name.getStringRef();
  if (yieldsToken(draft.kind, result))
    return mlir::OpaqueType::get(builder_.getStringAttr("ttg"), "async.token");
  const std::vector<TokenSpan>& types = printed.hasOutputs ? printed.outputs : printed.inputs;
  if (types.empty())
    return name == "ttg.warp_id" ? mlir::Type(builder_.getI32Type()) : builder_.getNoneType();

  const bool isLast = name == "arith.select" || name == "tt.make_tensor_descriptor";
  const std::size_t index = isLast ? types.size() : result;
  const mlir::Type type =
      spellings_.type(types[std::min(index, types.size() - 1)], omittedPrefix(name));
  if (printed.hasOutputs)
    return type;
  if (name == "arith.cmpi" || name == "arith.cmpf")
    return withElement(type, builder_.getI1Type());
  if (name == "tt.unsplat")
    return elementOf(type);
  if (name == "tt.load") {
    const mlir::Type pointee = pointeeOf(elementOf(type));
    return pointee ? withElement(type, pointee) : type;
  }
  return type;
}

void TritonParser::addResultTypes(Draft& draft, const PrintedTypes& printed) {
  unsigned count = draft.namedResults();
  if (printed.isFunctional && printed.hasOutputs && printed.outputs.size() >= count)
    return addTypes(draft, printed.outputs);
  if (count == 0 && printed.hasOutputs && printsResultAfterArrow(draft.kind))
    count = 1;
  for (unsigned result = 0; result < count; ++result)
    draft.state.addTypes(derivedResultType(draft, printed, result));
}

} // namespace warplint::ir
