#include "rewriter/cuda/statements.h"

#include "rewriter/cuda/tokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::rewriter::cuda {
namespace {

using Kind = Statement::Kind;

/// Deeper statements are left unread, which keeps the stack small.
constexpr unsigned maxDepth = 256;

bool isMacroName(std::string_view token) {
  return llvm::isUpper(token.front()) && llvm::none_of(token, llvm::isLower);
}

bool startsWord(std::string_view token) {
  return llvm::isAlpha(token.front()) || token.front() == '_';
}

class Parser {
public:
  explicit Parser(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

  Statement parseFile() {
    Statement file{Kind::Block, {0, text_.size()}};
    while (!atEnd())
      if (!take("}"))
        file.children.push_back(parseStatement(0));
    return file;
  }

private:
  bool atEnd() const { return next_ >= tokens_.size(); }

  std::string_view peek(std::size_t ahead = 0) const {
    if (next_ + ahead >= tokens_.size())
      return {};
    const ByteRange token = tokens_[next_ + ahead];
    return text_.substr(token.begin, token.end - token.begin);
  }

  bool peekIs(std::initializer_list<std::string_view> choices) const {
    return llvm::is_contained(choices, peek());
  }

  bool take(std::string_view token) {
    const bool found = peek() == token;
    next_ += found;
    return found;
  }

  std::size_t lastEnd() const { return tokens_[next_ - 1].end; }

  /// How many tokens the parentheses that open `ahead` tokens from here take up; 0 if none open.
  std::size_t parenthesised(std::size_t ahead) const {
    std::size_t length = 0;
    for (int open = 0; (open > 0 || length == 0) && !peek(ahead + length).empty(); ++length) {
      open += (peek(ahead + length) == "(") - (peek(ahead + length) == ")");
      if (length == 0 && open != 1)
        return 0;
    }
    return length;
  }

  Statement parseStatement(unsigned depth) {
    Statement statement;
    statement.range.begin = tokens_[next_].begin;
    skipLoopHint();
    if (depth > maxDepth)
      next_ = tokens_.size();
    else if (take("{"))
      parseBlock(statement, depth);
    else if (peekIs({"if", "switch"}))
      parseBranch(statement, depth);
    else if (peekIs({"for", "while", "do"}) || startsMacroLoop())
      parseLoop(statement, depth);
    else if (const std::size_t length = bareMacroCall())
      next_ += length;
    else if (!skipCaseLabel())
      parseOther(statement, depth);
    statement.range.end = lastEnd();
    return statement;
  }

  void parseBlock(Statement& block, unsigned depth) {
    block.kind = Kind::Block;
    while (!atEnd() && !take("}"))
      block.children.push_back(parseStatement(depth + 1));
  }

  void parseBranch(Statement& branch, unsigned depth) {
    branch.kind = Kind::Branch;
    ++next_;
    take("constexpr");
    next_ += parenthesised(0);
    parseBody(branch, depth);
    if (take("else"))
      parseBody(branch, depth);
  }

  void parseLoop(Statement& loop, unsigned depth) {
    loop.kind = Kind::Loop;
    const bool testsLast = take("do");
    if (!testsLast)
      next_ += 1 + parenthesised(1);
    parseBody(loop, depth);
    if (testsLast && take("while")) {
      next_ += parenthesised(0);
      take(";");
    }
  }

  void parseBody(Statement& parent, unsigned depth) {
    if (atEnd() || peek() == "}")
      return;
    const std::size_t headEnd = lastEnd();
    parent.children.push_back(parseStatement(depth + 1));
    parent.children.back().headEnd = headEnd;
  }

  /// `PRAGMA_UNROLL for` or `_Pragma("unroll") for`: the hint must stay with its loop.
  void skipLoopHint() {
    const std::size_t length = 1 + parenthesised(1);
    if ((isMacroName(peek()) || peek() == "_Pragma") && peek(length) == "for")
      next_ += length;
  }

  /// `FOR(i, n) {`: a name in capitals, its arguments and a block. Or any call with no semicolon
  /// and a further indented statement below it.
  bool startsMacroLoop() const {
    const std::size_t length = 1 + parenthesised(1);
    return length > 1 && ((peek(length) == "{" && isMacroName(peek())) ||
                          (lacksSemicolon(length) && indentationOf(length) > indentationOf(0)));
  }

  /// How many tokens a call takes up that is a whole statement with no semicolon; else 0.
  std::size_t bareMacroCall() const {
    const std::size_t length = 1 + parenthesised(1);
    return length > 1 && lacksSemicolon(length) ? length : 0;
  }

  /// Whether the call of `length` tokens ends its line, and no expression can go on as the next
  /// line does.
  bool lacksSemicolon(std::size_t length) const {
    const std::string_view following = peek(length);
    if (following.empty() || !startsWord(peek()) ||
        peekIs({"return", "decltype", "alignas", "__align__", "__attribute__", "_Pragma",
                "__launch_bounds__", "__cluster_dims__", "requires"}))
      return false;
    const std::size_t end = tokens_[next_ + length - 1].end;
    return text_.find('\n', end) < tokens_[next_ + length].begin && startsWord(following) &&
           !llvm::is_contained({"const", "noexcept", "and", "or"}, following);
  }

  std::size_t indentationOf(std::size_t ahead) const {
    const std::size_t line = text_.rfind('\n', tokens_[next_ + ahead].begin) + 1;
    return text_.find_first_not_of(" \t", line) - line;
  }

  /// A label is a statement of its own, so that the one after it can get a neighbour.
  bool skipCaseLabel() {
    if (!peekIs({"case", "default"}))
      return false;
    while (!atEnd() && !peekIs({";", "}"})) {
      if (!take(":"))
        ++next_;
      else if (!take(":"))
        break;
    }
    return true;
  }

  void parseOther(Statement& statement, unsigned depth) {
    statement.jumps = peekIs({"return", "break", "continue", "goto"});
    int openParentheses = 0;
    while (!atEnd() && peek() != "}" && !(openParentheses <= 0 && take(";"))) {
      if (peek() != "{") {
        openParentheses += (peek() == "(") - (peek() == ")");
        ++next_;
        continue;
      }
      Statement braces = parseStatement(depth + 1);
      if (holdsCode(braces))
        statement.children.push_back(std::move(braces));
      if (openParentheses <= 0 && startsDeclaration())
        return;
    }
  }

  /// As against the braces of an initialiser.
  bool holdsCode(const Statement& braces) const {
    const std::string_view text = text_.substr(0, braces.range.end);
    return text.find(';', braces.range.begin) != std::string_view::npos;
  }

  /// After the braces of a function or namespace no `;` comes, but the next declaration.
  bool startsDeclaration() const { return !atEnd() && (startsWord(peek()) || peek() == "["); }

  std::string_view text_;
  std::vector<ByteRange> tokens_;
  std::size_t next_ = 0;
};

} // namespace

Statement parseStatements(std::string_view text) {
  return Parser(text).parseFile();
}

std::vector<const Statement*> pathInFunction(const Statement& file, std::size_t offset) {
  std::vector<const Statement*> path;
  for (const Statement* parent = &file;;) {
    const auto child = llvm::find_if(parent->children,
                                     [&](const Statement& inner) { return inner.holds(offset); });
    if (child == parent->children.end())
      return path;
    // A macro with a block, outside any body, defines a function.
    if (parent->kind == Kind::Other || (path.empty() && parent->kind == Kind::Loop))
      path = {&*child};
    else if (!path.empty())
      path.push_back(&*child);
    parent = &*child;
  }
}

} // namespace warplint::rewriter::cuda
