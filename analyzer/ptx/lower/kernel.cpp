#include "analyzer/ptx/lower/kernel.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::ptx {
namespace {

constexpr Op synchronousEvents[] = {Op::Ld,       Op::St,       Op::Atom,     Op::Red,
                                    Op::Ldmatrix, Op::Stmatrix, Op::WmmaLoad, Op::WmmaStore,
                                    Op::BarSync,  Op::BarRed,   Op::BarWarp};

} // namespace

Kernel::Kernel(const Module& owner, const Function& entry,
               std::optional<std::uint64_t> dynamicBytes)
    : Kernel(owner, inlineCalls(owner, entry), dynamicBytes) {}

Kernel::Kernel(const Module& owner, InlinedKernel body, std::optional<std::uint64_t> dynamicBytes)
    : module(owner), inlined(std::move(body)), layout(owner, function, dynamicBytes),
      checkedInLoop_(flow.loops().size()), waitsInLoop_(flow.loops().size()) {
  for (const BlockId id : flow.order()) {
    const Block& block = flow.blocks()[id];
    for (InstructionId at = block.begin; at < block.end; ++at) {
      ops_.set(static_cast<unsigned>(function.instructions[at].op));
      if (!isChecked(at))
        continue;
      checked_.push_back(at);
      isSynchronous_ &=
          masks.isJudged(at) || llvm::is_contained(synchronousEvents, function.instructions[at].op);
      for (LoopId loop = block.loop; loop != noIndex; loop = flow.loops()[loop].parent) {
        ++checkedInLoop_[loop];
        waitsInLoop_[loop] += function.instructions[at].op == Op::MbarrierWait;
      }
    }
  }
}

bool Kernel::isChecked(InstructionId id) const {
  const Instruction& instruction = at(id);
  if (isPlainMemory(instruction.op) || instruction.op == Op::WmmaLoad ||
      instruction.op == Op::WmmaStore)
    return facts.mayTouch(instruction, Space::Shared);
  return (isSyncEvent(instruction.op) && instruction.op != Op::Fence) || masks.isJudged(id);
}

std::uint64_t Kernel::guardKeyOf(InstructionId id) const {
  const Instruction& instruction = at(id);
  const bool mayChange =
      instruction.guard != noIndex && facts.definitionsOf(instruction.guard).size() > 1;
  const std::uint64_t place = mayChange ? std::uint64_t{id} + 1 : 0;
  return (place << 1 | instruction.guardNegated) << 32 | instruction.guard;
}

bool Kernel::readsSpecial(std::string_view prefix) const {
  return llvm::any_of(function.operands, [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Special &&
           module.specials[operand.id].starts_with(prefix);
  });
}

bool Kernel::isPolled(InstructionId id) const {
  const Instruction& read = at(id);
  const LoopId loop = flow.blocks()[flow.blockOf(id)].loop;
  const bool strong = read.op == Op::Atom || read.opcode->has(Qualifier::Volatile) ||
                      read.opcode->has(Qualifier::Relaxed) || read.opcode->has(Qualifier::Acquire);
  return loop != noIndex && strong && feedsLoopExit(id, loop);
}

bool Kernel::feedsLoopExit(InstructionId id, LoopId loop) const {
  constexpr std::size_t longestChain = 24;
  llvm::SmallSetVector<InstructionId, 8> chain;
  chain.insert(id);
  for (std::size_t next = 0; next < chain.size() && next < longestChain; ++next) {
    const Instruction& step = at(chain[next]);
    const Block& block = flow.blocks()[flow.blockOf(chain[next])];
    const auto loopsOrLeaves = [&](BlockId target) {
      return target == flow.loops()[loop].header || !flow.isInLoop(target, loop);
    };
    if (step.op == Op::Bra && llvm::any_of(block.successors, loopsOrLeaves))
      return true;
    function.forResultsOf(step, [&](RegisterId result) {
      for (const InstructionId use : facts.usesOf(result))
        if (flow.isInLoop(flow.blockOf(use), loop) && !isPlainMemory(at(use).op))
          chain.insert(use);
    });
  }
  return false;
}

bool Kernel::isSpinWait(InstructionId id) const {
  const LoopId loop = flow.blocks()[flow.blockOf(id)].loop;
  return at(id).op == Op::MbarrierWait && loop != noIndex && checkedInLoop_[loop] == 1 &&
         feedsLoopExit(id, loop);
}

} // namespace warplint::ptx
