#include "analyzer/ptx/lower/fast_forward.h"

namespace warplint::ptx {
namespace {

bool onlyAccesses(const Command& command) {
  if (command.duties != Acts || command.op == Op::TensormapReplace)
    return false;
  const Opcode& opcode = *command.opcode;
  const bool mayBeFlag = opcode.has(Qualifier::Volatile) || opcode.has(Qualifier::Relaxed) ||
                         opcode.has(Qualifier::Acquire) || opcode.has(Qualifier::Release);
  const bool isWeak = (command.op == Op::Ld || command.op == Op::St) && !mayBeFlag;
  return isOnChipAccess(command.op) || (isWeak && isShared(opcode.space));
}

bool isEssential(const Kernel& kernel, const Command& command) {
  switch (command.kind) {
  case Command::Kind::Touch:
  case Command::Kind::Meet: return false;
  // A wgmma wait vouches for the warpgroup only if the other warps have caught up.
  case Command::Kind::Yield: return kernel.at(command.site).op == Op::WgmmaWait;
  case Command::Kind::Perform: return !onlyAccesses(command);
  case Command::Kind::Compute: {
    bool isCarried = false;
    kernel.function.forResultsOf(kernel.at(command.site), [&](RegisterId id) {
      isCarried |= kernel.facts.definitionsOf(id).size() > 1;
    });
    return isCarried;
  }
  default: return true;
  }
}

} // namespace

std::vector<Pc> findFastForwardPath(const Kernel& kernel, const Code& code) {
  std::vector<bool> runs(code.commands.size());
  std::vector<Pc> work;
  const auto keep = [&](Pc pc) {
    if (pc != noIndex && !runs[pc]) {
      runs[pc] = true;
      work.push_back(pc);
    }
  };
  // A register with several definitions has them all kept already.
  const auto keepDefinition = [&](RegisterId id) {
    if (const auto definitions = kernel.facts.definitionsOf(id); definitions.size() == 1)
      keep(code.pcOfSite[definitions[0]]);
  };
  for (Pc pc = 0; pc < runs.size(); ++pc)
    if (isEssential(kernel, code.commands[pc]))
      keep(pc);
  while (!work.empty()) {
    const Command& command = code.commands[work.back()];
    work.pop_back();
    const Instruction& instruction = kernel.at(command.site);
    if (instruction.guard != noIndex)
      keepDefinition(instruction.guard);
    if (command.kind == Command::Kind::Compute || command.kind == Command::Kind::Perform ||
        command.kind == Command::Kind::Switch)
      kernel.function.forSourcesOf(instruction, keepDefinition);
  }

  // The last command is a `Leave`, which always runs.
  std::vector<Pc> path(runs.size());
  for (Pc pc = runs.size(); pc-- > 0;)
    path[pc] = runs[pc] ? pc : path[pc + 1];
  return path;
}

} // namespace warplint::ptx
