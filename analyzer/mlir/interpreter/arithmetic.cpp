#include "analyzer/mlir/interpreter/arithmetic.h"

#include "analyzer/mlir/interpreter/context.h"

#include <llvm/ADT/StringSwitch.h>
#include <mlir/IR/AffineMap.h>

namespace warplint::ir {
namespace {

using Signed = std::int64_t;
using Unsigned = std::uint64_t;

/// Both readings of two operands of one width.
struct Pair {
  Signed a, b;
  Unsigned ua, ub;
};

unsigned widthOf(mlir::Type type) {
  return type.isInteger() ? std::clamp(type.getIntOrFloatBitWidth(), 1U, 64U) : 64;
}

Signed wrap(unsigned width, Unsigned bits) {
  return width == 1 ? static_cast<Signed>(bits & 1) : llvm::SignExtend64(bits, width);
}

Pair pairOf(unsigned width, Signed a, Signed b) {
  const auto mask = llvm::maskTrailingOnes<Unsigned>(width);
  return {llvm::SignExtend64(a, width), llvm::SignExtend64(b, width), a & mask, b & mask};
}

using Operator = Unsigned (*)(Pair);

/// The divisor is not 0.
Operator divisionNamed(llvm::StringRef name) {
  return llvm::StringSwitch<Operator>(name)
      .Cases({"divsi", "divs", "sdiv"},
             [](Pair p) -> Unsigned { return p.b == -1 ? -p.ua : p.a / p.b; })
      .Cases({"remsi", "rems", "srem"},
             [](Pair p) -> Unsigned { return p.b == -1 ? 0 : p.a % p.b; })
      .Cases({"divui", "divu", "udiv"}, [](Pair p) { return p.ua / p.ub; })
      .Cases({"remui", "remu", "urem"}, [](Pair p) { return p.ua % p.ub; })
      .Cases({"ceildivui", "ceildivu"}, [](Pair p) { return llvm::divideCeil(p.ua, p.ub); })
      .Cases(
          {"ceildivsi", "ceildivs"},
          [](Pair p) -> Unsigned { return p.b == -1 ? -p.ua : llvm::divideCeilSigned(p.a, p.b); })
      .Cases(
          {"floordivsi", "floordivs"},
          [](Pair p) -> Unsigned { return p.b == -1 ? -p.ua : llvm::divideFloorSigned(p.a, p.b); })
      .Default(nullptr);
}

Operator operatorNamed(llvm::StringRef name) {
  return llvm::StringSwitch<Operator>(name)
      .Cases({"addi", "add"}, [](Pair p) { return p.ua + p.ub; })
      .Cases({"subi", "sub"}, [](Pair p) { return p.ua - p.ub; })
      .Cases({"muli", "mul"}, [](Pair p) { return p.ua * p.ub; })
      .Cases({"andi", "and"}, [](Pair p) { return p.ua & p.ub; })
      .Cases({"ori", "or"}, [](Pair p) { return p.ua | p.ub; })
      .Cases({"xori", "xor"}, [](Pair p) { return p.ua ^ p.ub; })
      .Cases({"shli", "shl"}, [](Pair p) { return p.ua << (p.ub % 64); })
      .Cases({"shrui", "shru", "lshr"}, [](Pair p) { return p.ua >> (p.ub % 64); })
      .Cases({"shrsi", "shrs", "ashr"}, [](Pair p) -> Unsigned { return p.a >> (p.ub % 64); })
      .Cases({"minsi", "mins", "intr.smin"}, [](Pair p) -> Unsigned { return std::min(p.a, p.b); })
      .Cases({"maxsi", "maxs", "intr.smax"}, [](Pair p) -> Unsigned { return std::max(p.a, p.b); })
      .Cases({"minui", "minu", "intr.umin"}, [](Pair p) { return std::min(p.ua, p.ub); })
      .Cases({"maxui", "maxu", "intr.umax"}, [](Pair p) { return std::max(p.ua, p.ub); })
      .Cases({"extsi", "trunci", "index_cast", "casts", "sext", "trunc", "bitcast", "freeze"},
             [](Pair p) -> Unsigned { return p.a; })
      .Cases({"extui", "index_castui", "castu", "zext"}, [](Pair p) { return p.ua; })
      .Case("absi", [](Pair p) { return p.a < 0 ? -p.ua : p.ua; })
      .Default(nullptr);
}

/// In the order that arith, index and llvm all number them.
constexpr Operator comparisons[] = {[](Pair p) -> Unsigned { return p.a == p.b; },
                                    [](Pair p) -> Unsigned { return p.a != p.b; },
                                    [](Pair p) -> Unsigned { return p.a < p.b; },
                                    [](Pair p) -> Unsigned { return p.a <= p.b; },
                                    [](Pair p) -> Unsigned { return p.a > p.b; },
                                    [](Pair p) -> Unsigned { return p.a >= p.b; },
                                    [](Pair p) -> Unsigned { return p.ua < p.ub; },
                                    [](Pair p) -> Unsigned { return p.ua <= p.ub; },
                                    [](Pair p) -> Unsigned { return p.ua > p.ub; },
                                    [](Pair p) -> Unsigned { return p.ua >= p.ub; }};

Operator comparisonOf(mlir::Operation* op) {
  static constexpr llvm::StringLiteral names[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                                  "sge", "ult", "ule", "ugt", "uge"};
  const Unsigned number = integerAttribute(op, "predicate")
                              .value_or(llvm::find(names, enumAttribute(op, "pred")) - names);
  return number < std::size(comparisons) ? comparisons[number] : nullptr;
}

enum class Sort : std::uint8_t { Plain, Division, Comparison };

Behaviour apply(mlir::Operation* op, Operator function, Sort sort) {
  const mlir::Value left = op->getOperands().front();
  const mlir::Value right = op->getOperands().back();
  const unsigned width = widthOf(left.getType());
  const unsigned resultWidth = widthOf(op->getResult(0).getType());
  return computation({left, right}, [=](Context& context) {
    const Register& a = context[left];
    const Register& b = context[right];
    bool dividesByInput = false;
    context.compute(0, [&](unsigned lane) {
      const Pair pair = pairOf(width, a[lane].bits, b[lane].bits);
      const Origins origins = a[lane].origins | b[lane].origins;
      if (sort == Sort::Division && pair.ub == 0) {
        dividesByInput |= b[lane].origins.fromInput;
        return Scalar{0, origins};
      }
      if (sort == Sort::Comparison && origins.taint)
        context.noteComparison(origins, wrap(width, pair.ua - pair.ub), function(pair) != 0);
      // An address that has become an integer still belongs to its buffer.
      const ViewId view = sort == Sort::Plain ? std::max(a[lane].view, b[lane].view) : 0;
      return Scalar{wrap(resultWidth, function(pair)), origins, view};
    });
    if (dividesByInput)
      context.steer(context.uniform(right));
    return dividesByInput ? context.rejectArguments() : Flow::Next;
  });
}

Behaviour choose(mlir::Operation* op) {
  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  return computation(operands, [operands](Context& context) {
    const Register& condition = context[operands[0]];
    const Register& first = context[operands[1]];
    const Register& second = context[operands[2]];
    return context.compute(0, [&](unsigned lane) {
      context.steer({0, condition[lane].origins.chosen()});
      Scalar chosen = (condition[lane].bits ? first : second)[lane];
      chosen.origins |= condition[lane].origins.chosen();
      chosen.origins.fromData |= condition[lane].origins.fromData;
      return chosen;
    });
  });
}

/// `affine.apply`, `affine.min` and `affine.max`.
Behaviour evaluateMap(mlir::Operation* op, mlir::AffineMap map, bool takesLeast) {
  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  return computation(operands, [=](Context& context) {
    return context.compute(0, [&](unsigned lane) {
      Scalar result;
      llvm::SmallVector<Signed> values;
      for (const mlir::Value operand : operands) {
        values.push_back(context[operand][lane].bits);
        result.origins |= context[operand][lane].origins;
      }
      for (const auto [index, expression] : llvm::enumerate(map.getResults())) {
        const Signed value = evaluate(expression, values, map.getNumDims());
        result.bits = index == 0 || (value < result.bits) == takesLeast ? value : result.bits;
      }
      return result;
    });
  });
}

} // namespace

std::int64_t evaluate(mlir::AffineExpr expression, llvm::ArrayRef<std::int64_t> values,
                      unsigned dimensions) {
  if (const auto constant = mlir::dyn_cast<mlir::AffineConstantExpr>(expression))
    return constant.getValue();
  if (const auto dimension = mlir::dyn_cast<mlir::AffineDimExpr>(expression))
    return values[dimension.getPosition()];
  if (const auto symbol = mlir::dyn_cast<mlir::AffineSymbolExpr>(expression))
    return values[dimensions + symbol.getPosition()];
  const auto binary = mlir::cast<mlir::AffineBinaryOpExpr>(expression);
  const Signed a = evaluate(binary.getLHS(), values, dimensions);
  const Signed b = evaluate(binary.getRHS(), values, dimensions);
  switch (expression.getKind()) {
  case mlir::AffineExprKind::Add: return static_cast<Signed>(static_cast<Unsigned>(a) + b);
  case mlir::AffineExprKind::Mul: return boundedProduct(a, b);
  case mlir::AffineExprKind::Mod: return b > 0 ? llvm::mod(a, b) : 0;
  case mlir::AffineExprKind::FloorDiv: return b > 0 ? llvm::divideFloorSigned(a, b) : 0;
  default: return b > 0 ? llvm::divideCeilSigned(a, b) : 0;
  }
}

bool isScalarInteger(mlir::Type type) {
  return type.isIntOrIndex();
}

std::int64_t wrapTo(mlir::Type type, std::int64_t bits) {
  return wrap(widthOf(type), bits);
}

std::optional<Behaviour> arithmeticBehaviour(mlir::Operation* op) {
  const auto [dialect, suffix] = op->getName().getStringRef().split('.');
  const bool isArithmetic = dialect == "arith" || dialect == "index" || dialect == "llvm" ||
                            dialect == "affine" || dialect == "math";
  if (!isArithmetic || op->getNumResults() != 1)
    return std::nullopt;
  if (suffix == "select" && op->getNumOperands() == 3 && op->getOperand(0).getType().isInteger(1))
    return choose(op);
  if (!isScalarInteger(op->getResult(0).getType()))
    return std::nullopt;
  if (suffix.ends_with("constant") || suffix == "mlir.zero") {
    const Scalar value{integerOf(op->getAttr("value")).value_or(0)};
    return computation({}, [value](Context& context) { return context.set(0, value); });
  }
  const auto map = op->getAttrOfType<mlir::AffineMapAttr>("map");
  if (map && map.getValue().getNumInputs() == op->getNumOperands() &&
      (suffix == "apply" || suffix == "min" || suffix == "max"))
    return evaluateMap(op, map.getValue(), suffix == "min");

  if (op->getNumOperands() == 0 || !llvm::all_of(op->getOperandTypes(), isScalarInteger))
    return std::nullopt;
  if (const Operator function = operatorNamed(suffix))
    return apply(op, function, Sort::Plain);
  if (const Operator function = divisionNamed(suffix))
    return apply(op, function, Sort::Division);
  const bool compares = suffix == "cmpi" || suffix == "cmp" || suffix == "icmp";
  if (const Operator function = compares ? comparisonOf(op) : nullptr)
    return apply(op, function, Sort::Comparison);
  return std::nullopt;
}

} // namespace warplint::ir
