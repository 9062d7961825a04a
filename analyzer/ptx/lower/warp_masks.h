// Picks the shuffles, votes and warp barriers whose member masks a run should judge.
//
// Most cannot be wrong: they name the whole warp, and no branch around them splits one. Others sit
// behind a branch that data splits. Made-up data would split it where real data never does, so a
// run says nothing of those. What is left depends on thread ids and arguments alone.
#pragma once

#include "analyzer/ptx/flow.h"
#include "analyzer/ptx/lower/facts.h"
#include "analyzer/ptx/module.h"
#include "analyzer/ptx/opcode.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace warplint::ptx {

/// Its last operand is a member mask.
bool hasMemberMask(const Instruction& instruction);

class WarpMasks {
public:
  WarpMasks(const Module& module, const Function& function, const FlowGraph& flow,
            const Facts& facts);

  bool isJudged(InstructionId id) const { return judged_.contains(id); }
  /// Whether lanes could meet at an instruction of this kind that a run does not follow.
  bool mayMeetUnseen(Op op) const { return llvm::is_contained(unseen_, op); }

private:
  llvm::DenseSet<InstructionId> judged_;
  llvm::SmallVector<Op, 2> unseen_;
};

} // namespace warplint::ptx
