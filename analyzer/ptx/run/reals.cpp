#include "analyzer/ptx/run/reals.h"

#include "analyzer/ptx/opcode.h"
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/lanewise.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/FloatingPointMode.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;
using Format = Type::Format;
using llvm::APFloat;
using llvm::RoundingMode;

const llvm::fltSemantics& semanticsOf(Type type) {
  switch (type.format) {
  case Format::E4m3: return APFloat::Float8E4M3FN();
  case Format::E5m2: return APFloat::Float8E5M2();
  case Format::Half: return APFloat::IEEEhalf();
  case Format::Bfloat: return APFloat::BFloat();
  case Format::Tf32: return APFloat::FloatTF32();
  case Format::Double: return APFloat::IEEEdouble();
  default: return APFloat::IEEEsingle();
  }
}

RoundingMode roundingOf(const Opcode& opcode) {
  return opcode.has(Qualifier::RoundDown)   ? RoundingMode::TowardNegative
         : opcode.has(Qualifier::RoundUp)   ? RoundingMode::TowardPositive
         : opcode.has(Qualifier::RoundZero) ? RoundingMode::TowardZero
         : opcode.has(Qualifier::RoundAway) ? RoundingMode::NearestTiesToAway
                                            : RoundingMode::NearestTiesToEven;
}

APFloat converted(APFloat value, const llvm::fltSemantics& to,
                  RoundingMode rounding = RoundingMode::NearestTiesToEven) {
  bool losesInfo = false;
  value.convert(to, rounding, &losesInfo);
  return value;
}

/// In a conversion, `.ftz` holds for single precision only.
APFloat flushed(const Opcode& opcode, Type type, const APFloat& value) {
  const bool flushes =
      opcode.has(Qualifier::FlushToZero) && (opcode.op != Op::Cvt || type.format == Format::Single);
  return flushes && value.isDenormal() ? APFloat::getZero(value.getSemantics(), value.isNegative())
                                       : value;
}

/// A tf32 lies in the upper bits of its register.
unsigned paddingOf(Type type) {
  return type.bits - APFloat::getSizeInBits(semanticsOf(type));
}

APFloat decode(const Opcode& opcode, Type type, Bits bits) {
  const unsigned size = APFloat::getSizeInBits(semanticsOf(type));
  const llvm::APInt pattern(size, bits >> paddingOf(type) & lowBits(size));
  return flushed(opcode, type, APFloat(semanticsOf(type), pattern));
}

Bits encode(const Opcode& opcode, Type type, APFloat value) {
  const llvm::fltSemantics& semantics = semanticsOf(type);
  if (opcode.has(Qualifier::Sat) && value.isNaN())
    return 0;
  if (value.isNaN())
    return lowBits(type.bits - 1) & ~lowBits(paddingOf(type));
  if ((opcode.has(Qualifier::Sat) || opcode.has(Qualifier::Relu)) && value.isNegative())
    return 0;
  if (opcode.has(Qualifier::Sat))
    value = llvm::minnum(value, APFloat::getOne(value.getSemantics()));
  const bool isNegative = value.isNegative();
  value = converted(value, semantics, roundingOf(opcode));
  // A format with no infinity overflows into NaN.
  if (opcode.has(Qualifier::SatFinite) && !value.isFinite())
    value = APFloat::getLargest(semantics, isNegative);
  return flushed(opcode, type, value).bitcastToAPInt().getZExtValue() << paddingOf(type);
}

Bits toInteger(const Opcode& opcode, const APFloat& value) {
  const Width width(opcode.type);
  if (value.isNaN()) {
    const bool isWide = opcode.source.bits == 64 || width.bits() == 64;
    return isWide ? width.extend(Bits{1} << (width.bits() - 1)) : 0;
  }
  llvm::APSInt whole(width.bits(), !width.isSigned());
  bool isExact = false;
  value.convertToInteger(whole, roundingOf(opcode), &isExact);
  return width.extend(whole.getZExtValue());
}

Bits convert(const Opcode& opcode, Bits bits) {
  const Type from = opcode.source.part();
  const Type to = opcode.type.part();
  if (!from.isInexact()) {
    const Width width(from);
    APFloat value(semanticsOf(to));
    value.convertFromAPInt(llvm::APInt(64, width.extend(bits)), width.isSigned(),
                           roundingOf(opcode));
    return encode(opcode, to, value);
  }
  APFloat value = decode(opcode, from, bits);
  if (!to.isInexact())
    return toInteger(opcode, value);
  if (opcode.has(Qualifier::Integral))
    value.roundToIntegral(roundingOf(opcode));
  return encode(opcode, to, value);
}

double toDouble(const APFloat& value) {
  return converted(value, APFloat::IEEEdouble()).convertToDouble();
}

// The host gives the nearest root. Its square, which is exact in quadruple precision, tells on
// which side the true one lies.
APFloat squareRoot(const APFloat& value, RoundingMode rounding) {
  APFloat root = converted(APFloat(std::sqrt(toDouble(value))), value.getSemantics());
  if (rounding == RoundingMode::NearestTiesToEven || !root.isFiniteNonZero())
    return root;
  const APFloat wide = converted(root, APFloat::IEEEquad());
  const bool roundsUp = rounding == RoundingMode::TowardPositive;
  if ((wide * wide).compare(converted(value, APFloat::IEEEquad())) ==
      (roundsUp ? APFloat::cmpLessThan : APFloat::cmpGreaterThan))
    root.next(!roundsUp);
  return root;
}

double approximate(Op op, double value) {
  switch (op) {
  case Op::Rsqrt: return 1 / std::sqrt(value);
  case Op::Ex2: return std::exp2(value);
  case Op::Lg2: return std::log2(value);
  case Op::Sin: return std::sin(value);
  case Op::Cos: return std::cos(value);
  default: return std::tanh(value);
  }
}

bool isOfClass(const Opcode& opcode, const APFloat& value) {
  return opcode.has(value.isNaN()        ? Qualifier::Nan
                    : value.isInfinity() ? Qualifier::Infinite
                    : value.isDenormal() ? Qualifier::Subnormal
                                         : Qualifier::Normal);
}

/// `.ftz` also flushes a product that is normal only because subnormals round more coarsely.
bool roundsUpToNormal(const Opcode& opcode, APFloat a, const APFloat& b, const APFloat& c) {
  const RoundingMode rounding = roundingOf(opcode);
  a = llvm::scalbn(a, 1, rounding);
  a.fusedMultiplyAdd(b, llvm::scalbn(c, 1, rounding), rounding);
  return llvm::scalbn(a, -1, RoundingMode::TowardZero).isDenormal();
}

// In mixed precision, all but the last source have the narrower type.
/// The processor rounds single precision to nearest as a GPU does, and is fifty times as fast as
/// `APFloat`. Null near the edges, where qualifiers and targets differ.
std::optional<Bits> calculateNatively(const Opcode& opcode, Bits a, Bits b, Bits c) {
  if (opcode.type.format != Format::Single || opcode.source.format != Format::Single ||
      roundingOf(opcode) != RoundingMode::NearestTiesToEven || opcode.has(Qualifier::Sat) ||
      opcode.has(Qualifier::Relu))
    return std::nullopt;
  const auto real = [](Bits bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  };
  float result = 0;
  switch (opcode.op) {
  case Op::Add: result = real(a) + real(b); break;
  case Op::Sub: result = real(a) - real(b); break;
  case Op::Mul: result = real(a) * real(b); break;
  case Op::Mad: result = std::fma(real(a), real(b), real(c)); break;
  default: return std::nullopt;
  }
  for (const float value : {real(a), real(b), real(c), result})
    if (value != 0 &&
        !(std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::min()))
      return std::nullopt;
  return std::bit_cast<std::uint32_t>(result);
}

Bits calculate(const Opcode& opcode, unsigned sources, Bits a, Bits b, Bits c) {
  if (const auto result = calculateNatively(opcode, a, b, c))
    return *result;
  const Type type = opcode.type.part();
  const auto operand = [&](Bits bits, unsigned place) {
    return converted(decode(opcode, place == sources ? type : opcode.source.part(), bits),
                     semanticsOf(type));
  };
  const RoundingMode rounding = roundingOf(opcode);
  APFloat value = operand(a, 1);
  switch (opcode.op) {
  case Op::Add: value.add(operand(b, 2), rounding); break;
  case Op::Sub: value.subtract(operand(b, 2), rounding); break;
  case Op::Mul: value.multiply(operand(b, 2), rounding); break;
  case Op::Mad: value.fusedMultiplyAdd(operand(b, 2), operand(c, 3), rounding); break;
  case Op::Div: value.divide(operand(b, 2), rounding); break;
  case Op::Abs: value.clearSign(); break;
  case Op::Neg: value.changeSign(); break;
  case Op::Copysign: value = APFloat::copySign(operand(b, 2), value); break;
  case Op::Sqrt: value = squareRoot(value, rounding); break;
  case Op::Rcp:
    value = APFloat::getOne(semanticsOf(type));
    value.divide(operand(a, 1), rounding);
    break;
  case Op::Min:
  case Op::Max: {
    const Bits picked = pickReal(opcode, opcode.op == Op::Min, a, b);
    return sources > 2 ? pickReal(opcode, opcode.op == Op::Min, picked, c) : picked;
  }
  case Op::Testp: return isOfClass(opcode, value);
  default: value = APFloat(approximate(opcode.op, toDouble(value)));
  }
  if (opcode.has(Qualifier::FlushToZero) && value.isSmallestNormalized() &&
      (opcode.op == Op::Mul || opcode.op == Op::Mad) &&
      roundsUpToNormal(opcode, operand(a, 1), operand(b, 2), operand(c, 3)))
    value = APFloat::getZero(value.getSemantics(), value.isNegative());
  return encode(opcode, type, value);
}

} // namespace

bool hasKnownFormats(const Opcode& opcode) {
  const auto isKnown = [&](Type type) {
    return type.isInexact() ? type.format != Format::Other
                            : opcode.op == Op::Cvt && type.bits > 0 && type.bits <= 64;
  };
  return isKnown(opcode.source) && isKnown(opcode.type);
}

Bits evaluateReal(const Opcode& opcode, unsigned sources, Bits a, Bits b, Bits c) {
  const unsigned parts = opcode.type.parts;
  const unsigned to = opcode.type.part().bits;
  const unsigned from = opcode.source.parts > 1 ? opcode.source.part().bits : 0;
  Bits whole = 0;
  for (unsigned part = 0; part < parts; ++part) {
    const auto partOf = [&](Bits bits, unsigned place) {
      return bits >> part * (opcode.op != Op::Cvt && place == sources ? to : from) % 64;
    };
    // Of two values that are converted into one register, the first goes on top.
    const Bits result = opcode.op == Op::Cvt
                            ? convert(opcode, sources > 1 && part == 0 ? b : partOf(a, 1))
                            : calculate(opcode, sources, partOf(a, 1), partOf(b, 2), partOf(c, 3));
    whole |= result << part * to;
  }
  return whole;
}

std::optional<int> compareReals(const Opcode& opcode, Bits a, Bits b) {
  const Type type = opcode.source.part();
  switch (decode(opcode, type, a).compare(decode(opcode, type, b))) {
  case APFloat::cmpLessThan: return -1;
  case APFloat::cmpEqual: return 0;
  case APFloat::cmpGreaterThan: return 1;
  default: return std::nullopt;
  }
}

Bits pickReal(const Opcode& opcode, bool wantsLeast, Bits a, Bits b) {
  const Type type = opcode.type.part();
  APFloat left = decode(opcode, type, a);
  APFloat right = decode(opcode, type, b);
  const bool signsDiffer = left.isNegative() != right.isNegative();
  if (opcode.has(Qualifier::Abs)) {
    left.clearSign();
    right.clearSign();
  }
  APFloat picked = opcode.has(Qualifier::PropagateNan)
                       ? (wantsLeast ? llvm::minimum : llvm::maximum)(left, right)
                       : (wantsLeast ? llvm::minimumnum : llvm::maximumnum)(left, right);
  if (opcode.has(Qualifier::XorSign) && picked.isNegative() != signsDiffer)
    picked.changeSign();
  return encode(opcode, type, picked);
}

Bits oneIn(Type type) {
  return APFloat::getOne(semanticsOf(type)).bitcastToAPInt().getZExtValue();
}

} // namespace warplint::ptx
