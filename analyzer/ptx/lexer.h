// Splits PTX into tokens, one at a time.
#pragma once

#include "warplint/source.h"

#include <cstdint>

namespace warplint::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    End,
    Word,      ///< A name, with any dotted qualifiers: `%tid.x`, `ld.shared::cta.b32`.
    Directive, ///< One dotted word: `.reg`.
    Number,
    String,
    Punctuation, ///< One character.
  };

  Kind kind = Kind::End;
  std::string_view text;
  std::size_t offset = 0;

  ByteRange range() const { return {offset, offset + text.size()}; }
  bool is(char punctuation) const { return kind == Kind::Punctuation && text[0] == punctuation; }
};

/// Every failure is an `exec::ReadError`.
class Lexer {
public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  Token take();
  bool takeIf(char punctuation);
  Token expect(char punctuation);
  Token expect(Token::Kind kind, std::string_view what);
  std::uint64_t expectInteger(std::string_view what);

  /// With `{` next: skips to just past the next `}`, without making tokens.
  void skipFlatBlock();
  /// With `{` next: skips to just past its `}`, and over any source text that is embedded.
  void skipNestedBlock();
  /// Whether the next token is on the line of the last one.
  bool isOnSameLine() const;

  /// Fails at the next token, saying that `what` was expected there.
  [[noreturn]] void failExpecting(std::string_view what) const;

private:
  void advance();
  void skipBlanks();
  std::size_t endOfWord(std::size_t from, bool dots) const;
  std::size_t endOfNumber(std::size_t from) const;
  std::size_t endOfString(std::size_t from) const;

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t lastEnd_ = 0;
  Token token_;
};

/// The bits of an integer or float literal. A decimal float takes the width `floatBits`.
std::uint64_t literalValue(const Token& number, unsigned floatBits);

/// The contents of a string token.
std::string unquote(const Token& string);

/// Such as `1.5` or `1e-5`.
bool isDecimalReal(const Token& token);

} // namespace warplint::ptx
