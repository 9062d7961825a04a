// The integer instructions that do several things at once: on packed values, with a carry, or in
// more than one step. Compilers seldom use them for an index, so none has a fast path.
#include "analyzer/ptx/opcode.h"
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/lanewise.h"
#include "analyzer/ptx/run/step.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;

Width signed64() {
  return Width({Type::Kind::Signed, 64});
}

/// `fns`: where the `offset`th set bit lies, counted from `base`; all ones if there is none.
Bits findNthSet(Bits mask, Bits base, Bits offset) {
  const auto wanted = static_cast<std::int32_t>(offset);
  const int direction = wanted < 0 ? -1 : 1;
  std::int64_t left = std::int64_t{wanted} * direction;
  for (auto place = static_cast<std::int32_t>(base); place >= 0 && place < 32; place += direction) {
    if ((mask >> place & 1) && --left <= 0)
      return place;
    if (wanted == 0)
      break;
  }
  return lowBits(32);
}

Bits multiplyAdd24(const Opcode& opcode, Bits a, Bits b, Bits c) {
  const Width factor({opcode.type.kind, 24});
  const Width width(opcode.type);
  const Bits product = factor.extend(a) * factor.extend(b) >> (opcode.has(Qualifier::Hi) ? 16 : 0);
  return opcode.has(Qualifier::Sat) ? addSaturating(width, product, c) : width.cut(product + c);
}

Bits dotProduct(const Opcode& opcode, Bits a, Bits b, Bits sum) {
  const unsigned terms = opcode.op == Op::Dp4a ? 4 : 2;
  const Width first({opcode.type.kind, static_cast<std::uint8_t>(32 / terms)});
  const Width second({opcode.source.kind, 8});
  const unsigned skipped = opcode.has(Qualifier::Hi) ? 2 : 0;
  for (unsigned term = 0; term < terms; ++term)
    sum += first.extend(a >> term * first.bits()) * second.extend(b >> (skipped + term) * 8);
  return sum & lowBits(32);
}

/// `cvt.pack`: two numbers cut down to fields, below what is left of `rest`.
Bits pack(const Opcode& opcode, Bits upper, Bits lower, Bits rest) {
  const Width field(opcode.type);
  const unsigned bits = std::min(field.bits(), 16U);
  const auto narrow = [&](Bits value) {
    return field.cut(saturate(Width(opcode.source), field, value));
  };
  return (rest << 2 * bits | narrow(upper) << bits | narrow(lower)) & lowBits(32);
}

/// One value of a packed register, in full precision.
Bits combinePart(const Opcode& opcode, Width width, Bits a, Bits b) {
  switch (opcode.op) {
  case Op::Add: return width.extend(a) + width.extend(b);
  case Op::Sub: return width.extend(a) - width.extend(b);
  case Op::Neg: return -width.extend(a);
  default:
    const Bits picked = width.less(a, b) == (opcode.op == Op::Min) ? a : b;
    return opcode.has(Qualifier::Relu) && width.less(picked, 0) ? 0 : width.extend(picked);
  }
}

} // namespace

void computeCompound(const Step& step) {
  const Opcode& opcode = step.opcode;
  const Width width(opcode.type);
  const auto apply = [&](auto function) {
    lanewise<3>(step, [&](Bits a, Bits b, Bits c) { return function(opcode, a, b, c); });
  };
  switch (step.command.op) {
  case Op::Fns: return lanewise<3>(step, findNthSet);
  case Op::Sad:
    return lanewise<3>(step, [=](Bits a, Bits b, Bits c) {
      return width.cut(c + (width.less(a, b) ? b - a : a - b));
    });
  case Op::Mad24: return apply(multiplyAdd24);
  case Op::Dp4a:
  case Op::Dp2a: return apply(dotProduct);
  case Op::Pack: return apply(pack);
  default: return computeUnmodelled(step);
  }
}

void computePacked(const Step& step) {
  const Opcode& opcode = step.opcode;
  const Op op = opcode.op;
  if (op != Op::Add && op != Op::Sub && op != Op::Neg && op != Op::Min && op != Op::Max)
    return computeUnmodelled(step);
  const Width width(opcode.type.part());
  lanewise<2>(step, [&](Bits a, Bits b) {
    Bits whole = 0;
    for (unsigned at = 0; at < std::min<unsigned>(opcode.type.bits, 64); at += width.bits()) {
      const Bits part = combinePart(opcode, width, a >> at, b >> at);
      whole |= width.cut(opcode.has(Qualifier::Sat) ? saturate(signed64(), width, part) : part)
               << at;
    }
    return whole;
  });
}

// The hardware subtracts by adding the complement, so after a subtraction its flag says that
// nothing was borrowed. That shows only where additions and subtractions share a chain.
void computeWithCarry(const Step& step) {
  const Opcode& opcode = step.opcode;
  const Width width(opcode.type);
  const bool subtracts = opcode.op == Op::SubWithCarry;
  const bool multiplies = opcode.op == Op::MadWithCarry;
  const Lanes a = step.read(1);
  const Lanes b = step.read(2);
  const Lanes addend = step.read(multiplies ? 3 : 2);
  const Lanes flag = step.read(multiplies ? 4 : 3);
  writeTwo(step, a.taint() | b.taint() | addend.taint() | flag.taint(), [&](unsigned lane) {
    const Bits left = width.cut(!multiplies                 ? a[lane]
                                : opcode.has(Qualifier::Hi) ? highProduct(width, a[lane], b[lane])
                                                            : a[lane] * b[lane]);
    const Bits carry = opcode.takesCarry ? flag[lane] & 1 : subtracts;
    const Bits sum = width.cut(left + (subtracts ? ~addend[lane] : addend[lane]) + carry);
    return std::pair(sum, Bits{carry ? sum <= left : sum < left});
  });
}

} // namespace warplint::ptx
