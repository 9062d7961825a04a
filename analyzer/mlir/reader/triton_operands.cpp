#include "analyzer/mlir/reader/triton_parser.h"

namespace warplint::ir {

bool TritonParser::startsResults(std::uint32_t index) const {
  // The middle of a list starts nothing, and looking ahead from there would take quadratic time.
  if (tokens_[index - 1].is(','))
    return false;
  while (tokens_[index].kind == TokenKind::Value) {
    ++index;
    if (tokens_[index].is(':') && tokens_[index + 1].kind == TokenKind::Number)
      index += 2;
    if (!tokens_[index].is(','))
      return tokens_[index].is('=');
    ++index;
  }
  return false;
}

bool TritonParser::atOperationEnd() const {
  const Token& token = peek();
  switch (token.kind) {
  case TokenKind::End: return true;
  case TokenKind::Value: return startsResults(position_);
  case TokenKind::Block: return token.startsLine;
  case TokenKind::String: return peek(1).is('(');
  case TokenKind::Attribute:
  case TokenKind::Type: return peek(1).is('=');
  case TokenKind::Word:
    // A line that continues an operation starts with an operand, or with a keyword before one.
    return llvm::StringRef(token.text).contains('.') || (token.is("loc") && peek(1).is('(')) ||
           token.is("return") || token.is("module") ||
           (token.startsLine && !peek(1).is('=') && !peek(1).is('{') && !token.is("case") &&
            (peek(1).kind != TokenKind::Value || peek(1).startsLine));
  default: return token.isClosing();
  }
}

bool TritonParser::atDictionary() const {
  if (!peek().is('{'))
    return false;
  const bool hasName = peek(1).kind == TokenKind::Word || peek(1).kind == TokenKind::String;
  return peek(1).is('}') || (hasName && (peek(2).is('=') || peek(2).is(',') || peek(2).is('}')));
}

void TritonParser::parseDictionary(Draft& draft) {
  if (!peek().is('{'))
    tokens_.expected(position_, "'{'");
  for (const TokenSpan entry : tokens_.split(tokens_.inside(position_))) {
    const Token& name = tokens_[entry.begin];
    const std::string key = currentName(unquote(name.text));
    if ((name.kind != TokenKind::Word && name.kind != TokenKind::String) || key.empty())
      tokens_.expected(entry.begin, "an attribute's name");
    const bool isUnit = entry.end == entry.begin + 1;
    if (!isUnit && !tokens_[entry.begin + 1].is('='))
      tokens_.expected(entry.begin + 1, "'='");
    const TokenSpan value{isUnit ? entry.end : entry.begin + 2, entry.end};
    const mlir::StringAttr interned = builder_.getStringAttr(key);
    draft.state.attributes.set(interned,
                               isUnit ? builder_.getUnitAttr() : spellings_.attribute(value));
    draft.text.attributes.push_back(
        {interned.getValue(), tokens_.rangeOf(entry), tokens_.rangeOf(value)});
  }
  draft.text.dictionary = tokens_.rangeOf({position_, peek().after});
  position_ = peek().after;
}

void TritonParser::parseOptionalDictionary(Draft& draft) {
  if (accept("attributes") || atDictionary())
    parseDictionary(draft);
}

void TritonParser::parseOperand(Draft& draft, bool bracketed, std::string_view keyword) {
  const Token& use = take(TokenKind::Value, "a value");
  draft.state.operands.push_back(lookUp(use));
  draft.text.operands.push_back({use.range(), bracketed, keyword});
}

/// `(%a, %b)`, or `(%a, %b : types)`.
void TritonParser::parseOperandList(Draft& draft) {
  const std::uint32_t after = peek().after;
  expect('(');
  if (!peek().is(')')) {
    do
      parseOperand(draft);
    while (accept(','));
  }
  if (!peek().is(':') && !peek().is(')'))
    tokens_.expected(position_, "')'");
  position_ = after;
}

/// One token, or one pair of brackets.
void TritonParser::parseLooseItem(Draft& draft, bool bracketed, std::string_view& keyword) {
  const Token& token = peek();
  if (token.kind == TokenKind::Value)
    return parseOperand(draft, bracketed, keyword);
  if (atDictionary())
    return parseDictionary(draft);
  const bool holdsOperands = peek(1).kind == TokenKind::Value && !startsResults(position_ + 1);
  if (token.is('{') && !holdsOperands)
    return parseRegion(draft);
  if (token.is('(') || token.is('[') || token.is('{')) {
    ++position_;
    while (position_ + 1 < token.after)
      parseLooseItem(draft, bracketed || token.is('['), keyword);
  } else if (token.kind == TokenKind::Word || token.kind == TokenKind::String) {
    keyword = llvm::StringRef(token.text).trim('"');
    draft.text.words.push_back(keyword);
  } else if (token.kind == TokenKind::Number) {
    if (std::int64_t value = 0; !llvm::StringRef(token.text).getAsInteger(10, value))
      draft.text.integers.push_back({token.range(), value});
  } else if (token.kind == TokenKind::Symbol) {
    draft.state.attributes.set("callee", mlir::FlatSymbolRefAttr::get(
                                             builder_.getContext(), unquote(token.text.substr(1))));
  } else if (token.kind == TokenKind::Block) {
    draft.state.addSuccessors(blockNamed(token, /*isLabel=*/false));
  }
  position_ = token.after;
}

void TritonParser::parseLooseBody(Draft& draft) {
  std::string_view keyword;
  PrintedTypes printed;
  while (!atOperationEnd()) {
    if (peek().is(':') || peek().kind == TokenKind::Arrow) {
      printed = parseTypes(draft);
      // Only an operation of unknown form may go on after its types.
      if (draft.kind != OpKind::Unknown && !peek().is('{'))
        break;
    } else {
      parseLooseItem(draft, /*bracketed=*/false, keyword);
    }
  }
  addResultTypes(draft, printed);
}

/// `(operands) [successors] <{properties}> (regions) {attributes} : type`.
void TritonParser::parseGenericBody(Draft& draft) {
  parseOperandList(draft);
  if (accept('[')) {
    do
      draft.state.addSuccessors(blockNamed(take(TokenKind::Block, "a block"), /*isLabel=*/false));
    while (accept(','));
    expect(']');
  }
  if (accept('<')) {
    parseDictionary(draft);
    draft.text.dictionary = {};
    expect('>');
  }
  if (accept('(')) {
    do
      parseRegion(draft);
    while (accept(','));
    expect(')');
  }
  if (peek().is('{'))
    parseDictionary(draft);
  if (!peek().is(':'))
    tokens_.expected(position_, "':' and the operation's type");
  addTypes(draft, parseTypes(draft).outputs);
}

} // namespace warplint::ir
