#include "analyzer/ptx/lower/followers.h"

#include "analyzer/ptx/lower/regions.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

void spreadFrom(const FlowGraph& flow, InstructionId start, std::vector<bool>& follows) {
  std::vector<std::pair<BlockId, InstructionId>> work{{flow.blockOf(start), start}};
  std::vector<bool> isEntered(flow.blocks().size());
  while (!work.empty()) {
    auto [id, at] = work.back();
    work.pop_back();
    const Block& block = flow.blocks()[id];
    for (; at < block.end && !follows[at]; ++at)
      follows[at] = true;
    if (at < block.end)
      continue;
    for (const BlockId next : block.successors)
      if (!isEntered[next]) {
        isEntered[next] = true;
        work.emplace_back(next, flow.blocks()[next].begin);
      }
  }
}

/// A signal cannot end a wait that its own thread has had to pass first.
bool mayEnd(const Kernel& kernel, InstructionId signal, InstructionId wait) {
  const FlowGraph& flow = kernel.flow;
  return kernel.at(wait).guard != noIndex ||
         !flow.dominates(flow.blockOf(wait), flow.blockOf(signal));
}

} // namespace

std::vector<bool> findFollowers(const Kernel& kernel,
                                llvm::function_ref<bool(InstructionId)> isLeader) {
  std::vector<bool> follows(kernel.function.instructions.size());
  std::vector<InstructionId> signals;
  std::vector<InstructionId> waits;
  for (InstructionId id = 0; id < follows.size(); ++id) {
    const Instruction& instruction = kernel.at(id);
    if (!follows[id] && isLeader(id))
      spreadFrom(kernel.flow, id, follows);
    const bool isFlag = isPlainMemory(instruction.op) && isStrongAccess(instruction);
    if (isSignalling(instruction.op) || (isFlag && instruction.op != Op::Ld))
      signals.push_back(id);
    if (llvm::is_contained({Op::BarSync, Op::BarRed, Op::ClusterWait, Op::MbarrierWait},
                           instruction.op) ||
        (isFlag && kernel.isPolled(id)))
      waits.push_back(id);
  }
  for (bool hasSpread = true; hasSpread;) {
    hasSpread = false;
    for (const InstructionId wait : waits) {
      const auto tells = [&](InstructionId signal) {
        return follows[signal] && mayEnd(kernel, signal, wait);
      };
      if (!follows[wait] && llvm::any_of(signals, tells)) {
        spreadFrom(kernel.flow, wait, follows);
        hasSpread = true;
      }
    }
  }
  return follows;
}

} // namespace warplint::ptx
