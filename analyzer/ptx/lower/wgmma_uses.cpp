#include "analyzer/ptx/lower/wgmma_uses.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::ptx {

WgmmaUses::WgmmaUses(const Kernel& kernel) : kernel_(kernel) {
  if (!kernel.uses(Op::Wgmma))
    return;
  watched_.resize(kernel.function.registers.size());
  std::vector<RegisterId> work;
  const auto watch = [&](RegisterId id) {
    if (!watched_[id])
      work.push_back(id);
    watched_[id] = true;
  };
  for (const InstructionId id : kernel.checked())
    for (const Operand& operand : kernel.operandsAt(id))
      if (kernel.at(id).op == Op::Wgmma && operand.kind == Operand::Kind::Group)
        kernel.function.forRegistersIn(operand, watch);
  while (!work.empty()) {
    const RegisterId id = work.back();
    work.pop_back();
    for (const InstructionId use : kernel.facts.usesOf(id))
      if (isCopy(use))
        watch(kernel.operandsAt(use)[0].id);
  }
}

// Compilers copy accumulators between virtual registers while a wgmma is in flight, and ptxas
// gives both the same real one. So a copy only renames.
bool WgmmaUses::isCopy(InstructionId id) const {
  return kernel_.at(id).op == Op::Mov &&
         llvm::all_of(kernel_.operandsAt(id), [](const Operand& operand) {
           return operand.kind == Operand::Kind::Register;
         });
}

// The source may go on to be an accumulator itself.
bool WgmmaUses::movesZero(InstructionId id, unsigned depth) const {
  constexpr unsigned longestChain = 4;
  if (kernel_.at(id).op != Op::Mov || depth == longestChain)
    return false;
  const Operand& source = kernel_.operandsAt(id)[1];
  if (source.kind != Operand::Kind::Register)
    return source.kind == Operand::Kind::Immediate && source.value == 0;
  unsigned zeros = 0;
  for (const InstructionId definition : kernel_.facts.definitionsOf(source.id)) {
    if (kernel_.at(definition).op == Op::Wgmma)
      continue;
    if (zeros++ > 0 || !movesZero(definition, depth + 1))
      return false;
  }
  return zeros > 0;
}

void WgmmaUses::addTouchesOf(InstructionId id, std::vector<Touch>& touches) const {
  const Instruction& instruction = kernel_.at(id);
  if (empty() || instruction.op == Op::Wgmma)
    return;
  const auto adder = [&](Touch::Kind kind, RegisterId from) {
    return [&, kind, from](RegisterId touched) {
      if (watched_[touched])
        touches.push_back({kind, touched, from, id});
    };
  };
  const RegisterId source = isCopy(id) ? kernel_.operandsAt(id)[1].id : noIndex;
  if (movesZero(id))
    return kernel_.function.forResultsOf(instruction, adder(Touch::Kind::Zero, source));
  if (source != noIndex)
    return kernel_.function.forResultsOf(instruction, adder(Touch::Kind::Copy, source));
  kernel_.function.forSourcesOf(instruction, adder(Touch::Kind::Read, noIndex));
  kernel_.function.forResultsOf(instruction, adder(Touch::Kind::Write, noIndex));
}

void WgmmaUses::addTouchesAfter(BlockId branch, std::vector<Touch>& touches) const {
  if (empty())
    return;
  const auto& blocks = kernel_.flow.blocks();
  llvm::SmallSetVector<BlockId, 16> region;
  const auto addSuccessors = [&](BlockId block) {
    for (const BlockId target : blocks[block].successors)
      if (target != blocks[branch].postDominator && target != branch)
        region.insert(target);
  };
  addSuccessors(branch);
  for (std::size_t next = 0; next < region.size(); ++next)
    addSuccessors(region[next]);
  auto ordered = region.takeVector();
  llvm::sort(ordered,
             [&](BlockId a, BlockId b) { return blocks[a].position < blocks[b].position; });
  for (const BlockId block : ordered)
    for (InstructionId id = blocks[block].begin; id < blocks[block].end; ++id)
      addTouchesOf(id, touches);
}

} // namespace warplint::ptx
