#include "analyzer/ptx/declarations.h"

#include "analyzer/exec/analysis.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::ptx {
namespace {

/// Only the start of a long initialiser is kept; the rest is treated as unknown data.
constexpr std::size_t maxInitialBytes = 1 << 16;

class ConstantParser {
public:
  ConstantParser(Lexer& lexer, unsigned floatBits) : lexer_(lexer), floatBits_(floatBits) {}

  std::uint64_t expression(unsigned minimum = 1) {
    std::uint64_t left = unary();
    while (precedenceOfNext() >= minimum) {
      const unsigned precedence = precedenceOfNext();
      const Token symbol = lexer_.take();
      if (symbol.is('<') || symbol.is('>'))
        lexer_.expect(symbol.text[0]);
      left = apply(symbol, left, expression(precedence + 1));
    }
    return left;
  }

private:
  unsigned precedenceOfNext() const {
    constexpr std::string_view levels[] = {"|", "^", "&", "<>", "+-", "*/"};
    if (lexer_.peek().kind == Token::Kind::Punctuation)
      for (unsigned level = 0; level < std::size(levels); ++level)
        if (levels[level].find(lexer_.peek().text[0]) != std::string_view::npos)
          return level + 1;
    return 0;
  }

  static std::uint64_t apply(const Token& symbol, std::uint64_t left, std::uint64_t right) {
    switch (symbol.text[0]) {
    case '|': return left | right;
    case '^': return left ^ right;
    case '&': return left & right;
    case '<': return left << right % 64;
    case '>': return left >> right % 64;
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    default:
      if (right == 0)
        throw exec::ReadError(symbol.offset, "this constant divides by zero");
      return left / right;
    }
  }

  std::uint64_t unary() {
    if (++depth_ > maxNesting)
      throw exec::ReadError(lexer_.peek().offset, "this constant nests too deeply");
    const std::uint64_t value = operand();
    --depth_;
    return value;
  }

  std::uint64_t operand() {
    if (lexer_.takeIf('-')) {
      const bool isFloat = isDecimalReal(lexer_.peek());
      return isFloat ? unary() ^ std::uint64_t{1} << (floatBits_ - 1) : -unary();
    }
    if (lexer_.takeIf('+'))
      return unary();
    if (lexer_.takeIf('~'))
      return ~unary();
    if (!lexer_.takeIf('('))
      return literalValue(lexer_.expect(Token::Kind::Number, "an operand"), floatBits_);
    const std::uint64_t value = expression();
    lexer_.expect(')');
    return value;
  }

  Lexer& lexer_;
  unsigned floatBits_;
  unsigned depth_ = 0;
};

std::optional<Space> spaceOf(std::string_view directive) {
  constexpr std::pair<std::string_view, Space> spaces[] = {
      {".global", Space::Global}, {".shared", Space::Shared}, {".shared::cta", Space::Shared},
      {".local", Space::Local},   {".param", Space::Param},   {".const", Space::Const},
      {".tex", Space::Global}};
  for (const auto& [name, space] : spaces)
    if (name == directive)
      return space;
  return std::nullopt;
}

/// Reads the elements in order, whatever their braces. Returns how many there are. One that holds
/// an address makes the whole initialiser unknown.
std::uint64_t parseInitialiser(Lexer& lexer, Variable& variable) {
  std::uint64_t elements = 0;
  bool known = true;
  unsigned depth = 0;
  do {
    if (lexer.takeIf('{')) {
      ++depth;
    } else if (depth > 0 && lexer.takeIf('}')) {
      --depth;
    } else if (lexer.peek().kind == Token::Kind::Word) {
      lexer.take();
      skipParenthesised(lexer);
      known = false;
    } else if (!lexer.takeIf(',') && !lexer.takeIf('=')) {
      const std::uint64_t value = parseConstant(lexer, variable.type.bits == 64 ? 64 : 32);
      known &= !lexer.peek().is('(');
      skipParenthesised(lexer);
      ++elements;
      for (unsigned byte = 0; byte < variable.type.bytes(); ++byte)
        if (variable.initialBytes.size() < maxInitialBytes)
          variable.initialBytes.push_back(byte < sizeof value ? value >> 8 * byte : 0);
    }
  } while (depth > 0 || lexer.peek().is('+'));
  if (!known)
    variable.initialBytes.clear();
  return elements;
}

} // namespace

std::int64_t parseConstant(Lexer& lexer, unsigned floatBits) {
  return ConstantParser(lexer, floatBits).expression();
}

void skipParenthesised(Lexer& lexer) {
  for (unsigned depth = 0; depth > 0 || lexer.peek().is('(');) {
    if (lexer.peek().kind == Token::Kind::End)
      lexer.failExpecting("')'");
    const Token token = lexer.take();
    depth += token.is('(');
    depth -= token.is(')');
  }
}

bool startsDeclaration(std::string_view directive) {
  return directive == ".reg" || spaceOf(directive);
}

DeclarationHead parseDeclarationHead(Lexer& lexer) {
  if (!startsDeclaration(lexer.peek().text))
    lexer.failExpecting("a declaration");
  const std::string_view first = lexer.take().text;
  DeclarationHead head{.isRegister = first == ".reg"};
  Variable& variable = head.variable;
  variable.space = spaceOf(first).value_or(Space::Local);
  std::uint64_t width = 1;
  while (lexer.peek().kind == Token::Kind::Directive) {
    const std::string_view name = lexer.take().text.substr(1);
    if (const Type type = decodeType(name); type.kind != Type::Kind::None)
      variable.type = type;
    else if (name == "v2" || name == "v4" || name == "v8")
      width = name[1] - '0';
    else if (name == "ptr")
      variable.isPointer = true;
    else if (name == "attribute")
      skipParenthesised(lexer);
    else if (name == "align")
      variable.alignment =
          std::clamp<std::uint64_t>(lexer.expectInteger("an alignment"), 1, 1 << 16);
  }
  head.elementSize = width * variable.type.bytes();
  variable.alignment = std::max<std::uint32_t>(variable.alignment, head.elementSize);
  return head;
}

Variable parseVariable(Lexer& lexer, const DeclarationHead& head) {
  Variable variable = head.variable;
  const Token name = lexer.expect(Token::Kind::Word, "a name");
  variable.name = name.text;
  variable.range = name.range();
  variable.size = head.elementSize;
  while (lexer.takeIf('[')) {
    variable.isArray = true;
    const std::uint64_t extent = lexer.peek().is(']') ? 0 : parseConstant(lexer);
    variable.size = llvm::SaturatingMultiply(variable.size, extent);
    lexer.expect(']');
  }
  if (lexer.takeIf('='))
    variable.size =
        std::max(variable.size, parseInitialiser(lexer, variable) * variable.type.bytes());
  return variable;
}

} // namespace warplint::ptx
