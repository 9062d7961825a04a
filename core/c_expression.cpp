#include "core/c_expression.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <utility>

namespace warplint {

enum class CExpression::Operator : std::uint8_t {
  Constant,
  Name,
  Negate,
  Not,
  Complement,
  Select,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  ShiftLeft,
  ShiftRight,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Min,
  Max,
};

/// Precedence climbing. Each method returns the index of the node that it read.
class CExpression::Parser {
public:
  explicit Parser(std::string_view text) : text_(text) { result_.text_ = text; }

  CExpression run() && {
    conditional();
    if (skipSpace(); at_ < text_.size())
      fail(text_[at_] == '=' ? "'=' assigns; compare with '=='" : "expected an operator");
    return std::move(result_);
  }

private:
  struct Infix {
    llvm::StringRef spelling;
    Operator op;
    unsigned precedence;
  };

  /// Parsing and evaluation recurse, so this bounds their stacks.
  static constexpr unsigned maxNesting = 200;

  [[noreturn]] void fail(const std::string& message) const {
    throw CExpressionError(message, at_ + 1);
  }

  llvm::StringRef rest() const { return text_.substr(at_); }
  void skipSpace() { at_ = text_.size() - rest().ltrim().size(); }

  bool accept(llvm::StringRef token) {
    skipSpace();
    if (!rest().starts_with(token))
      return false;
    at_ += token.size();
    end_ = at_;
    return true;
  }

  void expect(llvm::StringRef token) {
    if (!accept(token))
      fail("expected '" + token.str() + "'");
  }

  llvm::StringRef word() {
    const llvm::StringRef found =
        rest().take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; });
    end_ = at_ += found.size();
    return found;
  }

  std::size_t add(Operator op, std::size_t begin, std::vector<std::size_t> operands,
                  std::int64_t value = 0) {
    Node node{op, value, std::move(operands), begin, end_, 1, op == Operator::Name};
    for (const std::size_t operand : node.operands) {
      node.height = std::max(node.height, result_.nodes_[operand].height + 1);
      node.hasName |= result_.nodes_[operand].hasName;
    }
    if (node.height > maxNesting)
      fail("the expression is nested too deeply");
    result_.nodes_.push_back(std::move(node));
    return result_.nodes_.size() - 1;
  }

  void descend() {
    if (++depth_ > maxNesting)
      fail("the expression is nested too deeply");
  }

  std::size_t conditional() {
    descend();
    skipSpace();
    const std::size_t begin = at_;
    std::size_t node = binary(1);
    if (accept("?")) {
      const std::size_t ifTrue = conditional();
      expect(":");
      const std::size_t ifFalse = conditional();
      node = add(Operator::Select, begin, {node, ifTrue, ifFalse});
    }
    --depth_;
    return node;
  }

  const Infix* nextInfix() {
    using enum Operator;
    // A spelling stands before those that are its prefixes.
    static constexpr auto table = std::to_array<Infix>({
        {"||", Or, 1},
        {"&&", And, 2},
        {"==", Equal, 6},
        {"!=", NotEqual, 6},
        {"<<", ShiftLeft, 8},
        {">>", ShiftRight, 8},
        {"<=", LessOrEqual, 7},
        {">=", GreaterOrEqual, 7},
        {"|", BitOr, 3},
        {"^", BitXor, 4},
        {"&", BitAnd, 5},
        {"<", Less, 7},
        {">", Greater, 7},
        {"+", Add, 9},
        {"-", Subtract, 9},
        {"*", Multiply, 10},
        {"/", Divide, 10},
        {"%", Remainder, 10},
    });
    skipSpace();
    const auto* found = std::ranges::find_if(
        table, [&](const Infix& infix) { return rest().starts_with(infix.spelling); });
    return found == table.end() ? nullptr : found;
  }

  std::size_t binary(unsigned leastPrecedence) {
    skipSpace();
    const std::size_t begin = at_;
    std::size_t left = unary();
    for (const Infix* infix = nextInfix(); infix && infix->precedence >= leastPrecedence;
         infix = nextInfix()) {
      expect(infix->spelling);
      const std::size_t right = binary(infix->precedence + 1);
      left = add(infix->op, begin, {left, right});
    }
    return left;
  }

  std::size_t unary() {
    skipSpace();
    const std::size_t begin = at_;
    if (rest().empty() || !llvm::StringRef("+-!~").contains(text_[begin]))
      return primary();
    ++at_;
    descend();
    const std::size_t operand = unary();
    --depth_;
    switch (text_[begin]) {
    case '-': return add(Operator::Negate, begin, {operand});
    case '!': return add(Operator::Not, begin, {operand});
    case '~': return add(Operator::Complement, begin, {operand});
    default: return operand;
    }
  }

  std::size_t primary() {
    const std::size_t begin = at_;
    if (accept("(")) {
      const std::size_t inner = conditional();
      expect(")");
      return inner;
    }
    if (!rest().empty() && llvm::isDigit(text_[at_])) {
      const std::int64_t value = integer();
      return add(Operator::Constant, begin, {}, value);
    }
    const std::string first = word().str();
    if (first.empty())
      fail("expected a name, a number or '('");
    if (first == "true" || first == "false")
      return add(Operator::Constant, begin, {}, first == "true");
    if (accept("("))
      return call(first, begin);
    const std::string name = first + selectors();
    std::vector<std::string>& names = result_.names_;
    const auto index = std::ranges::find(names, name) - names.begin();
    if (std::cmp_equal(index, names.size()))
      names.push_back(name);
    return add(Operator::Name, begin, {}, index);
  }

  std::size_t call(const std::string& function, std::size_t begin) {
    if (function != "min" && function != "max")
      throw CExpressionError("unknown function '" + function + "'; there are min and max",
                             begin + 1);
    const std::size_t left = conditional();
    expect(",");
    const std::size_t right = conditional();
    expect(")");
    return add(function == "min" ? Operator::Min : Operator::Max, begin, {left, right});
  }

  std::string selectors() {
    std::string path;
    while (true) {
      if (accept(".")) {
        const llvm::StringRef member = word();
        if (member.empty())
          fail("expected a member's name");
        path += "." + member.str();
      } else if (accept("[")) {
        path += "[" + std::to_string(integer()) + "]";
        expect("]");
      } else if (accept("@")) {
        return path + "+" + std::to_string(integer());
      } else {
        return path;
      }
    }
  }

  std::int64_t integer() {
    skipSpace();
    const std::size_t begin = at_;
    std::uint64_t value = 0;
    if (word().rtrim("uUlL").getAsInteger(0, value) || rest().starts_with("."))
      throw CExpressionError("expected an integer of at most 64 bits", begin + 1);
    return static_cast<std::int64_t>(value);
  }

  llvm::StringRef text_;
  std::size_t at_ = 0;
  /// Where the last token ended; `at_` may have passed white space since.
  std::size_t end_ = 0;
  unsigned depth_ = 0;
  CExpression result_;
};

CExpression CExpression::parse(std::string_view text) {
  return Parser(text).run();
}

std::string CExpression::spell(std::string_view name) {
  std::string spelled(name);
  std::ranges::replace(spelled, '+', '@');
  return spelled;
}

std::optional<std::int64_t> CExpression::apply(Operator op, std::int64_t left, std::int64_t right) {
  using enum Operator;
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  if (((op == Divide || op == Remainder) && right == 0) ||
      ((op == ShiftLeft || op == ShiftRight) && b >= 64))
    return std::nullopt;
  switch (op) {
  case Or: return left != 0 || right != 0;
  case And: return left != 0 && right != 0;
  case BitOr: return left | right;
  case BitXor: return left ^ right;
  case BitAnd: return left & right;
  case Equal: return left == right;
  case NotEqual: return left != right;
  case Less: return left < right;
  case LessOrEqual: return left <= right;
  case Greater: return left > right;
  case GreaterOrEqual: return left >= right;
  case ShiftLeft: return a << b;
  case ShiftRight: return left >> b;
  case Add: return a + b;
  case Subtract: return a - b;
  case Multiply: return a * b;
  // The least value divided by -1 would trap.
  case Divide: return right == -1 ? static_cast<std::int64_t>(0 - a) : left / right;
  case Remainder: return right == -1 ? 0 : left % right;
  case Min: return std::min(left, right);
  case Max: return std::max(left, right);
  default: return std::nullopt;
  }
}

std::optional<std::int64_t> CExpression::valueOf(std::size_t index,
                                                 std::span<const std::int64_t> values) const {
  using enum Operator;
  const Node& node = nodes_[index];
  if (node.op == Constant)
    return node.value;
  if (node.op == Name)
    return values[node.value];
  const auto first = valueOf(node.operands[0], values);
  if (!first)
    return std::nullopt;
  if (node.op == Negate)
    return apply(Subtract, 0, *first);
  if (node.op == Not)
    return *first == 0;
  if (node.op == Complement)
    return ~*first;
  if (node.op == Select)
    return valueOf(node.operands[*first != 0 ? 1 : 2], values);
  if ((node.op == And && *first == 0) || (node.op == Or && *first != 0))
    return *first != 0;
  const auto second = valueOf(node.operands[1], values);
  return second ? apply(node.op, *first, *second) : std::nullopt;
}

std::optional<std::int64_t>
CExpression::evaluate(std::span<const std::int64_t> valuesOfNames) const {
  return valueOf(nodes_.size() - 1, valuesOfNames);
}

std::vector<std::int64_t> CExpression::constants() const {
  std::vector<std::int64_t> found;
  for (std::vector<std::size_t> pending{nodes_.size() - 1}; !pending.empty();) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (const Node& node = nodes_[index]; node.hasName)
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    else if (const auto value = valueOf(index, {}))
      found.push_back(*value);
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

std::vector<CExpression> CExpression::conjuncts() const {
  std::vector<CExpression> found;
  for (std::vector<std::size_t> pending{nodes_.size() - 1}; !pending.empty();) {
    const Node& node = nodes_[pending.back()];
    pending.pop_back();
    if (node.op == Operator::And)
      pending.insert(pending.end(), node.operands.rbegin(), node.operands.rend());
    else
      found.push_back(parse(std::string_view(text_).substr(node.begin, node.end - node.begin)));
  }
  return found;
}

} // namespace warplint
