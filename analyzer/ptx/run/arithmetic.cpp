// Integer, predicate and address arithmetic. Bits above an instruction's width are undefined in its
// operands, and cleared in its result.
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/reals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;

/// Between vectors, of which one may have wider elements than the other.
void moveVector(const Step& step) {
  const unsigned total = step.opcode.type.bits * step.opcode.count;
  const unsigned to = step.partCount(0);
  const unsigned from = step.partCount(1);
  llvm::SmallVector<std::pair<LaneArray, Taint>, 4> parts(to);
  for (unsigned piece = 0, pieces = std::max(to, from); piece < pieces; ++piece) {
    const unsigned bits = to == from ? 64 : total / pieces;
    const Lanes source = step.read(1, piece * from / pieces);
    auto& [values, taint] = parts[piece * to / pieces];
    taint |= source.taint();
    for (const unsigned lane : sync::LanesOf(step.lanes))
      values[lane] = insertField(source[lane] >> piece % (pieces / from) * bits % 64, values[lane],
                                 piece % (pieces / to) * bits, bits);
  }
  for (unsigned part = 0; part < to; ++part)
    step.write(part, parts[part].first, parts[part].second);
}

void move(const Step& step) {
  if (step.partCount(0) > 1 && step.partCount(1) > 1)
    return moveVector(step);
  const unsigned total = step.opcode.type.bits;
  if (const unsigned parts = step.partCount(0); parts > 1) {
    const unsigned each = total / parts;
    for (unsigned part = parts; part-- > 0;)
      applyToLanes(
          step, part,
          [=](Bits whole) { return part * each < 64 ? whole >> part * each & lowBits(each) : 0; },
          step.read(1));
    return;
  }
  const unsigned parts = step.partCount(1);
  if (parts <= 1) {
    const Bits flip = step.argument(1).negated;
    const Width width(step.opcode.type);
    return lanewise<1>(step, [=](Bits a) { return width.cut(a ^ flip); });
  }
  const unsigned each = total / parts;
  const auto pack = [=](Bits a, Bits b, Bits c, Bits d) {
    Bits whole = 0;
    unsigned position = 0;
    for (const Bits part : {a, b, c, d})
      whole = insertField(part, whole, std::exchange(position, position + each), each);
    return whole;
  };
  applyToLanes(step, 0, pack, step.read(1, 0), step.read(1, 1), step.read(1, 2), step.read(1, 3));
}

void multiplyAdd(const Step& step, Width width) {
  if (step.has(Qualifier::Wide)) {
    const Bits mask = lowBits(2 * width.bits());
    lanewise<3>(step, [=](Bits a, Bits b, Bits c) {
      return (width.extend(a) * width.extend(b) + c) & mask;
    });
  } else if (step.has(Qualifier::Sat)) {
    lanewise<3>(step, [=](Bits a, Bits b, Bits c) {
      return addSaturating(width, highProduct(width, a, b), c);
    });
  } else if (step.has(Qualifier::Hi)) {
    lanewise<3>(step,
                [=](Bits a, Bits b, Bits c) { return width.cut(highProduct(width, a, b) + c); });
  } else {
    lanewise<3>(step, [=](Bits a, Bits b, Bits c) { return width.cut(a * b + c); });
  }
}

void pickExtreme(const Step& step, Width width) {
  const bool wantsLeast = step.command.op == Op::Min;
  const bool clipsAtZero = step.has(Qualifier::Relu);
  lanewise<2>(step, [=](Bits a, Bits b) {
    const Bits picked = width.less(a, b) == wantsLeast ? a : b;
    return clipsAtZero && width.less(picked, 0) ? 0 : width.cut(picked);
  });
}

template <typename Combine> void combineBits(const Step& step, Width width, Combine combine) {
  const Bits flipFirst = step.argument(1).negated;
  const Bits flipSecond = step.argument(2).negated;
  lanewise<2>(step,
              [=](Bits a, Bits b) { return width.cut(combine(a ^ flipFirst, b ^ flipSecond)); });
}

/// Bit 0, 1, 2 or 3: whether the comparison holds for less, equal, greater or unordered operands.
unsigned outcomesOf(const Opcode& opcode) {
  constexpr std::pair<Qualifier, unsigned> table[] = {
      {Qualifier::Eq, 0b0010}, {Qualifier::Ne, 0b0101}, {Qualifier::Lt, 0b0001},
      {Qualifier::Le, 0b0011}, {Qualifier::Gt, 0b0100}, {Qualifier::Hi, 0b0100},
      {Qualifier::Ge, 0b0110}, {Qualifier::Num, 0b0111}};
  const unsigned ifUnordered = opcode.has(Qualifier::Nan) ? 0b1000 : 0;
  for (const auto& [qualifier, outcomes] : table)
    if (opcode.has(qualifier))
      return outcomes | ifUnordered;
  return ifUnordered;
}

/// What a comparison writes if it holds.
Bits truthValueOf(const Opcode& opcode) {
  if (opcode.op == Op::Setp)
    return 1;
  const Type type = opcode.type.part();
  return type.isInexact() ? oneIn(type) : lowBits(opcode.type.bits / opcode.source.parts);
}

template <typename Holds> void compareWith(const Step& step, Holds holds) {
  const Opcode& opcode = step.opcode;
  const Lanes left = step.read(1);
  const Lanes right = step.read(2);
  const Type source = opcode.source;
  if (step.argumentCount() == 3 && step.partCount(0) == 1 && step.command.op == Op::Setp)
    return applyToLanes(step, 0, holds, left, right);

  const Bits truth = truthValueOf(opcode);
  const Lanes third = step.read(3);
  const Bits flip = step.argument(3).negated;
  writeTwo(step, left.taint() | right.taint() | third.taint(), [&](unsigned lane) {
    const auto combined = [&, other = (third[lane] ^ flip) & 1](Bits own) {
      return truth * (opcode.has(Qualifier::And)  ? own & other
                      : opcode.has(Qualifier::Or) ? own | other
                                                  : own ^ other);
    };
    const Bits first = holds(left[lane], right[lane]);
    if (source.parts == 1)
      return std::pair(combined(first), combined(!first));
    const unsigned half = source.part().bits;
    const Bits upper = combined(holds(left[lane] >> half, right[lane] >> half));
    return std::pair(combined(first) | (opcode.op == Op::Set ? upper << half : 0), upper);
  });
}

void compare(const Step& step) {
  const Opcode& opcode = step.opcode;
  const Width width(opcode.source);
  const unsigned outcomes = outcomesOf(opcode);
  if (opcode.source.parts > (opcode.source.isInexact() ? 2 : 1))
    return computeUnmodelled(step);
  if (opcode.source.isInexact())
    return compareWith(step, [&](Bits a, Bits b) -> Bits {
      const auto order = compareInexact(step, a, b, step.read(1).taint() | step.read(2).taint());
      return outcomes >> (order ? *order + 1 : 3) & 1;
    });
  compareWith(step, [=](Bits a, Bits b) {
    return Bits{outcomes} >> (1 - Bits{width.less(a, b)} + Bits{width.less(b, a)}) & 1;
  });
}

void selectBySign(const Step& step) {
  const Width width(step.opcode.type);
  const Type type = step.opcode.source;
  const Taint taint = step.read(3).taint();
  lanewise<3>(step, [&](Bits a, Bits b, Bits c) {
    const bool isAtLeastZero = type.isInexact()
                                   ? compareInexact(step, c, 0, taint).value_or(-1) >= 0
                                   : !Width(type).less(c, 0);
    return width.cut(isAtLeastZero ? a : b);
  });
}

/// The selectors that a mode of `prmt` stands for, one for each value of its last operand.
std::optional<Bits> selectorsOfMode(const Opcode& opcode) {
  constexpr std::pair<Qualifier, Bits> modes[] = {
      {Qualifier::ForwardExtract, 0x6543'5432'4321'3210},
      {Qualifier::BackwardExtract, 0x0123'7012'6701'5670},
      {Qualifier::Replicate8, 0x3333'2222'1111'0000},
      {Qualifier::ClampLeft, 0x3333'3222'3211'3210},
      {Qualifier::ClampRight, 0x3210'2210'1110'0000},
      {Qualifier::Replicate16, 0x3232'1010'3232'1010}};
  for (const auto& [mode, selectors] : modes)
    if (opcode.has(mode))
      return selectors;
  return std::nullopt;
}

void applyTruthTableWithPredicate(const Step& step) {
  const std::array sources{step.read(1), step.read(2), step.read(3), step.read(4), step.read(5)};
  Taint taint = 0;
  for (const Lanes& source : sources)
    taint |= source.taint();
  writeTwo(step, taint, [&](unsigned lane) {
    const Bits bits =
        applyTruthTable(sources[0][lane], sources[1][lane], sources[2][lane], sources[3][lane]);
    const bool other = (sources[4][lane] & 1) != step.argument(5).negated;
    return std::pair(bits, Bits{step.has(Qualifier::And) ? bits && other : bits || other});
  });
}

void convert(const Step& step) {
  const Width from(step.opcode.source);
  const Width to(step.opcode.type);
  if (step.has(Qualifier::Sat))
    lanewise<1>(step, [=](Bits a) { return saturate(from, to, a); });
  else
    lanewise<1>(step, [=](Bits a) { return to.extend(from.extend(a)); });
}

void computeAddress(const Step& step, Width width) {
  const Space space = step.opcode.space;
  const Bits window = windowOf(space);
  constexpr Bits rankBits = Bits{0xff} << sync::rankShift;
  const unsigned ownRank = step.warp.cta;
  switch (step.command.op) {
  case Op::Cvta:
    if (window == 0)
      return lanewise<1>(step, [](Bits a) { return a; });
    if (step.has(Qualifier::To))
      return lanewise<1>(step, [=](Bits a) { return a & lowBits(32); });
    return lanewise<1>(step, [=](Bits a) { return window + (a & lowBits(32)); });
  case Op::Isspacep:
    return lanewise<1>(step, [=](Bits a) -> Bits {
      return windowOf(spaceOfGeneric(a)) == window &&
             (space != Space::Shared || sync::rankOf(a) == ownRank);
    });
  case Op::Mapa:
    return lanewise<2>(step, [=](Bits a, Bits rank) {
      return width.cut((a & ~rankBits) | (rank << sync::rankShift & rankBits));
    });
  default: return lanewise<1>(step, [](Bits a) -> Bits { return sync::rankOf(a); });
  }
}

void computeField(const Step& step, Width width) {
  const bool clamps = step.has(Qualifier::Clamp);
  const auto amount = [=](Bits count) -> unsigned {
    return clamps ? std::min<std::uint32_t>(count, 32) : count & 31;
  };
  switch (step.command.op) {
  case Op::Bfe:
    return lanewise<3>(step, [=](Bits a, Bits position, Bits length) {
      return width.cut(extractField(width, a, position & 0xff, length & 0xff));
    });
  case Op::Bfi:
    return lanewise<4>(step, [=](Bits field, Bits into, Bits position, Bits length) {
      return width.cut(insertField(field, into, position & 0xff, length & 0xff));
    });
  case Op::Bmsk:
    return lanewise<2>(step,
                       [=](Bits a, Bits b) { return width.cut(lowBits(amount(b)) << amount(a)); });
  case Op::Szext:
    return lanewise<2>(
        step, [=](Bits a, Bits b) { return width.cut(extractField(width, a, 0, amount(b))); });
  case Op::Shf:
    return lanewise<3>(
        step, [=, left = step.has(Qualifier::Left)](Bits low, Bits high, Bits count) {
          const Bits both = high << 32 | width.cut(low);
          return width.cut(left ? both << amount(count) >> 32 : both >> amount(count));
        });
  case Op::Prmt:
    if (const auto selectors = selectorsOfMode(step.opcode))
      return lanewise<3>(step, [=](Bits a, Bits b, Bits c) -> Bits {
        return permuteBytes(a, b, *selectors >> 16 * (c & 3));
      });
    return lanewise<3>(step, permuteBytes);
  case Op::Lop3:
    if (step.argumentCount() > 5)
      return applyTruthTableWithPredicate(step);
    return lanewise<4>(step, applyTruthTable);
  case Op::Popc:
    return lanewise<1>(step, [=](Bits a) -> Bits { return std::popcount(width.cut(a)); });
  case Op::Clz:
    return lanewise<1>(step,
                       [=](Bits a) -> Bits { return width.bits() - std::bit_width(width.cut(a)); });
  case Op::Brev:
    return lanewise<1>(step, [=](Bits a) { return llvm::reverseBits(a) >> (64 - width.bits()); });
  default:
    return lanewise<1>(step, [=, asShift = step.has(Qualifier::Shiftamt)](Bits a) -> Bits {
      const unsigned length = std::bit_width(width.cut(width.less(a, 0) ? ~a : a));
      return length == 0 ? lowBits(32) : asShift ? width.bits() - length : length - 1;
    });
  }
}

void computeInteger(const Step& step, Width width) {
  const auto shiftCount = [](Bits count) { return std::min<std::uint32_t>(count, 64); };
  if (step.opcode.type.parts > 1)
    return computePacked(step);
  switch (step.command.op) {
  case Op::Add:
    if (step.has(Qualifier::Sat))
      return computePacked(step);
    return lanewise<2>(step, [=](Bits a, Bits b) { return width.cut(a + b); });
  case Op::Sub:
    if (step.has(Qualifier::Sat))
      return computePacked(step);
    return lanewise<2>(step, [=](Bits a, Bits b) { return width.cut(a - b); });
  case Op::Mul:
  case Op::Mad: return multiplyAdd(step, width);
  case Op::Div:
    return lanewise<2>(step, [=](Bits a, Bits b) { return width.cut(quotient(width, a, b)); });
  case Op::Rem:
    return lanewise<2>(step,
                       [=](Bits a, Bits b) { return width.cut(a - quotient(width, a, b) * b); });
  case Op::Min:
  case Op::Max: return pickExtreme(step, width);
  case Op::Abs:
    return lanewise<1>(step, [=](Bits a) { return width.cut(width.less(a, 0) ? -a : a); });
  case Op::Neg: return lanewise<1>(step, [=](Bits a) { return width.cut(-a); });
  case Op::Not: return lanewise<1>(step, [=](Bits a) { return width.cut(~a); });
  case Op::Cnot: return lanewise<1>(step, [=](Bits a) -> Bits { return width.cut(a) == 0; });
  case Op::And: return combineBits(step, width, std::bit_and<>());
  case Op::Or: return combineBits(step, width, std::bit_or<>());
  case Op::Xor: return combineBits(step, width, std::bit_xor<>());
  case Op::Shl:
    return lanewise<2>(step, [=](Bits a, Bits b) {
      return shiftCount(b) == 64 ? 0 : width.cut(a << shiftCount(b));
    });
  case Op::Shr:
    return lanewise<2>(step, [=](Bits a, Bits b) {
      if (width.isSigned())
        return width.cut(width.signExtend(a) >> std::min(shiftCount(b), 63U));
      return shiftCount(b) == 64 ? 0 : width.cut(a) >> shiftCount(b);
    });
  case Op::Cvt: return convert(step);
  case Op::Cvta:
  case Op::Isspacep:
  case Op::Mapa:
  case Op::Getctarank: return computeAddress(step, width);
  case Op::AddWithCarry:
  case Op::SubWithCarry:
  case Op::MadWithCarry: return computeWithCarry(step);
  default:
    if (step.command.op >= Op::Fns)
      return computeCompound(step);
    return computeField(step, width);
  }
}

} // namespace

void compute(const Step& step) {
  const Opcode& opcode = step.opcode;
  const Width width(opcode.type);
  if (!opcode.isUnderstood && opcode.op != Op::Opaque)
    return computeUnmodelled(step);
  switch (step.command.op) {
  case Op::Mov: return move(step);
  case Op::Setp:
  case Op::Set: return compare(step);
  case Op::Selp:
    return lanewise<3>(step,
                       [=, flip = Bits{step.argument(3).negated}](Bits a, Bits b, Bits choice) {
                         return width.cut((choice ^ flip) & 1 ? a : b);
                       });
  case Op::QueryCancel: return queryCancel(step);
  case Op::Slct: return selectBySign(step);
  case Op::Opaque: return opcode.op == Op::Opaque ? computeOpaque(step) : computeUnmodelled(step);
  default:
    if (opcode.type.isInexact() || opcode.source.isInexact())
      return computeInexact(step);
    return computeInteger(step, width);
  }
}

} // namespace warplint::ptx
