#include "analyzer/ptx/run/formulas.h"

#include "analyzer/ptx/run/tracing.h"

namespace warplint::ptx {
namespace {

using explore::NumberType;
using explore::Operator;
using explore::truthType;

NumberType unsignedType(unsigned bits) {
  return {NumberType::Kind::Unsigned, static_cast<std::uint8_t>(std::clamp(bits, 1U, 64U))};
}

class Writer {
public:
  explicit Writer(const Step& step)
      : step_(step), terms_(step.world.session.terms), type_(numberTypeOf(step.opcode.type)),
        source_(numberTypeOf(step.opcode.source)) {}

  Formulas run() {
    const Op op = step_.command.op;
    if (op == Op::Mov)
      return move();
    if (op == Op::Selp)
      return {select(operand(3), operand(1), operand(2))};
    const auto isExotic = [](Type type) {
      return type.kind == Type::Kind::Exotic || type.parts > 1 ||
             (type.kind == Type::Kind::Float && type.bits < 32);
    };
    if (isExotic(step_.opcode.type) || isExotic(step_.opcode.source) || step_.has(Qualifier::Sat) ||
        step_.has(Qualifier::Relu) || !step_.opcode.isUnderstood)
      return {};
    if (op == Op::Setp)
      return compare();
    if (const auto result = arithmetic())
      return {*result};
    return {};
  }

private:
  Formula operand(unsigned index, unsigned part = 0) const {
    const Formula plain{termOf(terms_, step_.warp, step_.slotOf(index, part), step_.lanes),
                        static_cast<std::int64_t>(step_.read(index, part)[step_.firstLane()])};
    return step_.argument(index).negated ? negation(plain) : plain;
  }

  std::optional<std::uint64_t> constantAt(unsigned index) const {
    const Lanes value = step_.read(index);
    return value.isUniform() && !value.taint() ? std::optional(value[0]) : std::nullopt;
  }

  Formula constant(std::int64_t value) const { return {terms_.constant(value), value}; }

  Formula make(Operator op, NumberType type, const Formula& a, const Formula& b) const {
    const explore::Term term{.op = op, .type = type};
    return {terms_.make(op, type, a.term, b.term), term.apply(a.value, b.value, 0),
            term.compares() ? truthType.bits : type.bits};
  }

  Formula convert(const Formula& from, NumberType source, NumberType type) const {
    const explore::Term term{.op = Operator::Convert, .type = type, .source = source};
    return {terms_.convert(from.term, source, type), term.apply(from.value, 0, 0), type.bits};
  }

  Formula select(const Formula& choice, const Formula& a, const Formula& b) const {
    return {terms_.make(Operator::Select, {}, choice.term, a.term, b.term),
            choice.value & 1 ? a.value : b.value, type_.bits};
  }

  Formula negation(const Formula& truth) const {
    return make(Operator::Xor, truthType, truth, constant(1));
  }

  /// `length` bits from `position` up, extended as `kind` says.
  Formula field(const Formula& whole, unsigned position, unsigned length,
                NumberType::Kind kind = NumberType::Kind::Unsigned) const {
    const Formula low =
        position ? make(Operator::Shr, unsignedType(64), whole, constant(position)) : whole;
    const NumberType type{kind, unsignedType(length).bits};
    return convert(low, type, type);
  }

  Formula join(std::span<const Formula> parts, unsigned bitsOfEach) const {
    const NumberType type = unsignedType(bitsOfEach * parts.size());
    Formula whole = field(parts[0], 0, bitsOfEach);
    for (unsigned part = 1; part < parts.size(); ++part)
      whole = make(Operator::Or, type, whole,
                   make(Operator::Shl, type, field(parts[part], 0, bitsOfEach),
                        constant(std::int64_t{part} * bitsOfEach)));
    return whole;
  }

  Formulas move() const {
    const unsigned total = step_.opcode.type.bits;
    Formulas parts;
    if (total > 64)
      return parts;
    if (const unsigned count = step_.partCount(0); count > 1) {
      for (unsigned part = 0; part < count; ++part)
        parts.push_back(field(operand(1), part * total / count, total / count));
      return parts;
    }
    for (unsigned part = 0; part < step_.partCount(1); ++part)
      parts.push_back(operand(1, part));
    if (parts.size() > 1)
      return {join(parts, total / parts.size())};
    for (Formula& part : parts)
      part.bits = type_.bits;
    return parts;
  }

  Formulas compare() const {
    const auto has = [&](Qualifier qualifier) { return step_.has(qualifier); };
    // No input is a NaN, so an unordered comparison is as the ordered one.
    if (std::ranges::none_of(std::array{Qualifier::Eq, Qualifier::Ne, Qualifier::Lt, Qualifier::Le,
                                        Qualifier::Gt, Qualifier::Hi, Qualifier::Ge},
                             has))
      return {};
    const bool swaps = has(Qualifier::Gt) || has(Qualifier::Hi) || has(Qualifier::Le);
    const Formula a = operand(swaps ? 2 : 1);
    const Formula b = operand(swaps ? 1 : 2);
    Formula own = make(has(Qualifier::Eq) || has(Qualifier::Ne) ? Operator::Equal : Operator::Less,
                       source_, a, b);
    if (has(Qualifier::Ne) || has(Qualifier::Le) || has(Qualifier::Ge))
      own = negation(own);
    const Operator combiner = has(Qualifier::And)  ? Operator::And
                              : has(Qualifier::Or) ? Operator::Or
                                                   : Operator::Xor;
    Formulas parts;
    for (unsigned part = 0; part < step_.partCount(0);
         ++part, own = part < step_.partCount(0) ? negation(own) : own)
      parts.push_back(step_.argumentCount() > 3 ? make(combiner, truthType, own, operand(3)) : own);
    return parts;
  }

  Formula multiply() const {
    Formula product;
    NumberType type = type_;
    if (step_.has(Qualifier::Wide)) {
      type.bits = std::min(2 * type.bits, 64);
      product = make(Operator::Mul, type, convert(operand(1), type_, type),
                     convert(operand(2), type_, type));
    } else {
      product = make(step_.has(Qualifier::Hi) ? Operator::MulHigh : Operator::Mul, type, operand(1),
                     operand(2));
    }
    return step_.command.op == Op::Mad ? make(Operator::Add, type, product, operand(3)) : product;
  }

  std::optional<Formula> permute() const {
    const auto selector = constantAt(3);
    if (!selector || (*selector & 0x8888))
      return std::nullopt;
    std::array<Formula, 4> bytes;
    for (unsigned byte = 0; byte < bytes.size(); ++byte) {
      const unsigned from = *selector >> 4 * byte & 7;
      bytes[byte] = field(operand(1 + from / 4), 8 * (from % 4), 8);
    }
    return join(bytes, 8);
  }

  std::optional<Formula> arithmetic() const {
    constexpr std::pair<Op, Operator> plain[] = {
        {Op::Add, Operator::Add}, {Op::Sub, Operator::Sub}, {Op::Div, Operator::Div},
        {Op::Rem, Operator::Rem}, {Op::Min, Operator::Min}, {Op::Max, Operator::Max},
        {Op::And, Operator::And}, {Op::Or, Operator::Or},   {Op::Xor, Operator::Xor},
        {Op::Shl, Operator::Shl}, {Op::Shr, Operator::Shr}};
    for (const auto& [op, equivalent] : plain)
      if (op == step_.command.op)
        return make(equivalent, type_, operand(1), operand(2));
    const auto negative = [&] { return make(Operator::Sub, type_, constant(0), operand(1)); };
    switch (step_.command.op) {
    case Op::Mul:
    case Op::Mad: return multiply();
    case Op::Neg: return negative();
    case Op::Abs: return make(Operator::Max, type_, operand(1), negative());
    case Op::Not: return make(Operator::Xor, type_, operand(1), constant(-1));
    case Op::Cvta: return operand(1);
    case Op::Prmt: return permute();
    case Op::Cvt:
      if (source_.isReal() && (step_.has(Qualifier::RoundUp) || step_.has(Qualifier::RoundDown)))
        return std::nullopt;
      return convert(operand(1), source_, type_);
    case Op::Bfe:
      if (const auto position = constantAt(2), length = constantAt(3); position && length)
        return field(operand(1), *position & 63, *length & 63, type_.kind);
      return std::nullopt;
    default: return std::nullopt;
    }
  }

  const Step& step_;
  explore::Terms& terms_;
  NumberType type_;
  NumberType source_;
};

} // namespace

NumberType numberTypeOf(Type type) {
  if (type.kind == Type::Kind::Predicate)
    return truthType;
  const auto kind = type.kind == Type::Kind::Signed  ? NumberType::Kind::Signed
                    : type.kind == Type::Kind::Float ? NumberType::Kind::Real
                                                     : NumberType::Kind::Unsigned;
  return {kind, unsignedType(type.bits ? type.bits : 64).bits};
}

Formulas formulasOf(const Step& step) {
  return Writer(step).run();
}

} // namespace warplint::ptx
