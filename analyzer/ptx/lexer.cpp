#include "analyzer/ptx/lexer.h"

#include "analyzer/exec/analysis.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <bit>

namespace warplint::ptx {
namespace {

constexpr std::array<bool, 256> nameCharacters = [] {
  std::array<bool, 256> table{};
  for (const char letter : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                            "0123456789_$"))
    table[static_cast<unsigned char>(letter)] = true;
  return table;
}();

bool isNameCharacter(char letter) {
  return nameCharacters[static_cast<unsigned char>(letter)];
}

std::string describe(const Token& token) {
  constexpr std::size_t longest = 40;
  if (token.kind == Token::Kind::End)
    return "the end of the file";
  return "'" + std::string(token.text.substr(0, longest)) + "'";
}

} // namespace

Lexer::Lexer(std::string_view text) : text_(text) {
  advance();
}

void Lexer::skipBlanks() {
  while (position_ < text_.size()) {
    const char letter = text_[position_];
    if (letter == ' ' || (letter >= '\t' && letter <= '\r')) {
      ++position_;
      continue;
    }
    if (letter != '/' && letter != '#')
      return;
    const std::string_view rest = text_.substr(position_);
    if (letter == '#' || rest.starts_with("//")) {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (rest.starts_with("/*")) {
      const std::size_t end = text_.find("*/", position_ + 2);
      if (end == std::string_view::npos)
        throw exec::ReadError(position_, "this comment never ends");
      position_ = end + 2;
    } else {
      return;
    }
  }
}

std::size_t Lexer::endOfWord(std::size_t from, bool dots) const {
  for (const std::size_t start = from;;) {
    while (from < text_.size() && isNameCharacter(text_[from]))
      ++from;
    if (dots && from + 1 < text_.size() && text_[from] == '.' && isNameCharacter(text_[from + 1]))
      ++from;
    else if (from + 1 < text_.size() && text_[from] == ':' && text_[from + 1] == ':')
      from += 2;
    // A qualifier such as `.sp::2:4` holds a ratio.
    else if (from + 1 < text_.size() && text_[from] == ':' && llvm::isDigit(text_[from + 1]) &&
             text_.substr(start, from - start).find("::") != std::string_view::npos)
      ++from;
    else
      return from;
  }
}

std::size_t Lexer::endOfNumber(std::size_t from) const {
  const std::size_t start = from;
  const auto isExponentSign = [&](std::size_t at) {
    return (text_[at] == '+' || text_[at] == '-') && llvm::toLower(text_[at - 1]) == 'e' &&
           !llvm::isAlpha(text_[start + 1] == 'e' ? '0' : text_[start + 1]);
  };
  while (from < text_.size() &&
         (isNameCharacter(text_[from]) || text_[from] == '.' || isExponentSign(from)))
    ++from;
  return from;
}

std::size_t Lexer::endOfString(std::size_t from) const {
  for (std::size_t at = from + 1; at < text_.size() && text_[at] != '\n'; ++at) {
    if (text_[at] == '"')
      return at + 1;
    at += text_[at] == '\\';
  }
  throw exec::ReadError(from, "this string never ends");
}

void Lexer::advance() {
  lastEnd_ = position_;
  skipBlanks();
  const std::size_t start = position_;
  if (start == text_.size()) {
    token_ = {Token::Kind::End, {}, lastEnd_};
    return;
  }
  const char letter = text_[start];
  Token::Kind kind = Token::Kind::Punctuation;
  if (llvm::isDigit(letter)) {
    kind = Token::Kind::Number;
    position_ = endOfNumber(start);
  } else if (isNameCharacter(letter) || letter == '%') {
    kind = Token::Kind::Word;
    position_ = endOfWord(start + 1, true);
  } else if (letter == '.') {
    kind = Token::Kind::Directive;
    position_ = endOfWord(start + 1, false);
  } else if (letter == '"') {
    kind = Token::Kind::String;
    position_ = endOfString(start);
  } else if (llvm::isPunct(letter)) {
    ++position_;
  } else {
    throw exec::ReadError(start, "the byte 0x" + llvm::utohexstr(letter & 0xff, true, 2) +
                                     " cannot stand in PTX");
  }
  token_ = {kind, text_.substr(start, position_ - start), start};
}

Token Lexer::take() {
  const Token taken = token_;
  advance();
  return taken;
}

bool Lexer::takeIf(char punctuation) {
  if (!token_.is(punctuation))
    return false;
  advance();
  return true;
}

Token Lexer::expect(char punctuation) {
  if (!token_.is(punctuation))
    failExpecting(std::string{'\'', punctuation, '\''});
  return take();
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (token_.kind != kind)
    failExpecting(what);
  return take();
}

std::uint64_t Lexer::expectInteger(std::string_view what) {
  return literalValue(expect(Token::Kind::Number, what), 64);
}

void Lexer::skipFlatBlock() {
  if (!token_.is('{'))
    failExpecting("'{'");
  for (;; ++position_) {
    position_ = text_.find('}', position_);
    if (position_ == std::string_view::npos)
      throw exec::ReadError(token_.offset, "the file ends inside this section");
    const std::size_t lineStart = text_.rfind('\n', position_) + 1;
    if (text_.substr(lineStart, position_ - lineStart).find("//") == std::string_view::npos)
      break;
    position_ = std::min(text_.find('\n', position_), text_.size() - 1);
  }
  ++position_;
  advance();
}

void Lexer::skipNestedBlock() {
  const std::size_t start = token_.offset;
  const auto skipPast = [&](std::string_view end) {
    position_ = text_.find(end, position_);
    if (position_ == std::string_view::npos)
      throw exec::ReadError(start, "the file ends inside this section");
    position_ += end.size();
  };
  for (std::size_t depth = 1; depth > 0;) {
    skipBlanks();
    const std::string_view rest = text_.substr(position_);
    if (rest.empty() || rest.starts_with(".source_begin")) {
      skipPast(".source_end");
    } else if (rest[0] == '"') {
      position_ = endOfString(position_);
    } else {
      depth += rest[0] == '{';
      depth -= rest[0] == '}';
      ++position_;
    }
  }
  advance();
}

bool Lexer::isOnSameLine() const {
  return token_.kind != Token::Kind::End &&
         text_.substr(lastEnd_, token_.offset - lastEnd_).find('\n') == std::string_view::npos;
}

void Lexer::failExpecting(std::string_view what) const {
  throw exec::ReadError(token_.offset,
                        "expected " + std::string(what) + ", but found " + describe(token_));
}

bool isDecimalReal(const Token& token) {
  const llvm::StringRef text = token.text;
  return token.kind == Token::Kind::Number && text.find_first_of(".eE") != llvm::StringRef::npos &&
         text.find_first_not_of("0123456789.eE+-") == llvm::StringRef::npos;
}

std::uint64_t literalValue(const Token& number, unsigned floatBits) {
  llvm::StringRef text = number.text;
  std::uint64_t bits = 0;
  const bool isHexFloat =
      text.consume_front_insensitive("0f") || text.consume_front_insensitive("0d");
  if (!isHexFloat)
    text.consume_back("U");
  if (!text.getAsInteger(isHexFloat ? 16 : 0, bits))
    return bits;
  double real = 0;
  if (isHexFloat || !isDecimalReal(number) || text.getAsDouble(real))
    throw exec::ReadError(number.offset, describe(number) + " is not a number of 64 bits");
  return floatBits == 64 ? std::bit_cast<std::uint64_t>(real)
                         : std::bit_cast<std::uint32_t>(static_cast<float>(real));
}

std::string unquote(const Token& string) {
  llvm::StringRef text = string.text.substr(1, string.text.size() - 2);
  std::string result;
  while (!text.empty()) {
    unsigned code = 0;
    if (text.consume_front("\\") && !text.take_front(3).getAsInteger(8, code)) {
      result += static_cast<char>(code);
      text = text.substr(3);
    } else {
      result += text.take_front();
      text = text.substr(1);
    }
  }
  return result;
}

} // namespace warplint::ptx
