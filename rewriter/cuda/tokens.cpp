#include "rewriter/cuda/tokens.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace warplint::rewriter::cuda {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || !llvm::isASCII(letter);
}

/// Each function takes the offset at which a construct starts, and gives the one just after it.
class Scanner {
public:
  explicit Scanner(std::string_view text) : text_(text) {}

  std::size_t after(std::string_view closer, std::size_t from) const {
    const std::size_t found = text_.find(closer, from);
    return found == std::string_view::npos ? text_.size() : found + closer.size();
  }

  /// A backslash carries the line on.
  std::size_t afterLogicalLine(std::size_t from) const {
    std::size_t end = after("\n", from);
    const auto carriesOn = [&] {
      return text_.substr(0, end).ends_with("\\\n") || text_.substr(0, end).ends_with("\\\r\n");
    };
    while (end < text_.size() && carriesOn())
      end = after("\n", end);
    return end;
  }

  std::size_t afterDirective(std::size_t from) const {
    const std::size_t end = afterLogicalLine(from);
    const std::string_view directive = text_.substr(from, end - from);
    const std::size_t comment = directive.rfind("/*");
    const bool commentGoesOn = comment < directive.find("//") && comment != directive.npos &&
                               directive.find("*/", comment) == directive.npos;
    return commentGoesOn ? after("*/", end) : end;
  }

  std::size_t afterToken(std::size_t from) const {
    if (text_[from] == '"' || text_[from] == '\'')
      return afterQuoted(from);
    if (!isWordLetter(text_[from]))
      return from + 1;
    const bool isNumber = llvm::isDigit(text_[from]);
    std::size_t end = from;
    while (end < text_.size() && (isWordLetter(text_[end]) || (isNumber && text_[end] == '\'')))
      ++end;
    const bool isRawString = text_.substr(end - 1).starts_with("R\"");
    return isRawString ? afterRawString(end) : end;
  }

private:
  std::size_t afterQuoted(std::size_t quote) const {
    std::size_t at = quote + 1;
    while (at < text_.size() && text_[at] != text_[quote] && text_[at] != '\n')
      at += text_[at] == '\\' ? 2 : 1;
    return std::min(at + 1, text_.size());
  }

  std::size_t afterRawString(std::size_t quote) const {
    const std::size_t body = after("(", quote);
    return after(")" + std::string(text_.substr(quote + 1, body - quote - 2)) + "\"", body);
  }

  std::string_view text_;
};

} // namespace

std::vector<ByteRange> tokenize(std::string_view text, Directives directives) {
  const Scanner scanner(text);
  std::vector<ByteRange> tokens;
  std::size_t at = text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  while (at < text.size()) {
    const std::string_view rest = text.substr(at);
    if (llvm::isSpace(rest.front())) {
      ++at;
    } else if (rest.starts_with("//")) {
      at = scanner.afterLogicalLine(at);
    } else if (rest.starts_with("/*")) {
      at = scanner.after("*/", at + 2);
    } else if (rest.starts_with('#')) {
      const ByteRange directive{at, scanner.afterDirective(at)};
      if (directives == Directives::Kept)
        tokens.push_back(directive);
      at = directive.end;
    } else {
      tokens.push_back({at, scanner.afterToken(at)});
      at = tokens.back().end;
    }
  }
  return tokens;
}

} // namespace warplint::rewriter::cuda
