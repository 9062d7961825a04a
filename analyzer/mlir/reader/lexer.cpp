#include "analyzer/mlir/reader/lexer.h"

#include "analyzer/exec/analysis.h"
#include "analyzer/mlir/reader/markup.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::ir {
namespace {

constexpr std::string_view openers = "([{<";
constexpr std::string_view closers = ")]}>";

bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || c == '.';
}

/// Cuts single tokens from a text.
class Scanner {
public:
  Scanner(std::string_view text, std::size_t begin) : text_(text), position_(begin) {}

  Token next() {
    Token token;
    token.startsLine = skipSpace();
    token.offset = position_;
    if (position_ < text_.size())
      token.kind = scan();
    token.text = text_.substr(token.offset, position_ - token.offset);
    return token;
  }

private:
  char peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }

  /// Whether a line ended in what was skipped.
  bool skipSpace() {
    bool newLine = false;
    while (position_ < text_.size()) {
      if (peek() == '/' && peek(1) == '/') {
        position_ = std::min(text_.find_first_of("\r\n", position_), text_.size());
      } else if (llvm::isSpace(peek()) || peek() == '\0') {
        newLine |= peek() == '\n' || peek() == '\r';
        ++position_;
      } else if (const std::size_t length = markupLength(text_.substr(position_))) {
        position_ += length;
      } else {
        break;
      }
    }
    return newLine;
  }

  void skipWord() {
    while (isWordCharacter(peek()))
      ++position_;
  }

  void skipString() {
    const std::size_t start = position_++;
    while (peek() != '"') {
      if (position_ >= text_.size() || peek() == '\n')
        throw exec::ReadError(start, "this string is never closed");
      position_ += peek() == '\\' ? 2 : 1;
    }
    ++position_;
  }

  TokenKind scanName(TokenKind kind) {
    ++position_;
    if (kind == TokenKind::Symbol && peek() == '"') {
      skipString();
      return kind;
    }
    while (isWordCharacter(peek()) || (peek() == '-' && peek(1) != '>'))
      ++position_;
    if (kind == TokenKind::Value && peek() == '#' && llvm::isDigit(peek(1))) {
      ++position_;
      skipWord();
    }
    return kind;
  }

  TokenKind scan() {
    const char first = peek();
    switch (first) {
    case '%': return scanName(TokenKind::Value);
    case '^': return scanName(TokenKind::Block);
    case '@': return scanName(TokenKind::Symbol);
    case '#': return scanName(TokenKind::Attribute);
    case '!': return scanName(TokenKind::Type);
    case '"': skipString(); return TokenKind::String;
    default: break;
    }
    if (first == '-' && peek(1) == '>') {
      position_ += 2;
      return TokenKind::Arrow;
    }
    if (llvm::isDigit(first) || (first == '-' && llvm::isDigit(peek(1)))) {
      ++position_;
      skipWord();
      return TokenKind::Number;
    }
    if (isWordCharacter(first)) {
      skipWord();
      return TokenKind::Word;
    }
    if (std::string_view("()[]{}<>,:=*+-?|/").find(first) == std::string_view::npos)
      throw exec::ReadError(position_, "unexpected character in MLIR text");
    ++position_;
    return TokenKind::Punctuation;
  }

  std::string_view text_;
  std::size_t position_;
};

} // namespace

Tokens::Tokens(std::string_view text, ByteRange range) : text_(text) {
  Scanner scanner(text.substr(0, range.end), range.begin);
  tokens_.reserve((range.end - range.begin) / 4);
  do {
    tokens_.push_back(scanner.next());
    tokens_.back().after = tokens_.size();
  } while (tokens_.back().kind != TokenKind::End);
  pairBrackets();
}

void Tokens::pairBrackets() {
  std::vector<Token*> open;
  unsigned signs = 0;
  for (Token& token : tokens_) {
    // MLIR's parser of affine expressions recurses at each sign.
    signs = token.is('-') ? signs + 1 : 0;
    if (open.size() + signs > maxNesting)
      throw exec::ReadError(token.offset, "nested more than " + std::to_string(maxNesting) +
                                              " deep, which is past warplint's limit");
    if (token.kind != TokenKind::Punctuation)
      continue;
    const char bracket = token.text.front();
    if (openers.find(bracket) != std::string_view::npos) {
      open.push_back(&token);
    } else if (const std::size_t kind = closers.find(bracket); kind != std::string_view::npos) {
      const bool pairs = !open.empty() && open.back()->is(openers[kind]);
      const bool compares = bracket == '>' && text_.substr(token.offset).starts_with(">=");
      if (!pairs && compares)
        continue;
      if (open.empty())
        throw exec::ReadError(token.offset, std::string("this '") + bracket + "' closes nothing");
      if (!pairs)
        break;
      open.back()->after = token.after;
      open.pop_back();
    } else if (bracket == '=' && !open.empty() && open.back()->offset + 1 == token.offset &&
               open.back()->is('<')) {
      open.pop_back(); // `<=` in an integer set.
    }
  }
  if (!open.empty())
    throw exec::ReadError(open.back()->offset,
                          "this '" + std::string(open.back()->text) + "' is never closed");
}

std::vector<TokenSpan> Tokens::split(TokenSpan span) const {
  std::vector<TokenSpan> parts;
  std::uint32_t start = span.begin;
  for (std::uint32_t index = start; index < span.end; index = (*this)[index].after) {
    if ((*this)[index].is(',')) {
      parts.push_back({start, index});
      start = index + 1;
    }
  }
  if (start < span.end)
    parts.push_back({start, span.end});
  return parts;
}

ByteRange Tokens::rangeOf(TokenSpan span) const {
  const std::size_t begin = (*this)[span.begin].offset;
  return {begin, span.empty() ? begin : (*this)[span.end - 1].range().end};
}

std::string_view Tokens::textOf(TokenSpan span) const {
  const ByteRange range = rangeOf(span);
  return text_.substr(range.begin, range.end - range.begin);
}

void Tokens::expected(std::uint32_t index, std::string_view what) const {
  constexpr std::size_t longestQuote = 40;
  const Token& token = (*this)[index];
  const std::string found = token.kind == TokenKind::End
                                ? "the end of the input"
                                : "'" + std::string(token.text.substr(0, longestQuote)) + "'";
  throw exec::ReadError(token.offset, "expected " + std::string(what) + ", found " + found);
}

std::string unquote(std::string_view text) {
  if (text.size() < 2 || text.front() != '"')
    return std::string(text);
  std::string result;
  for (std::size_t index = 1; index + 1 < text.size(); ++index) {
    if (text[index] != '\\') {
      result += text[index];
    } else if (llvm::isHexDigit(text[index + 1]) && llvm::isHexDigit(text[index + 2])) {
      result += static_cast<char>(llvm::hexFromNibbles(text[index + 1], text[index + 2]));
      index += 2;
    } else {
      const char escaped = text[++index];
      result += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
    }
  }
  return result;
}

} // namespace warplint::ir
