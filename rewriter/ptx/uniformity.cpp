#include "rewriter/ptx/uniformity.h"

#include "rewriter/ptx/merges.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace warplint::rewriter::ptx {
namespace {

constexpr Agreement unknown{0, 0, 0, true};

Agreement plain(Grain grain, bool followsInput) {
  return {grain, grain, 0, followsInput};
}

/// Of a value that is computed from this one in some way.
Agreement plain(const Agreement& source) {
  return plain(source.grain, source.followsInput);
}

Agreement meet(const Agreement& left, const Agreement& right) {
  return {std::min(left.grain, right.grain), std::min(left.coarsest, right.coarsest),
          std::min(left.zeros, right.zeros), left.followsInput || right.followsInput};
}

/// `value`, where `condition` decides whether a thread has it.
Agreement chosenBy(Agreement value, const Agreement& condition) {
  return meet(value, {condition.grain, condition.grain, value.zeros, condition.followsInput});
}

unsigned zerosOf(std::uint64_t value) {
  return std::min<unsigned>(std::countr_zero(value), clusterGrain);
}

Agreement shifted(const Agreement& value, std::uint64_t bits) {
  const auto grain = static_cast<Grain>(
      std::min<std::uint64_t>(value.grain + std::min<std::uint64_t>(bits, 64), value.coarsest));
  return {grain, value.coarsest, 0, value.followsInput};
}

/// A term whose low bits are 0 carries nothing out of them.
Agreement sum(const Agreement& left, const Agreement& right) {
  const auto coarsestFrom = [](const Agreement& index, const Agreement& base) {
    return std::min({index.coarsest, base.grain, index.grain + base.zeros});
  };
  Agreement result = meet(left, right);
  result.coarsest = std::max(coarsestFrom(left, right), coarsestFrom(right, left));
  return result;
}

Agreement product(const Agreement& left, const Agreement& right) {
  Agreement result = plain(meet(left, right));
  result.zeros = std::min(left.zeros + right.zeros, clusterGrain);
  return result;
}

/// What an exchange between the lanes of a warp gives each of them.
Agreement acrossWarp(const Agreement& value) {
  return value.grain >= warpGrain ? value : plain(warpGrain, value.followsInput);
}

} // namespace

Uniformity::Uniformity(const Body& body, Dim3 threads)
    : body_(body), threads_(threads), registers_(body.function.registers.size()),
      conditions_(body.size()) {
  for (const Operand& parameter : body.function.parameters)
    body.function.forRegistersIn(parameter, [&](RegisterId id) { registers_[id] = unknown; });

  Merges merges(body);
  std::map<BlockId, std::vector<RegisterId>> merged;
  for (bool changed = true; std::exchange(changed, false);)
    for (const BlockId block : body.flow.order()) {
      changed |= visit(block);
      const Agreement branch = ofBranch(block);
      if (branch.grain == clusterGrain && !branch.followsInput)
        continue;
      if (!merged.contains(block))
        merged[block] = merges.after(block);
      for (const RegisterId id : merged[block])
        changed |= lower(id, chosenBy(registers_[id], branch));
    }
}

bool Uniformity::visit(BlockId block) {
  const Function& function = body_.function;
  bool changed = false;
  written_.clear();
  for (InstructionId id = body_.block(block).begin; id < body_.block(block).end; ++id) {
    const Instruction& instruction = body_[id];
    Agreement& condition = conditions_[id];
    if (instruction.guard != noIndex)
      condition = plain(of(instruction.guard));
    if (instruction.op == Op::Brx)
      function.forSourcesOf(
          instruction, [&](RegisterId index) { condition = plain(meet(condition, of(index))); });
    if (!instruction.hasResult)
      continue;
    const Agreement result = ofResult(id);
    function.forResultsOf(instruction, [&](RegisterId to) {
      const Agreement held =
          instruction.guard == noIndex ? result : chosenBy(meet(result, of(to)), condition);
      written_[to] = held;
      changed |= lower(to, held);
    });
  }
  return changed;
}

const Agreement& Uniformity::of(RegisterId id) const {
  const auto written = written_.find(id);
  return written == written_.end() ? registers_[id] : written->second;
}

bool Uniformity::lower(RegisterId id, const Agreement& agreement) {
  const Agreement lowered = meet(registers_[id], agreement);
  return std::exchange(registers_[id], lowered) != lowered;
}

Agreement Uniformity::ofBranch(BlockId id) const {
  const Block& block = body_.block(id);
  return block.successors.size() < 2 ? Agreement() : conditions_[block.end - 1];
}

Agreement Uniformity::ofSpecial(std::string_view special) const {
  const llvm::StringRef name(special);
  const auto indexAlong = [&](unsigned extent, std::uint64_t below) -> Agreement {
    if (extent == 1)
      return {};
    const Grain grain = std::min(zerosOf(below), ctaGrain);
    const bool isOutermost = below * extent == threads_.count();
    if (!std::has_single_bit(below))
      return plain(grain, false);
    return {grain, isOutermost ? ctaGrain : std::min(zerosOf(below * extent), ctaGrain), 0, false};
  };
  if (name == "%tid.x")
    return indexAlong(threads_.x, 1);
  if (name == "%tid.y")
    return indexAlong(threads_.y, threads_.x);
  if (name == "%tid.z")
    return indexAlong(threads_.z, std::uint64_t{threads_.x} * threads_.y);
  if (name == "%ntid.x")
    return {.zeros = zerosOf(threads_.x)};
  if (name.starts_with("%ntid") || name.starts_with("%cluster_n") || name == "WARP_SZ")
    return plain(clusterGrain, false);
  if (name.starts_with("%lane"))
    return plain(0, false);
  if (name.starts_with("%cluster_cta"))
    return plain(ctaGrain, false);
  if (name.starts_with("%ctaid"))
    return plain(ctaGrain, true);
  if (name.starts_with("%nctaid") || name.contains("clusterid") || name.ends_with("smem_size"))
    return plain(clusterGrain, true);
  return name == "%warpid" ? plain(warpGrain, true) : unknown;
}

Agreement Uniformity::ofOperand(const Operand& operand) const {
  switch (operand.kind) {
  case Operand::Kind::Register: return of(operand.id);
  case Operand::Kind::Immediate: return {.zeros = zerosOf(operand.value)};
  case Operand::Kind::Special: return ofSpecial(body_.module.specials[operand.id]);
  case Operand::Kind::Variable: {
    // One address stands for other bytes in each thread, or in each CTA.
    const Space space = body_.module.variables[operand.id].space;
    if (space == Space::Local || (space == Space::Param && !body_.function.isKernel))
      return unknown;
    return plain(isShared(space) ? ctaGrain : clusterGrain, false);
  }
  case Operand::Kind::Address:
  case Operand::Kind::Group: {
    Agreement result;
    for (const Operand& part : body_.function.partsOf(operand))
      result = meet(result, ofOperand(part));
    return plain(result);
  }
  default: return plain(clusterGrain, false);
  }
}

Agreement Uniformity::ofSources(InstructionId id) const {
  Agreement result;
  for (const Operand& source : body_.function.operandsOf(body_[id]).subspan(1))
    result = meet(result, ofOperand(source));
  return plain(result);
}

Agreement Uniformity::ofComputation(InstructionId id) const {
  const Instruction& instruction = body_[id];
  const Opcode& opcode = *instruction.opcode;
  const auto source = [&](unsigned index) { return ofOperand(body_.operand(id, index)); };
  // A matrix instruction deals its result out among the lanes.
  if (opcode.has(Qualifier::Sync) || opcode.has(Qualifier::Aligned))
    return unknown;
  // These read more than their operands: a carry flag, or what is not known.
  if (llvm::is_contained({Op::AddWithCarry, Op::SubWithCarry, Op::MadWithCarry, Op::Unknown},
                         opcode.op))
    return unknown;
  if (instruction.operandCount < 2 || opcode.type.parts > 1 || opcode.type.isInexact() ||
      opcode.source.isInexact() || opcode.has(Qualifier::Hi) || opcode.has(Qualifier::Sat))
    return ofSources(id);
  if (instruction.op == Op::Mov || instruction.op == Op::Cvt)
    return body_.operand(id, 0).kind == Operand::Kind::Register ? source(1) : ofSources(id);
  if (instruction.op == Op::Mad && instruction.operandCount == 4)
    return sum(product(source(1), source(2)), source(3));
  if (instruction.operandCount != 3)
    return ofSources(id);
  if (instruction.op == Op::Add)
    return sum(source(1), source(2));
  if (instruction.op == Op::Mul)
    return product(source(1), source(2));

  const std::optional<std::int64_t> constant = body_.constantOf(body_.operand(id, 2));
  if (!constant)
    return ofSources(id);
  const auto bits = static_cast<std::uint64_t>(*constant);
  switch (instruction.op) {
  case Op::Sub: return sum(source(1), {.zeros = zerosOf(bits)});
  case Op::Shl:
    return product(source(1), {.zeros = unsigned(std::min<std::uint64_t>(bits, clusterGrain))});
  case Op::Shr: return shifted(source(1), bits);
  case Op::Div:
  case Op::And: return plain(shifted(source(1), zerosOf(bits)));
  case Op::Setp:
    if (opcode.has(Qualifier::Lt) || opcode.has(Qualifier::Ge))
      return plain(shifted(source(1), zerosOf(bits)));
    if (opcode.has(Qualifier::Le) || opcode.has(Qualifier::Gt))
      return plain(shifted(source(1), zerosOf(bits + 1)));
    return ofSources(id);
  default: return ofSources(id);
  }
}

Agreement Uniformity::ofResult(InstructionId id) const {
  const Instruction& instruction = body_[id];
  const Opcode& opcode = *instruction.opcode;
  if (isComputation(instruction.op))
    return ofComputation(id);
  const auto isConstant = [&](unsigned index, std::uint32_t wanted) {
    const auto value = index < instruction.operandCount ? body_.constantOf(body_.operand(id, index))
                                                        : std::nullopt;
    return value && static_cast<std::uint32_t>(*value) == wanted;
  };
  const bool takesWholeWarp = isConstant(instruction.operandCount - 1, ~0U);
  switch (instruction.op) {
  case Op::Ld: {
    // Another thread may write a flag between the loads of two warps.
    const bool isFlag = opcode.has(Qualifier::Volatile) || opcode.has(Qualifier::Relaxed) ||
                        opcode.has(Qualifier::Acquire);
    if (isFlag || opcode.space == Space::Local)
      return unknown;
    return plain(std::min(ofSources(id).grain, isShared(opcode.space) ? ctaGrain : clusterGrain),
                 true);
  }
  case Op::Shfl: {
    const Agreement value = ofOperand(body_.operand(id, 1));
    const bool isBroadcast = !opcode.has(Qualifier::Up) && !opcode.has(Qualifier::Down) &&
                             !opcode.has(Qualifier::Bfly) && isConstant(3, 31) && takesWholeWarp &&
                             ofOperand(body_.operand(id, 2)).grain >= warpGrain;
    if (value.grain >= warpGrain)
      return value;
    return isBroadcast ? plain(warpGrain, ofSources(id).followsInput) : ofSources(id);
  }
  case Op::Vote:
  case Op::Redux: return takesWholeWarp ? acrossWarp(ofSources(id)) : unknown;
  case Op::Elect: return plain(0, false);
  case Op::BarRed: return plain(instruction.operandCount == 3 ? ctaGrain : warpGrain, true);
  default: return unknown;
  }
}

} // namespace warplint::rewriter::ptx
