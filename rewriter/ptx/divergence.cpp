#include "rewriter/ptx/divergence.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

bool differsByThread(std::string_view special) {
  return llvm::any_of(std::array{"%tid", "%lane", "%warpid", "%clock", "%globaltimer"},
                      [&](std::string_view prefix) { return special.starts_with(prefix); });
}

} // namespace

Divergence::Divergence(const Body& body) : body_(body), varying_(body.function.registers.size()) {
  for (const Operand& parameter : body.function.parameters)
    body.function.forRegistersIn(parameter, [&](RegisterId id) { varying_[id] = true; });
  for (bool changed = true; std::exchange(changed, false);)
    for (const Instruction& instruction : body.function.instructions)
      if (instruction.hasResult && givesVaryingResult(instruction))
        body.function.forResultsOf(instruction, [&](RegisterId id) {
          changed |= !varying_[id];
          varying_[id] = true;
        });

  for (const BlockId id : body.flow.order()) {
    const Block& block = body.block(id);
    const auto leavesLoop = [&](BlockId next) { return !body.flow.isInLoop(next, block.loop); };
    if (block.loop != noIndex && llvm::any_of(block.successors, leavesLoop) && splitsThreads(id))
      raggedExits_.push_back(id);
  }
}

bool Divergence::givesVaryingResult(const Instruction& instruction) const {
  if (instruction.op == Op::BarRed)
    return false;
  const Space space = instruction.opcode->space;
  const bool loadsOwnValue =
      instruction.op == Op::Ld &&
      (space == Space::Local || (space == Space::Param && !body_.function.isKernel));
  const bool followsSources = isComputation(instruction.op) || instruction.op == Op::Ld ||
                              instruction.op == Op::Shfl || instruction.op == Op::Vote;
  bool varies = loadsOwnValue || !followsSources ||
                (instruction.guard != noIndex && varying_[instruction.guard]);
  body_.function.forSourcesOf(instruction, [&](RegisterId id) { varies |= varying_[id]; });
  return varies || llvm::any_of(body_.function.operandsOf(instruction), [&](const Operand& source) {
           return source.kind == Operand::Kind::Special &&
                  differsByThread(body_.module.specials[source.id]);
         });
}

bool Divergence::splitsThreads(BlockId id) const {
  const Block& block = body_.block(id);
  if (block.successors.size() < 2)
    return false;
  const Instruction& branch = body_[block.end - 1];
  bool varies = branch.guard != noIndex && varying_[branch.guard];
  body_.function.forSourcesOf(branch, [&](RegisterId source) { varies |= varying_[source]; });
  return varies;
}

bool Divergence::onlyExits(BlockId id) const {
  const Block& block = body_.block(id);
  const bool isBareReturn = block.end == block.begin + 1 && block.successors.size() == 1 &&
                            block.successors.front() == body_.flow.exit();
  return body_.function.isKernel && (id == body_.flow.exit() || isBareReturn);
}

Guards Divergence::guardsOf(BlockId block) const {
  Guards guards;
  std::vector<BlockId> below{block};
  for (BlockId above = body_.block(block).dominator; above != noIndex;
       above = body_.block(above).dominator) {
    const Block& branch = body_.block(above);
    const auto goesOn = [&](BlockId next) { return !onlyExits(next); };
    const bool hasRejoined = llvm::is_contained(below, branch.postDominator);
    if (splitsThreads(above) && !hasRejoined && llvm::count_if(branch.successors, goesOn) > 1)
      guards.push_back(below.back());
    below.push_back(above);
  }
  for (const BlockId exit : raggedExits_)
    if (body_.flow.isInLoop(block, body_.block(exit).loop))
      guards.push_back(exit);
  llvm::sort(guards);
  return guards;
}

} // namespace warplint::rewriter::ptx
