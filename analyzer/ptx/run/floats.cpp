// Floating point. On arguments and constants it is computed, since sizes and indices may pass
// through it. On data it is a hash of the operands, which keeps equal things equal and never
// collapses into infinities or NaNs.
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"

#include <cmath>

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;
using exec::scramble;

double toReal(Type type, Bits bits) {
  if (type.kind != Type::Kind::Float) {
    const Width width(type);
    return width.isSigned() ? static_cast<double>(width.signExtend(bits))
                            : static_cast<double>(width.cut(bits));
  }
  return type.bits == 64 ? std::bit_cast<double>(bits)
                         : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

Bits fromReal(Type type, double real) {
  if (type.kind == Type::Kind::Float)
    return type.bits == 64 ? std::bit_cast<Bits>(real)
                           : std::bit_cast<std::uint32_t>(static_cast<float>(real));
  constexpr double largest = 9e18;
  const auto whole =
      std::isnan(real) ? 0 : static_cast<std::int64_t>(std::clamp(real, -largest, largest));
  return saturate(Width({Type::Kind::Signed, 64}), Width(type), whole);
}

double roundAsStated(const Opcode& opcode, double real) {
  return opcode.has(Qualifier::RoundDown)      ? std::floor(real)
         : opcode.has(Qualifier::RoundUp)      ? std::ceil(real)
         : opcode.has(Qualifier::RoundZero)    ? std::trunc(real)
         : opcode.has(Qualifier::RoundNearest) ? std::nearbyint(real)
                                               : real;
}

double evaluate(const Opcode& opcode, double a, double b, double c) {
  switch (opcode.op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::Mad: return a * b + c;
  case Op::Div: return a / b;
  case Op::Min: return std::fmin(a, b);
  case Op::Max: return std::fmax(a, b);
  case Op::Abs: return std::fabs(a);
  case Op::Neg: return -a;
  case Op::Sqrt: return std::sqrt(a);
  case Op::Rcp: return 1 / a;
  default: return roundAsStated(opcode, a);
  }
}

/// The order of operands does not matter to these, so a butterfly reduction ends equal in all
/// lanes.
bool commutes(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::Min || op == Op::Max;
}

Bits resultOf(Bits hash, Type type) {
  return scramble(hash) & lowBits(std::max<unsigned>(type.bits, 16));
}

/// A fused multiply-add hashes as its two steps do, since compilers fuse one side of a butterfly.
LaneArray hashOperands(const Step& step, Taint& taint) {
  const bool isFused = step.command.op == Op::Mad;
  const Op op = isFused ? Op::Mul : step.command.op;
  const Bits mask = lowBits(std::max<unsigned>(step.opcode.source.bits, 32));
  LaneArray hashes;
  hashes.fill(static_cast<Bits>(op));
  for (unsigned index = 1; index < step.argumentCount(); ++index) {
    if (isFused && index == 3)
      for (Bits& hash : hashes)
        hash = static_cast<Bits>(Op::Add) + scramble(resultOf(hash, step.opcode.type));
    for (unsigned part = 0; part < step.partCount(index); ++part) {
      const Lanes source = step.read(index, part);
      taint |= source.taint();
      for (unsigned lane = 0; lane < sync::warpSize; ++lane)
        hashes[lane] = commutes(op) ? hashes[lane] + scramble(source[lane] & mask)
                                    : scramble(hashes[lane] ^ (source[lane] & mask));
    }
  }
  return hashes;
}

/// Such a conversion keeps the value, and may be folded into a mixed-precision instruction.
bool onlyWidens(const Opcode& opcode) {
  return opcode.op == Op::Cvt && opcode.source.isInexact() &&
         opcode.type.kind == Type::Kind::Float && opcode.type.bits > opcode.source.bits;
}

bool isComputable(Type type) {
  return type.kind != Type::Kind::Exotic;
}

} // namespace

void computeOpaque(const Step& step) {
  Taint taint = exec::dataTaint;
  const LaneArray hashes = hashOperands(step, taint);

  const Type type = step.opcode.type;
  const bool isInteger = !type.isInexact() && step.partCount(0) == 1;
  for (unsigned part = 0; part < step.partCount(0); ++part) {
    LaneArray results{};
    for (const unsigned lane : sync::LanesOf(step.lanes))
      results[lane] = isInteger ? step.world.environment.data(hashes[lane], sizeof(Bits)).bits
                                : resultOf(hashes[lane] + part, type);
    step.write(part, results, taint);
  }
}

void computeInexact(const Step& step) {
  const Opcode& opcode = step.opcode;
  const Taint taint = step.read(1).taint() | step.read(2).taint() | step.read(3).taint();
  if ((taint & exec::dataTaint) || !isComputable(opcode.type) || !isComputable(opcode.source)) {
    if (!onlyWidens(opcode))
      return computeOpaque(step);
    const Lanes narrow = step.read(1);
    LaneArray same{};
    for (const unsigned lane : sync::LanesOf(step.lanes))
      same[lane] = narrow[lane] & lowBits(opcode.source.bits);
    return step.write(0, same, taint | exec::dataTaint);
  }
  const Type from = opcode.source;
  lanewise<3>(step, [&](Bits a, Bits b, Bits c) {
    return fromReal(opcode.type,
                    evaluate(opcode, toReal(from, a), toReal(from, b), toReal(from, c)));
  });
}

// Data is ordered by its hash. That is a total order, so a sort or a search still behaves as one,
// and the base of the data picks another order.
std::optional<int> compareInexact(const Step& step, Bits a, Bits b, Taint taint) {
  const Type type = step.opcode.source;
  const auto sign = [](auto left, auto right) { return (left > right) - (left < right); };
  if ((taint & exec::dataTaint) || !isComputable(type)) {
    const Width width(type);
    const Bits salt = step.world.environment.data(0, sizeof(Bits)).bits;
    return sign(scramble(width.cut(a) ^ scramble(salt)), scramble(width.cut(b) ^ scramble(salt)));
  }
  const double left = toReal(type, a);
  const double right = toReal(type, b);
  return std::isunordered(left, right) ? std::nullopt : std::optional(sign(left, right));
}

} // namespace warplint::ptx
