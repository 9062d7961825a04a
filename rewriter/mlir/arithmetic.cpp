#include "rewriter/mlir/arithmetic.h"

namespace warplint::mlirfix {

Number Arithmetic::of(mlir::Value value) const {
  return {editor_.module().nameOf(value), value.getType()};
}

Number Arithmetic::apply(std::string_view stem, const std::string& operation, const Number& left,
                         const std::string& right) {
  return {
      editor_.define(stem, operation + " " + left.name + ", " + right + " : " + spell(left.type)),
      left.type};
}

Number Arithmetic::withConstant(std::string_view stem, const std::string& operation,
                                const Number& left, std::int64_t right) {
  return apply(stem, operation, left, editor_.constant(right, left.type));
}

Number Arithmetic::stepsTo(mlir::Value bound, mlir::Operation* loop, const std::string& division) {
  const mlir::Value start = loop->getOperand(0);
  const mlir::Value step = loop->getOperand(2);
  Number steps = of(bound);
  if (constantOf(start) != 0)
    steps = apply("passed", "arith.subi", steps, of(start).name);
  if (constantOf(step) != 1)
    steps = apply("trips", division, steps, of(step).name);
  return steps;
}

Number Arithmetic::tripOf(mlir::Operation* loop) {
  return stepsTo(loop->getRegion(0).getArgument(0), loop, "arith.divsi");
}

Number Arithmetic::tripCountOf(mlir::Operation* loop) {
  return withConstant("trips", "arith.maxsi", stepsTo(loop->getOperand(1), loop, "arith.ceildivsi"),
                      0);
}

Number Arithmetic::plus(const Number& value, std::int64_t offset) {
  return offset == 0 ? value : withConstant("use", "arith.addi", value, offset);
}

Number Arithmetic::quotient(const Number& value, std::int64_t divisor) {
  return divisor == 1 ? value : withConstant("round", "arith.divui", value, divisor);
}

Number Arithmetic::remainder(const Number& value, std::int64_t divisor) {
  return withConstant("slot", "arith.remui", value, divisor);
}

Number Arithmetic::lowestBit(const Number& value) {
  return withConstant("parity", "arith.andi", value, 1);
}

Number Arithmetic::flipped(const Number& bit) {
  return withConstant("parity", "arith.xori", bit, 1);
}

Number Arithmetic::cast(const Number& value, mlir::Type type) {
  if (value.type == type)
    return value;
  if (type.isInteger(1))
    return {withConstant("odd", "arith.cmpi ne,", value, 0).name, type};
  const char* operation = "arith.index_cast ";
  if (!value.type.isIndex() && !type.isIndex())
    operation = value.type.getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth() ? "arith.trunci "
                                                                                  : "arith.extui ";
  return {editor_.define("cast",
                         operation + value.name + " : " + spell(value.type) + " to " + spell(type)),
          type};
}

} // namespace warplint::mlirfix
