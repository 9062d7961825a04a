#include "analyzer/mlir/reader/triton_parser.h"

namespace warplint::ir {

void TritonParser::parseBody(Draft& draft) {
  const llvm::StringRef name = draft.state.name.getStringRef();
  if (name == mlir::ModuleOp::getOperationName())
    return parseModule(draft);
  if (name == "nvws.warp_group")
    return parsePartitions(draft);
  switch (draft.kind) {
  case OpKind::Function: return parseFunction(draft);
  case OpKind::Constant: return parseConstant(draft);
  case OpKind::For: return parseFor(draft);
  case OpKind::If: return parseIf(draft);
  case OpKind::While: return parseWhile(draft);
  case OpKind::Branch:
  case OpKind::CondBranch: return parseBranch(draft);
  case OpKind::WarpSpecialize: return parsePartitions(draft);
  case OpKind::ExecuteRegion:
    parseArrowTypes(draft);
    accept("no_inline");
    parseYieldingRegion(draft);
    return parseOptionalDictionary(draft);
  default: parseLooseBody(draft);
  }
  if (name == "arith.cmpi")
    nameComparison(draft);
}

/// `(%name: type {attributes} loc(...), ...)`. A declaration leaves out the names.
TritonParser::Parameters TritonParser::parseParameters() {
  if (!peek().is('('))
    tokens_.expected(position_, "'('");
  const std::uint32_t after = peek().after;
  Parameters parameters;
  for (const TokenSpan span : tokens_.split(tokens_.inside(position_))) {
    position_ = span.begin;
    const Token* name = nullptr;
    if (peek().kind == TokenKind::Value) {
      name = &tokens_[position_++];
      expect(':');
    }
    parameters.push_back({name, spellings_.type(takeType())});
    if (position_ != span.end && !peek().is('{') && !peek().is("loc"))
      tokens_.expected(position_, "',' or ')'");
  }
  position_ = after;
  return parameters;
}

/// `(%argument = %initial, ...)`. The caller supplies the types.
TritonParser::Parameters TritonParser::parseInitialisers(Draft& draft) {
  Parameters parameters;
  expect('(');
  while (!accept(')')) {
    if (!parameters.empty())
      expect(',');
    const Token& name = take(TokenKind::Value, "a loop argument");
    expect('=');
    parseOperand(draft);
    parameters.push_back({&name, draft.state.operands.back().getType()});
  }
  return parameters;
}

void TritonParser::parseArrowTypes(Draft& draft) {
  if (peek().kind == TokenKind::Arrow)
    addTypes(draft, parseTypes(draft).outputs);
}

void TritonParser::parseYieldingRegion(Draft& draft, const Parameters& parameters) {
  parseRegion(draft, parameters);
  mlir::Region& region = *draft.state.regions.back();
  mlir::Block& block = region.front();
  if (region.hasOneBlock() && (block.empty() || kindOf(&block.back()) != OpKind::Yield))
    block.push_back(mlir::Operation::create({builder_.getUnknownLoc(), "scf.yield"}));
}

void TritonParser::parseModule(Draft& draft) {
  if (peek().kind == TokenKind::Symbol)
    ++position_;
  if (accept("attributes"))
    parseDictionary(draft);
  parseRegion(draft);
}

void TritonParser::parseFunction(Draft& draft) {
  while (peek().kind == TokenKind::Word)
    draft.state.attributes.set("sym_visibility", builder_.getStringAttr(tokens_[position_++].text));
  const Token& symbol = take(TokenKind::Symbol, "the function's name");
  draft.state.attributes.set("sym_name", builder_.getStringAttr(unquote(symbol.text.substr(1))));
  const Parameters parameters = parseParameters();
  if (peek().kind == TokenKind::Arrow)
    parseTypes(draft);
  if (accept("attributes"))
    parseDictionary(draft);
  if (peek().is('{'))
    parseRegion(draft, parameters);
  else
    draft.state.addRegion();
}

void TritonParser::parseConstant(Draft& draft) {
  parseOptionalDictionary(draft);
  const std::uint32_t begin = position_;
  if (!accept("true") && !accept("false")) {
    while (!peek().is(':')) {
      if (peek().kind == TokenKind::End || peek().isClosing() || peek().kind == TokenKind::Value)
        tokens_.expected(position_, "a constant and its type");
      position_ = peek().after;
    }
    parseTypes(draft);
  }
  const auto value = mlir::dyn_cast<mlir::TypedAttr>(spellings_.attribute({begin, position_}));
  if (!value)
    tokens_.expected(begin, "a constant");
  draft.state.attributes.set("value", value);
  draft.state.addTypes(value.getType());
}

void TritonParser::parseFor(Draft& draft) {
  if (accept("unsigned"))
    draft.state.attributes.set("unsignedCmp", builder_.getUnitAttr());
  Parameters parameters{{&take(TokenKind::Value, "the loop's counter"), builder_.getIndexType()}};
  expect('=');
  parseOperand(draft);
  for (const std::string_view keyword : {"to", "step"}) {
    if (!accept(keyword))
      tokens_.expected(position_, "'" + std::string(keyword) + "'");
    parseOperand(draft, /*bracketed=*/false, keyword);
  }
  if (accept("iter_args")) {
    parameters.append(parseInitialisers(draft));
    parseArrowTypes(draft);
    for (auto [parameter, type] : llvm::zip(llvm::drop_begin(parameters), draft.state.types))
      parameter.type = type;
  }
  if (accept(':'))
    parameters.front().type = spellings_.type(takeType());
  parseYieldingRegion(draft, parameters);
  parseOptionalDictionary(draft);
}

void TritonParser::parseIf(Draft& draft) {
  parseOperand(draft);
  parseArrowTypes(draft);
  parseYieldingRegion(draft);
  if (accept("else"))
    parseYieldingRegion(draft);
  else
    draft.state.addRegion();
  parseOptionalDictionary(draft);
}

void TritonParser::parseWhile(Draft& draft) {
  Parameters parameters = peek().is('(') ? parseInitialisers(draft) : Parameters();
  const PrintedTypes printed = parseTypes(draft);
  for (auto [parameter, type] : llvm::zip(parameters, printed.inputs))
    parameter.type = spellings_.type(type);
  addTypes(draft, printed.outputs);
  parseRegion(draft, parameters);
  if (!accept("do"))
    tokens_.expected(position_, "'do'");
  parseYieldingRegion(draft);
  parseOptionalDictionary(draft);
}

void TritonParser::parseBranch(Draft& draft) {
  const bool isConditional = draft.kind == OpKind::CondBranch;
  llvm::SmallVector<std::int32_t, 3> segments;
  if (isConditional) {
    parseOperand(draft);
    segments.push_back(1);
    if (accept("weights"))
      position_ = peek().after;
  }
  for (unsigned target = 0; target < (isConditional ? 2 : 1); ++target) {
    if (isConditional)
      expect(',');
    draft.state.addSuccessors(blockNamed(take(TokenKind::Block, "a block"), /*isLabel=*/false));
    const std::size_t before = draft.state.operands.size();
    if (peek().is('('))
      parseOperandList(draft);
    segments.push_back(static_cast<std::int32_t>(draft.state.operands.size() - before));
  }
  if (isConditional)
    draft.state.attributes.set("operandSegmentSizes", builder_.getDenseI32ArrayAttr(segments));
  parseOptionalDictionary(draft);
}

/// `(captures) default {...} partition0(arguments) num_warps(n) {...} : type`. `nvws.warp_group`
/// has the partitions alone.
void TritonParser::parsePartitions(Draft& draft) {
  if (peek().is('('))
    parseOperandList(draft);
  if (accept("attributes"))
    parseDictionary(draft);
  if (accept("default"))
    parseRegion(draft);
  llvm::SmallVector<std::int32_t> warps;
  while (peek().kind == TokenKind::Word && peek().text.starts_with("partition")) {
    ++position_;
    const Parameters parameters = peek().is('(') ? parseParameters() : Parameters();
    if (!accept("num_warps") || !accept('(') ||
        llvm::StringRef(peek().text).getAsInteger(10, warps.emplace_back()))
      tokens_.expected(position_, "num_warps(N)");
    ++position_;
    expect(')');
    parseRegion(draft, parameters);
  }
  draft.state.attributes.set("partitionNumWarps", builder_.getDenseI32ArrayAttr(warps));
  if (peek().is(':') || peek().kind == TokenKind::Arrow)
    addTypes(draft, parseTypes(draft).outputs);
  draft.state.types.resize(std::max<std::size_t>(draft.state.types.size(), draft.namedResults()),
                           builder_.getNoneType());
}

/// Gives `arith.cmpi` the attribute that it has upstream.
void TritonParser::nameComparison(Draft& draft) {
  static constexpr std::string_view predicates[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                                    "sge", "ult", "ule", "ugt", "uge"};
  const auto* found =
      llvm::find(predicates, draft.text.words.empty() ? "" : draft.text.words.front());
  if (found == std::end(predicates))
    throw exec::ReadError(draft.text.name.begin, "expected a comparison such as 'slt'");
  draft.state.attributes.set("predicate", builder_.getI64IntegerAttr(found - predicates));
}

} // namespace warplint::ir
