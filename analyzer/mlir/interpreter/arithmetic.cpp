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

/// Builds the term of a result from those of its operands.
using Formula = std::function<explore::TermId(explore::Terms&, explore::TermId, explore::TermId)>;

Formula comparisonFormula(explore::NumberType type, Unsigned predicate) {
  // Past the two equalities, they come in fours: less, at most, greater, at least.
  const Unsigned order = (predicate - 2) % 4;
  const bool isEquality = predicate < 2;
  if (predicate >= 6)
    type.kind = explore::NumberType::Kind::Unsigned;
  return [=](explore::Terms& terms, explore::TermId a, explore::TermId b) {
    if (!isEquality && (order == 1 || order == 2))
      std::swap(a, b);
    const explore::TermId plain =
        terms.make(isEquality ? explore::Operator::Equal : explore::Operator::Less, type, a, b);
    return predicate % 2 ? terms.negation(plain) : plain;
  };
}

/// Null if there is none. A quotient is rounded as for operands that are not negative.
Formula formulaOf(mlir::Operation* op) {
  using Op = explore::Operator;
  const llvm::StringRef name = op->getName().stripDialect();
  explore::NumberType type = numberTypeOf(op->getOperand(0).getType());
  const explore::NumberType result = numberTypeOf(op->getResult(0).getType());
  if (name == "cmpi")
    return comparisonFormula(type, integerAttribute(op, "predicate").value_or(0));
  if (name.ends_with("ui"))
    type.kind = explore::NumberType::Kind::Unsigned;
  if (op->getNumOperands() == 1)
    return name == "absi" ? Formula()
                          : [=](explore::Terms& terms, explore::TermId a, explore::TermId) {
                              return terms.convert(a, type, result);
                            };
  constexpr std::pair<llvm::StringLiteral, Op> table[] = {
      {"add", Op::Add},      {"sub", Op::Sub},    {"mul", Op::Mul}, {"and", Op::And},
      {"or", Op::Or},        {"xor", Op::Xor},    {"shl", Op::Shl}, {"shr", Op::Shr},
      {"min", Op::Min},      {"max", Op::Max},    {"rem", Op::Rem}, {"div", Op::Div},
      {"floordiv", Op::Div}, {"ceildiv", Op::Div}};
  for (const auto& [prefix, equivalent] : table)
    if (name.starts_with(prefix))
      return [=, roundsUp = prefix == "ceildiv"](explore::Terms& terms, explore::TermId a,
                                                 explore::TermId b) {
        if (roundsUp)
          a = terms.make(Op::Add, type, a, terms.make(Op::Sub, type, b, terms.constant(1)));
        return terms.make(equivalent, type, a, b);
      };
  return nullptr;
}

enum class Sort : std::uint8_t { Plain, Division };

Behaviour apply(mlir::Operation* op, Operator function, Sort sort) {
  const mlir::Value left = op->getOperands().front();
  const mlir::Value right = op->getOperands().back();
  const unsigned width = widthOf(left.getType());
  const unsigned resultWidth = widthOf(op->getResult(0).getType());
  return computation({left, right}, [=, formula = formulaOf(op)](Context& context) {
    const Scalar a = context[left];
    const Scalar b = context[right];
    const Pair pair = pairOf(width, a.bits, b.bits);
    const Origins origins = a.origins | b.origins;
    Run& run = context.run;
    if (sort == Sort::Division && b.origins.fromInput) {
      const explore::TermId isZero =
          run.terms.make(explore::Operator::Equal, {}, run.termOf(b), run.terms.constant(0));
      if (context.require(pair.ub != 0, run.terms.negation(isZero), b.origins) == Flow::EndRun)
        return Flow::EndRun;
    }
    if (sort == Sort::Division && pair.ub == 0)
      return context.set(0, {0, origins});
    const bool isTraced = formula && (a.term || b.term) && run.request.mode == explore::Mode::Trial;
    return context.set(
        0, {wrap(resultWidth, function(pair)), origins, 0,
            isTraced ? formula(run.terms, run.termOf(a), run.termOf(b)) : explore::noTerm});
  });
}

Behaviour choose(mlir::Operation* op) {
  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  return computation(operands, [operands](Context& context) {
    const Scalar condition = context[operands[0]];

    Scalar chosen = context[operands[condition.bits ? 1 : 2]];
    Run& run = context.run;
    if (condition.term && !chosen.view && run.request.mode == explore::Mode::Trial)
      chosen.term =
          run.terms.make(explore::Operator::Select, {}, condition.term,
                         run.termOf(context[operands[1]]), run.termOf(context[operands[2]]));
    chosen.origins |= condition.origins.chosen();
    chosen.origins.fromData |= condition.origins.fromData;
    return context.set(0, chosen);
  });
}

} // namespace

explore::NumberType numberTypeOf(mlir::Type type) {
  return type.isInteger(1) ? explore::truthType
                           : explore::NumberType{.bits = static_cast<std::uint8_t>(widthOf(type))};
}

Scalar sumOf(Context& context, const Scalar& a, const Scalar& b) {
  Run& run = context.run;
  return {static_cast<Signed>(static_cast<Unsigned>(a.bits) + b.bits), a.origins | b.origins, 0,
          a.term || b.term
              ? run.terms.make(explore::Operator::Add, {}, run.termOf(a), run.termOf(b))
              : explore::noTerm};
}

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
    return apply(op, function, Sort::Plain);
  return std::nullopt;
}

} // namespace warplint::ir
