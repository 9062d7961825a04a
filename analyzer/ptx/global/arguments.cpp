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
/// Values this near to the chosen one are tried, and then those up to it. It is above every
/// block's size and every tile's.
constexpr std::int64_t searchRadius = 1 << 12;

using Fact = explore::Facts::Fact;

/// The values to try for an argument, the nearest to `value` first.
std::vector<std::int64_t> candidatesFor(std::int64_t value) {
  std::vector<std::int64_t> candidates;
  for (std::int64_t distance = 1; distance <= searchRadius; ++distance) {
    candidates.push_back(value + distance);
    if (value >= distance)
      candidates.push_back(value - distance);
  }
  for (std::int64_t power = std::int64_t{1} << 30; power > searchRadius; power /= 2)
    candidates.push_back(power);
  for (std::int64_t small = std::min(searchRadius, value - searchRadius); small >= 0; --small)
    candidates.push_back(small);
  return candidates;
}

/// Moves one input of `broken` so that it holds, and every fact that held still does.
bool mend(const Fact& broken, std::span<const Fact> facts, const exec::Inputs& inputs,
          explore::Values& values) {
  std::vector<const Fact*> wanted{&broken};
  for (const Fact& fact : facts)
    if (fact.holds(values))
      wanted.push_back(&fact);
  for (const exec::InputId input : broken.inputs) {
    if (inputs[input].kind == exec::Input::Kind::Pinned)
      continue;
    const std::int64_t chosen = values[input];
    std::vector<std::int64_t> candidates = candidatesFor(chosen);
    // Two strides lie too far apart for one to come upon the other.
    for (const exec::InputId other : broken.inputs)
      candidates.push_back(values[other]);
    for (const std::int64_t candidate : candidates) {
      values[input] = candidate;
      if (candidate % inputs[input].multiple == 0 &&
          llvm::all_of(wanted, [&](const Fact* fact) { return fact->holds(values); }))
        return true;
    }
    values[input] = chosen;
  }
  return false;
}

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

GridArguments::GridArguments(const Kernel& kernel, const Launch& launch, InputTable& inputs)
    : launch_(launch), table_(inputs), inputs_(inputs.all) {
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

std::optional<exec::Assignment> GridArguments::choose(Bounds bounds,
                                                      const explore::Shapes& shapes) const {
  const auto threads = static_cast<std::int64_t>(shapes.threads.count());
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
  if (!meetAssumptions(assignment, shapes))
    return std::nullopt;
  return assignment;
}

bool GridArguments::meetAssumptions(exec::Assignment& assignment,
                                    const explore::Shapes& shapes) const {
  // The run has a small grid of its own, and its block is chosen, so only arguments are bound.
  const auto argumentNamed = [&](std::string_view name) {
    const bool isPlace = llvm::any_of(std::array{0U, 1U, 2U}, [&](unsigned axis) {
      return name == explore::indexName(axis) || name == explore::followersName(axis);
    });
    return isPlace ? std::nullopt : table_.named(name);
  };
  std::vector<Fact> facts = explore::Facts::bind(launch_.assumptions, shapes, argumentNamed);
  std::erase_if(facts, [](const Fact& fact) { return fact.inputs.empty(); });
  explore::Values values = explore::Facts::valuesOf(inputs_, assignment);
  for (const Fact& fact : facts)
    if (!fact.holds(values) && !mend(fact, facts, inputs_, values))
      return false;
  for (const Fact& fact : facts)
    for (const exec::InputId input : fact.inputs)
      if (values[input] != inputs_.valueOf(input, assignment))
        assignment[input] = values[input];
  return true;
}

exec::Taint GridArguments::taint() const {
  exec::Taint taint = 0;
  for (const exec::InputId input : llvm::make_first_range(integers_))
    taint |= exec::taintOf(input);
  return taint;
}

} // namespace warplint::ptx
