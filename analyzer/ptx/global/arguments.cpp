#include "analyzer/ptx/global/arguments.h"

#include "analyzer/exec/value_memory.h"
#include "analyzer/ptx/lower/regions.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

/// Compilers are often promised multiples of this, and vectorise on it.
constexpr std::int64_t granule = 16;
constexpr std::uint64_t leastStride = 1 << 16;
constexpr std::int64_t firstLoadedValue = 33;

/// The registers from which a comparison is computed.
std::vector<bool> findCompared(const Kernel& kernel) {
  const Function& function = kernel.function;
  std::vector<bool> compared(function.registers.size());
  std::vector<RegisterId> work;
  const auto add = [&](RegisterId id) {
    if (!compared[id])
      work.push_back(id);
    compared[id] = true;
  };
  for (const Instruction& instruction : function.instructions)
    if (instruction.op == Op::Setp || instruction.op == Op::Min || instruction.op == Op::Max)
      function.forSourcesOf(instruction, add);
  while (!work.empty()) {
    const RegisterId id = work.back();
    work.pop_back();
    for (const InstructionId definition : kernel.facts.definitionsOf(id))
      if (!isEvent(kernel.at(definition).op))
        function.forSourcesOf(kernel.at(definition), add);
  }
  return compared;
}

/// Whether the register is the `n` of `blockIdx.x % n`.
bool groupsBlocks(const Kernel& kernel, RegisterId id) {
  const auto readsBlockIndex = [&](InstructionId definition) {
    const Operand& source = kernel.operandsAt(definition).back();
    return source.kind == Operand::Kind::Special &&
           kernel.module.specials[source.id].starts_with("%ctaid.");
  };
  return llvm::any_of(kernel.facts.usesOf(id), [&](InstructionId use) {
    const std::span<const Operand> operands = kernel.operandsAt(use);
    return kernel.at(use).op == Op::Rem && operands[1].kind == Operand::Kind::Register &&
           llvm::any_of(kernel.facts.definitionsOf(operands[1].id), readsBlockIndex);
  });
}

} // namespace

GridArguments::GridArguments(const Kernel& kernel, InputTable& inputs) : inputs_(inputs.all) {
  const Function& function = kernel.function;
  const std::vector<bool> compared = findCompared(kernel);
  for (InstructionId id = 0; id < function.instructions.size(); ++id) {
    const Instruction& load = kernel.at(id);
    if (load.op != Op::Ld)
      continue;
    const std::span<const Operand> operands = kernel.operandsAt(id);
    const auto start = parameterAt(kernel, function.partsOf(operands[1])[0]);
    if (!start || kernel.module.variables[start->first].space != Space::Param)
      continue;
    const unsigned size = std::clamp<unsigned>(load.opcode->type.bytes(), 1, sizeof(std::uint64_t));
    for (const auto [element, result] : llvm::enumerate(function.partsOf(operands[0]))) {
      if (result.kind != Operand::Kind::Register)
        continue;
      const std::uint64_t offset = start->second + operands[1].value + element * size;
      for (const exec::InputId input :
           inputs.argument(start->first, offset, {id, static_cast<unsigned>(element), size, true}))
        // Narrower ones are switches, which stay on. A count of groups stays at 1 too, so that the
        // blocks share their group's lock.
        if (inputs_[input].kind == exec::Input::Kind::Size && inputs_[input].bits >= 32 &&
            (compared[result.id] || !groupsBlocks(kernel, result.id)))
          integers_[input] |= compared[result.id];
    }
  }
}

exec::Assignment GridArguments::choose(Bounds bounds, unsigned threads) const {
  // Some threads make a trip more than others, and half of it is no whole number of warps.
  const std::int64_t usual = (threads / 32 * 4 + 3) * granule;
  const std::int64_t count = llvm::count(llvm::make_second_range(integers_), true);
  exec::Assignment assignment;
  std::int64_t rank = 0;
  for (const auto [input, isBound] : integers_) {
    const std::uint64_t noise = exec::scramble(input << 2 | static_cast<unsigned>(bounds));
    const std::int64_t place = bounds == Bounds::Rising    ? rank
                               : bounds == Bounds::Falling ? count - 1 - rank
                                                           : 0;
    assignment[input] = !isBound
                            ? static_cast<std::int64_t>(leastStride + noise % leastStride) * granule
                        : bounds == Bounds::Small ? granule
                                                  : usual + place * granule;
    rank += isBound;
  }
  // Each is different, and picks a cell of another warp than the first.
  std::int64_t loaded = firstLoadedValue;
  for (exec::InputId input = 0; input < inputs_.size(); ++input)
    if (inputs_[input].isLoaded && inputs_[input].kind == exec::Input::Kind::Size &&
        bounds != Bounds::Small)
      assignment[input] = loaded++;
  return assignment;
}

exec::Taint GridArguments::taint() const {
  exec::Taint taint = 0;
  for (const exec::InputId input : llvm::make_first_range(integers_))
    taint |= exec::taintOf(input);
  return taint;
}

} // namespace warplint::ptx
