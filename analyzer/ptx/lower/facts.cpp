#include "analyzer/ptx/lower/facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <numeric>

namespace warplint::ptx {
namespace {

constexpr std::uint8_t pointers = SharedPointer | LocalPointer;

bool variesByThread(std::string_view special) {
  return special.starts_with("%tid") || special.starts_with("%lane") || special == "%warpid";
}

bool isInexact(const Instruction& instruction) {
  const bool onlyMoves = instruction.op == Op::Mov || instruction.op == Op::Selp;
  return instruction.op == Op::Opaque || isOnChipAccess(instruction.op) ||
         (isComputation(instruction.op) && !onlyMoves &&
          (instruction.opcode->type.isInexact() || instruction.opcode->source.isInexact()));
}

} // namespace

RegisterIndex::RegisterIndex(std::size_t registers, const std::vector<Entry>& entries)
    : starts_(registers + 1), instructions_(entries.size()) {
  for (const auto& [id, instruction] : entries)
    ++starts_[id];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const auto& [id, instruction] : llvm::reverse(entries))
    instructions_[--starts_[id]] = instruction;
}

const Operand& addressOf(const Function& function, const Instruction& access) {
  return function.operandsOf(access)[access.hasResult ? 1 : 0];
}

Facts::Facts(const Module& module, const Function& function)
    : module_(module), function_(function), origins_(function.registers.size()) {
  indexRegisters();
  propagateOrigins();
}

void Facts::indexRegisters() {
  std::vector<RegisterIndex::Entry> definitions;
  std::vector<RegisterIndex::Entry> uses;
  for (InstructionId at = 0; at < function_.instructions.size(); ++at) {
    const Instruction& instruction = function_.instructions[at];
    function_.forResultsOf(instruction, [&](RegisterId id) { definitions.emplace_back(id, at); });
    function_.forSourcesOf(instruction, [&](RegisterId id) { uses.emplace_back(id, at); });
    if (instruction.guard != noIndex)
      uses.emplace_back(instruction.guard, at);
  }
  definitions_ = {function_.registers.size(), definitions};
  uses_ = {function_.registers.size(), uses};
}

std::uint8_t Facts::originOf(const Operand& operand) const {
  if (operand.kind == Operand::Kind::Register)
    return origins_[operand.id];
  if (operand.kind == Operand::Kind::Special)
    return variesByThread(module_.specials[operand.id]) ? FromThreadId : 0;
  std::uint8_t origin = 0;
  if (operand.kind == Operand::Kind::Address || operand.kind == Operand::Kind::Group)
    for (const Operand& part : function_.partsOf(operand))
      origin |= originOf(part);
  return origin;
}

bool Facts::mayTouch(const Instruction& access, Space space) const {
  const Space stated = access.opcode->space;
  if (stated != Space::Generic)
    return space == Space::Shared ? isShared(stated) : stated == space;
  const Operand& base = function_.partsOf(addressOf(function_, access))[0];
  if (base.kind == Operand::Kind::Variable)
    return module_.variables[base.id].space == space;
  return originOf(base) & (space == Space::Shared ? SharedPointer : LocalPointer);
}

std::uint8_t Facts::originOfLoad(const Instruction& instruction) const {
  const Space space = instruction.opcode->space;
  const std::uint8_t varies = originOf(addressOf(function_, instruction)) & FromThreadId;
  if (space == Space::Param || space == Space::Const)
    return FromArgument | varies;
  std::uint8_t origin = mayTouch(instruction, Space::Local) ? storedLocally_ : 0;
  if (space != Space::Local)
    origin |= FromMemory | varies | storedElsewhere_;
  if (instruction.opcode->type.isInexact())
    origin |= FromArithmetic;
  const bool mayHoldPointer = instruction.opcode->type.bits * instruction.opcode->count >= 64;
  return mayHoldPointer ? origin : origin & ~pointers;
}

std::uint8_t Facts::originOfResult(const Instruction& instruction) const {
  if (isPlainMemory(instruction.op))
    return originOfLoad(instruction);
  const Opcode& opcode = *instruction.opcode;
  std::uint8_t origin = isInexact(instruction) ? FromArithmetic : 0;
  for (const Operand& operand : function_.operandsOf(instruction).subspan(1))
    origin |= originOf(operand);
  // A choice between integers is an integer, whatever made it.
  if (instruction.op == Op::Selp && !opcode.type.isInexact()) {
    const std::span<const Operand> operands = function_.operandsOf(instruction);
    origin &= originOf(operands[1]) | originOf(operands[2]) | ~FromArithmetic;
  }
  if (instruction.op == Op::Mapa)
    origin |= FromMapa;
  if (instruction.op == Op::Cvta) {
    origin &= ~pointers;
    if (!opcode.has(Qualifier::To))
      origin |= isShared(opcode.space)         ? SharedPointer
                : opcode.space == Space::Local ? LocalPointer
                                               : 0;
  }
  return instruction.op == Op::Setp ? origin & ~pointers : origin;
}

void Facts::propagateOrigins() {
  // Values mostly flow down the text, so a few passes settle it; a worklist finishes any rest.
  std::vector<InstructionId> work(function_.instructions.size());
  std::iota(work.rbegin(), work.rend(), 0);
  std::vector<bool> queued(work.size(), true);
  const auto enqueue = [&](InstructionId at) {
    if (!queued[at])
      work.push_back(at);
    queued[at] = true;
  };
  while (!work.empty()) {
    const Instruction& instruction = function_.instructions[work.back()];
    queued[work.back()] = false;
    work.pop_back();
    if (instruction.op == Op::St) {
      const bool local = mayTouch(instruction, Space::Local);
      std::uint8_t& stored = local ? storedLocally_ : storedElsewhere_;
      const std::uint8_t origin = originOf(function_.operandsOf(instruction)[1]) & ~FromArithmetic;
      const std::uint8_t before = stored;
      stored |= local ? origin : origin & pointers;
      for (InstructionId at = 0; stored != before && at < queued.size(); ++at)
        if (function_.instructions[at].op == Op::Ld)
          enqueue(at);
    }
    if (!instruction.hasResult)
      continue;
    const std::uint8_t origin = originOfResult(instruction);
    function_.forResultsOf(instruction, [&](RegisterId id) {
      if (origin & ~std::exchange(origins_[id], origins_[id] | origin))
        llvm::for_each(usesOf(id), enqueue);
    });
  }
}

bool Facts::isPointer(RegisterId id) const {
  constexpr std::size_t mostRegisters = 64;
  llvm::SmallSetVector<RegisterId, 16> reached;
  reached.insert(id);
  bool addresses = false;
  for (std::size_t next = 0; next < reached.size() && next < mostRegisters; ++next) {
    for (const InstructionId at : usesOf(reached[next])) {
      const Instruction& use = function_.instructions[at];
      const auto isThis = [&](const Operand& operand) {
        return operand.kind == Operand::Kind::Register && operand.id == reached[next];
      };
      const bool isAddend = use.op == Op::Mad && isThis(function_.operandsOf(use).back());
      if (use.op == Op::Add || use.op == Op::Mov || use.op == Op::Selp || isAddend)
        function_.forResultsOf(use, [&](RegisterId result) { reached.insert(result); });
      else if (use.op == Op::Mul || use.op == Op::Mad || use.op == Op::Shl || use.op == Op::Div)
        return false;
      else
        addresses |= use.op == Op::Cvta || isEvent(use.op);
    }
  }
  return addresses;
}

} // namespace warplint::ptx
