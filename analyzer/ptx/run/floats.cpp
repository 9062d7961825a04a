// Floating point. On arguments and constants it is computed, since sizes and indices may pass
// through it. On data it is a hash of the operands, which keeps equal things equal and never
// collapses into infinities or NaNs.
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/reals.h"

#include <llvm/ADT/SetVector.h>

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;
using exec::scramble;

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

/// Whether the result can reach anything but the value of a store: an address, a branch or a
/// signal.
bool maySteer(const Kernel& kernel, InstructionId origin) {
  llvm::SmallSetVector<InstructionId, 16> reached;
  reached.insert(origin);
  bool steers = false;
  for (std::size_t next = 0; next < reached.size() && !steers; ++next) {
    kernel.function.forResultsOf(kernel.at(reached[next]), [&](RegisterId id) {
      for (const InstructionId at : kernel.facts.usesOf(id)) {
        const Instruction& use = kernel.at(at);
        steers |= use.guard == id && !isComputation(use.op);
        if (isComputation(use.op) || isLaneExchange(use.op))
          reached.insert(at);
        else
          steers |= !isPlainMemory(use.op) && !isOnChipAccess(use.op);
        for (const Operand& operand : kernel.operandsAt(at))
          if (operand.kind == Operand::Kind::Address)
            kernel.function.forRegistersIn(operand, [&](RegisterId base) { steers |= base == id; });
      }
    });
  }
  return steers;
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

// On data, any result is as good as the true one. On anything else the run has lost a value, and
// says so, unless that is a float which is only stored.
void computeUnmodelled(const Step& step) {
  Taint taint = 0;
  hashOperands(step, taint);
  const InstructionId site = step.command.site;
  if (!(taint & exec::dataTaint) && step.point().count++ == 0 &&
      (!step.opcode.type.isInexact() || maySteer(step.world.kernel, site)))
    step.world.noteBlindSpot(site, exec::GapCode::UnknownValue,
                             "the result of '" + std::string(step.opcode.spelling) +
                                 "' is not modelled, and may decide an address or a branch");
  computeOpaque(step);
}

void computeInexact(const Step& step) {
  const Opcode& opcode = step.opcode;
  const Taint taint = step.read(1).taint() | step.read(2).taint() | step.read(3).taint();
  if (taint & exec::dataTaint) {
    if (!onlyWidens(opcode))
      return computeOpaque(step);
    const Lanes narrow = step.read(1);
    LaneArray same{};
    for (const unsigned lane : sync::LanesOf(step.lanes))
      same[lane] = narrow[lane] & lowBits(opcode.source.bits);
    return step.write(0, same, taint);
  }
  if (!hasKnownFormats(opcode))
    return computeUnmodelled(step);
  lanewise<3>(step, [&, sources = step.argumentCount() - 1](Bits a, Bits b, Bits c) {
    return evaluateReal(opcode, sources, a, b, c);
  });
}

// Data is ordered by its hash. That is a total order, so a sort or a search still behaves as one,
// and the base of the data picks another order.
std::optional<int> compareInexact(const Step& step, Bits a, Bits b, Taint taint) {
  if (!(taint & exec::dataTaint) && step.opcode.source.format != Type::Format::Other)
    return compareReals(step.opcode, a, b);
  const Width width(step.opcode.source.part());
  const Bits salt = scramble(step.world.environment.data(0, sizeof(Bits)).bits);
  const Bits left = scramble(width.cut(a) ^ salt);
  const Bits right = scramble(width.cut(b) ^ salt);
  return (left > right) - (left < right);
}

} // namespace warplint::ptx
