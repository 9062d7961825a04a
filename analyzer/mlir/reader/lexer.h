// MLIR's tokens, with brackets paired.
#pragma once

#include "warplint/source.h"

#include <cstdint>

namespace warplint::ir {

/// Brackets nest no deeper than this, which bounds every recursion over a module.
constexpr unsigned maxNesting = 256;

enum class TokenKind : std::uint8_t {
  Word,
  /// Starts with a digit: a number, or the dimensions of a shape.
  Number,
  String,
  Value,     ///< `%name`, with any `#1`.
  Block,     ///< `^name`.
  Symbol,    ///< `@name` or `@"name"`.
  Attribute, ///< `#name`.
  Type,      ///< `!name`.
  Arrow,
  Punctuation,
  End,
};

struct Token {
  TokenKind kind = TokenKind::End;
  bool startsLine = false;
  /// The index of the token after it; for an opening bracket, after its partner.
  std::uint32_t after = 0;
  std::size_t offset = 0;
  std::string_view text;

  bool is(char punctuation) const {
    return kind == TokenKind::Punctuation && text.front() == punctuation;
  }
  bool is(std::string_view word) const { return kind == TokenKind::Word && text == word; }
  bool isClosing() const { return is(')') || is(']') || is('}') || is('>'); }
  ByteRange range() const { return {offset, offset + text.size()}; }
};

/// Tokens [begin, end).
struct TokenSpan {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool empty() const { return begin == end; }
};

/// The tokens of a stretch of text. Every index past the last gives an `End` token.
class Tokens {
public:
  /// Throws `exec::ReadError` for a stray character, an unpaired bracket or too deep a nest.
  Tokens(std::string_view text, ByteRange range);

  const Token& operator[](std::uint32_t index) const {
    return index < tokens_.size() ? tokens_[index] : tokens_.back();
  }
  /// What lies between the bracket at `open` and its partner.
  TokenSpan inside(std::uint32_t open) const { return {open + 1, (*this)[open].after - 1}; }
  /// Splits at the commas that no bracket hides.
  std::vector<TokenSpan> split(TokenSpan span) const;
  ByteRange rangeOf(TokenSpan span) const;
  std::string_view textOf(TokenSpan span) const;

  /// Throws `exec::ReadError`: "expected `what`, found" the token at `index`.
  [[noreturn]] void expected(std::uint32_t index, std::string_view what) const;

private:
  void pairBrackets();

  std::string_view text_;
  std::vector<Token> tokens_;
};

/// The text of a string or quoted name, without quotes and escapes; other text as it is.
std::string unquote(std::string_view text);

} // namespace warplint::ir
