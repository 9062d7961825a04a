#include "analyzer/ptx/lower/loaded_values.h"

#include "analyzer/ptx/flow.h"
#include "analyzer/ptx/lower/kernel.h"
#include "analyzer/ptx/module.h"
#include "analyzer/ptx/opcode.h"

#include <llvm/ADT/SetVector.h>

#include <cstddef>
#include <vector>

namespace warplint::ptx {
namespace {

/// Library functions branch on their operands too, and that is only a part of computing a value.
bool decidesAnEffect(const Kernel& kernel, InstructionId branch) {
  const auto& blocks = kernel.flow.blocks();
  const Block& start = blocks[kernel.flow.blockOf(branch)];
  llvm::SmallSetVector<BlockId, 16> region(start.successors.begin(), start.successors.end());
  for (std::size_t next = 0; next < region.size(); ++next) {
    if (region[next] == start.postDominator)
      continue;
    const Block& block = blocks[region[next]];
    for (InstructionId id = block.begin; id < block.end; ++id) {
      const Instruction& instruction = kernel.at(id);
      if (isEvent(instruction.op) && instruction.op != Op::Ld &&
          instruction.opcode->space != Space::Local)
        return true;
    }
    region.insert_range(block.successors);
  }
  return false;
}

} // namespace

std::vector<InstructionId> findFlowOfLoadedValues(const Kernel& kernel) {
  llvm::SetVector<InstructionId, std::vector<InstructionId>> flow;
  llvm::SetVector<RegisterId> registers;
  const auto follow = [&](InstructionId id) {
    kernel.function.forResultsOf(kernel.at(id),
                                 [&](RegisterId result) { registers.insert(result); });
  };
  for (const InstructionId id : kernel.checked()) {
    const Op op = kernel.at(id).op;
    if (op == Op::Ld || op == Op::Atom || op == Op::Red || op == Op::Ldmatrix ||
        op == Op::Tcgen05Ld) {
      flow.insert(id);
      follow(id);
    }
  }
  for (std::size_t next = 0; next < registers.size(); ++next) {
    const RegisterId id = registers[next];
    flow.insert_range(kernel.facts.definitionsOf(id));
    for (const InstructionId use : kernel.facts.usesOf(id)) {
      const Op op = kernel.at(use).op;
      if (isComputation(op) || op == Op::Shfl)
        follow(use);
      if (!isControl(op) || decidesAnEffect(kernel, use))
        flow.insert(use);
    }
  }
  return flow.takeVector();
}

} // namespace warplint::ptx
