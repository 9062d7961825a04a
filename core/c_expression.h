// C integer expressions over names, in which assumptions about a launch are written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warplint {

class CExpressionError : public std::runtime_error {
public:
  CExpressionError(const std::string& message, std::size_t column)
      : runtime_error(message), column_(column) {}

  /// Counted from 1, in bytes.
  std::size_t column() const { return column_; }

private:
  std::size_t column_;
};

/// Has C's operators without side effects, `min` and `max`. All values are signed and have 64 bits,
/// and arithmetic wraps.
///
/// A name may select members and elements: `params.problem.k`, `strides[1]`, `blockDim.x`. The
/// field at byte 16 of an argument is written `param_0@16`, since `+` adds.
class CExpression {
public:
  /// Throws `CExpressionError`.
  static CExpression parse(std::string_view text);

  /// How an expression writes a name that `names` or a witness gives: `param_0@16` for
  /// `param_0+16`.
  static std::string spell(std::string_view name);

  const std::string& text() const { return text_; }

  /// Each name once, in the order of first use, and written as `--param` takes it: `param_0+16`.
  const std::vector<std::string>& names() const { return names_; }

  /// `valuesOfNames` runs parallel to `names`. A division by zero or a shift out of range gives
  /// nothing, unless `&&`, `||` or `?:` skips it.
  std::optional<std::int64_t> evaluate(std::span<const std::int64_t> valuesOfNames) const;

  /// The values of the largest parts that hold no name, sorted and distinct.
  std::vector<std::int64_t> constants() const;

  /// The operands of the outermost `&&`, each with its own names; else the whole expression.
  std::vector<CExpression> conjuncts() const;

private:
  enum class Operator : std::uint8_t;
  class Parser;

  /// Operands come before their users in `nodes_`, so the root is last.
  struct Node {
    Operator op;
    /// A constant, or an index into `names_`.
    std::int64_t value = 0;
    std::vector<std::size_t> operands;
    std::size_t begin = 0;
    std::size_t end = 0;
    unsigned height = 1;
    bool hasName = false;
  };

  CExpression() = default;
  std::optional<std::int64_t> valueOf(std::size_t node, std::span<const std::int64_t> values) const;
  static std::optional<std::int64_t> apply(Operator op, std::int64_t left, std::int64_t right);

  std::string text_;
  std::vector<std::string> names_;
  std::vector<Node> nodes_;
};

} // namespace warplint
