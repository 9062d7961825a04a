#include "analyzer/mlir/interpreter/arithmetic.h"

#include "analyzer/mlir/interpreter/context.h"

#include <llvm/ADT/StringSwitch.h>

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
      .Case("divsi", [](Pair p) -> Unsigned { return p.b == -1 ? -p.ua : p.a / p.b; })
      .Case("remsi", [](Pair p) -> Unsigned { return p.b == -1 ? 0 : p.a % p.b; })
      .Case("divui", [](Pair p) { return p.ua / p.ub; })
      .Case("remui", [](Pair p) { return p.ua % p.ub; })
      .Case("ceildivui", [](Pair p) { return llvm::divideCeil(p.ua, p.ub); })
      .Case("ceildivsi",
            [](Pair p) -> Unsigned { return p.b == -1 ? -p.ua : llvm::divideCeilSigned(p.a, p.b); })
      .Case(
          "floordivsi",
          [](Pair p) -> Unsigned { return p.b == -1 ? -p.ua : llvm::divideFloorSigned(p.a, p.b); })
      .Default(nullptr);
}

Operator operatorNamed(llvm::StringRef name) {
  return llvm::StringSwitch<Operator>(name)
      .Case("addi", [](Pair p) { return p.ua + p.ub; })
      .Case("subi", [](Pair p) { return p.ua - p.ub; })
      .Case("muli", [](Pair p) { return p.ua * p.ub; })
      .Case("andi", [](Pair p) { return p.ua & p.ub; })
      .Case("ori", [](Pair p) { return p.ua | p.ub; })
      .Case("xori", [](Pair p) { return p.ua ^ p.ub; })
      .Case("shli", [](Pair p) { return p.ua << (p.ub % 64); })
      .Case("shrui", [](Pair p) { return p.ua >> (p.ub % 64); })
      .Case("shrsi", [](Pair p) -> Unsigned { return p.a >> (p.ub % 64); })
      .Case("minsi", [](Pair p) -> Unsigned { return std::min(p.a, p.b); })
      .Case("maxsi", [](Pair p) -> Unsigned { return std::max(p.a, p.b); })
      .Case("minui", [](Pair p) { return std::min(p.ua, p.ub); })
      .Case("maxui", [](Pair p) { return std::max(p.ua, p.ub); })
      .Cases({"extsi", "trunci", "index_cast", "bitcast"}, [](Pair p) -> Unsigned { return p.a; })
      .Cases({"extui", "index_castui"}, [](Pair p) { return p.ua; })
      .Case("absi", [](Pair p) { return p.a < 0 ? -p.ua : p.ua; })
      .Default(nullptr);
}

/// In the order that `arith.cmpi` numbers them.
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
  const Unsigned number = integerAttribute(op, "predicate").value_or(-1);
  return number < std::size(comparisons) ? comparisons[number] : nullptr;
}

enum class Sort : std::uint8_t { Plain, Division, Comparison };

Behaviour apply(mlir::Operation* op, Operator function, Sort sort) {
  const mlir::Value left = op->getOperands().front();
  const mlir::Value right = op->getOperands().back();
  const unsigned width = widthOf(left.getType());
  const unsigned resultWidth = widthOf(op->getResult(0).getType());
  return computation({left, right}, [=](Context& context) {
    const Scalar a = context[left];
    const Scalar b = context[right];
    const Pair pair = pairOf(width, a.bits, b.bits);
    const Origins origins = a.origins | b.origins;
    if (sort == Sort::Division && pair.ub == 0) {
      if (!b.origins.fromInput)
        return context.set(0, {0, origins});
      context.steer(b);
      return context.rejectArguments();
    }
    if (sort == Sort::Comparison && origins.taint)
      context.noteComparison(origins, wrap(width, pair.ua - pair.ub), function(pair) != 0);
    return context.set(0, {wrap(resultWidth, function(pair)), origins});
  });
}

Behaviour choose(mlir::Operation* op) {
  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  return computation(operands, [operands](Context& context) {
    const Scalar condition = context[operands[0]];
    context.steer({0, condition.origins.chosen()});
    Scalar chosen = context[operands[condition.bits ? 1 : 2]];
    chosen.origins |= condition.origins.chosen();
    chosen.origins.fromData |= condition.origins.fromData;
    return context.set(0, chosen);
  });
}

} // namespace

bool isScalarInteger(mlir::Type type) {
  return type.isIntOrIndex();
}

std::int64_t wrapTo(mlir::Type type, std::int64_t bits) {
  return wrap(widthOf(type), bits);
}

std::optional<Behaviour> arithmeticBehaviour(mlir::Operation* op) {
  const auto [dialect, suffix] = op->getName().getStringRef().split('.');
  if ((dialect != "arith" && dialect != "math") || op->getNumResults() != 1)
    return std::nullopt;
  if (suffix == "select" && op->getNumOperands() == 3 && op->getOperand(0).getType().isInteger(1))
    return choose(op);
  if (!isScalarInteger(op->getResult(0).getType()))
    return std::nullopt;
  if (suffix == "constant") {
    const Scalar value{integerOf(op->getAttr("value")).value_or(0)};
    return computation({}, [value](Context& context) { return context.set(0, value); });
  }
  if (op->getNumOperands() == 0 || !llvm::all_of(op->getOperandTypes(), isScalarInteger))
    return std::nullopt;
  if (const Operator function = operatorNamed(suffix))
    return apply(op, function, Sort::Plain);
  if (const Operator function = divisionNamed(suffix))
    return apply(op, function, Sort::Division);
  if (const Operator function = suffix == "cmpi" ? comparisonOf(op) : nullptr)
    return apply(op, function, Sort::Comparison);
  return std::nullopt;
}

} // namespace warplint::ir
