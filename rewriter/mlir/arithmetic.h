#pragma once

#include "rewriter/mlir/editor.h"

namespace warplint::mlirfix {

/// An integer that the new operations can use.
struct Number {
  std::string name;
  mlir::Type type;
};

/// Spells integer arithmetic at an editor's place, and leaves out each step that changes nothing.
class Arithmetic {
public:
  explicit Arithmetic(Editor& editor) : editor_(editor) {}

  Number of(mlir::Value value) const;
  /// The trip of an `scf.for` round the place, counted from 0.
  Number tripOf(mlir::Operation* loop);
  /// How many trips an `scf.for` before the place has made.
  Number tripCountOf(mlir::Operation* loop);

  Number plus(const Number& value, std::int64_t offset);
  Number quotient(const Number& value, std::int64_t divisor);
  Number remainder(const Number& value, std::int64_t divisor);
  Number lowestBit(const Number& value);
  Number flipped(const Number& bit);
  Number cast(const Number& value, mlir::Type type);

private:
  Number apply(std::string_view stem, const std::string& operation, const Number& left,
               const std::string& right);
  Number withConstant(std::string_view stem, const std::string& operation, const Number& left,
                      std::int64_t right);
  /// Subtracts the loop's lower bound from `bound`, and divides by its step with `division`.
  Number stepsTo(mlir::Value bound, mlir::Operation* loop, const std::string& division);

  Editor& editor_;
};

} // namespace warplint::mlirfix
