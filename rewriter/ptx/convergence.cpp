#include "rewriter/ptx/convergence.h"

#include "rewriter/ptx/merges.h"
#include "rewriter/ptx/uniformity.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <optional>
#include <set>

namespace warplint::rewriter::ptx {
namespace {

constexpr Grain warpgroupGrain = 7;
/// For a function whose kernel is not known.
constexpr Dim3 widestBlock{1U << ctaGrain};

/// The threads that must come to an instruction together.
struct Meeting {
  Grain grain = 0;
  /// Warps may come by different instructions, so a branch on the thread's index may part them.
  bool isOfRoles = false;
  /// It does not wait for threads that have exited.
  bool excusesExited = false;
};

std::optional<Meeting> meetingAt(const Body& body, InstructionId id) {
  const Instruction& instruction = body[id];
  const bool isAligned = instruction.opcode->has(Qualifier::Aligned);
  switch (instruction.op) {
  case Op::BarSync:
  case Op::BarRed: {
    const unsigned countAt = instruction.hasResult ? 2 : 1;
    if (instruction.operandCount <= countAt + instruction.hasResult)
      return Meeting{ctaGrain, !isAligned, true};
    const std::optional<std::int64_t> count = body.constantOf(body.operand(id, countAt));
    return Meeting{count && *count > 0 ? std::min(llvm::Log2_64_Ceil(*count), ctaGrain) : ctaGrain,
                   true, false};
  }
  case Op::ClusterWait: return Meeting{clusterGrain, true, true};
  case Op::BarWarp:
  case Op::Elect: {
    const auto mask = body.constantOf(body.operand(id, instruction.operandCount - 1));
    if (!mask || static_cast<std::uint32_t>(*mask) != ~0U)
      return std::nullopt;
    return Meeting{warpGrain, false, true};
  }
  case Op::Wgmma:
  case Op::WgmmaFence:
  case Op::WgmmaCommit:
  case Op::WgmmaWait: return Meeting{warpgroupGrain, true, false};
  default: return isAligned ? std::optional(Meeting{warpGrain}) : std::nullopt;
  }
}

/// The branches of one function.
class Control {
public:
  Control(const Body& body, Dim3 threads, const NewInstructions& added)
      : body_(body), threads_(threads), added_(added), controllers_(body.flow.blocks().size()) {
    for (const BlockId branch : body.flow.order())
      for (const BlockId next : body.block(branch).successors)
        for (BlockId id = next; id != noIndex && id != body.block(branch).postDominator;
             id = body.block(id).postDominator)
          controllers_[id].push_back(branch);
  }

  /// Whether the threads of `meeting` come to the instruction `id`, if all enter the function.
  bool converges(InstructionId id, const Meeting& meeting) {
    const Instruction& instruction = body_[id];
    if (instruction.op == Op::ClusterWait && isLastOfKernel(id))
      return true;
    if (instruction.guard != noIndex && !standsInForArm(id) &&
        !suits(uniformity().ofCondition(id), meeting))
      return false;
    const BlockId block = body_.flow.blockOf(id);
    return llvm::all_of(allControllersOf(block), [&](BlockId branch) {
      const InstructionId last = body_.block(branch).end - 1;
      if (suits(uniformity().ofBranch(branch), meeting))
        return true;
      if (meeting.isOfRoles && last > 0 && standsInForArm(last - 1) &&
          llvm::is_contained(controllers_[block], branch))
        return true;
      if (meeting.excusesExited && onlyLetsExit(branch, block) &&
          (!added_.isEarlyReturn || added_.isEarlyReturn(body_[last], instruction)))
        return true;
      return isReliedOn(branch, meeting);
    });
  }

private:
  const Uniformity& uniformity() {
    return uniformity_ ? *uniformity_ : uniformity_.emplace(body_, threads_);
  }

  bool suits(const Agreement& condition, const Meeting& meeting) const {
    const Grain whole = meeting.grain == clusterGrain
                            ? clusterGrain
                            : std::min(meeting.grain, llvm::Log2_64_Ceil(threads_.count()));
    return condition.grain >= whole ||
           (meeting.isOfRoles && !condition.followsInput && condition.grain >= warpGrain);
  }

  /// Each thread runs one such barrier, at whichever exit.
  bool isLastOfKernel(InstructionId id) const {
    return body_.function.isKernel && id + 1 < body_.size() && body_[id + 1].guard == noIndex &&
           (body_[id + 1].op == Op::Ret || body_[id + 1].op == Op::Exit);
  }

  /// A new barrier for just the threads that the branch after it takes past the one in its arm.
  bool standsInForArm(InstructionId id) const {
    const Instruction& barrier = body_[id];
    return barrier.op == Op::BarSync && barrier.guard != noIndex && id + 1 < body_.size() &&
           body_[id + 1].op == Op::Bra && body_[id + 1].guard == barrier.guard &&
           added_.contains(barrier);
  }

  const std::set<BlockId>& allControllersOf(BlockId block) {
    const auto [entry, isNew] = allControllers_.try_emplace(block);
    for (std::vector<BlockId> pending(isNew ? 1 : 0, block); !pending.empty();) {
      const BlockId id = pending.back();
      pending.pop_back();
      for (const BlockId branch : controllers_[id])
        if (entry->second.insert(branch).second)
          pending.push_back(branch);
    }
    return entry->second;
  }

  /// The blocks that follow `start`, or precede it, on ways that do not pass through `stop`.
  llvm::BitVector reachable(BlockId start, bool forwards, BlockId stop = noIndex) const {
    llvm::BitVector seen(body_.flow.blocks().size());
    for (std::vector<BlockId> pending{start}; !pending.empty();) {
      const Block& block = body_.block(pending.back());
      pending.pop_back();
      for (const BlockId next : forwards ? block.successors : block.predecessors)
        if (next != stop && !seen[next]) {
          seen.set(next);
          pending.push_back(next);
        }
    }
    return seen;
  }

  /// Whether each thread that `branch` takes past `block` exits, by code of its own that waits for
  /// nobody, and every other comes to `block` in the same trip of its loops.
  bool onlyLetsExit(BlockId branch, BlockId block) const {
    if (!body_.function.isKernel)
      return false;
    const llvm::BitVector past = reachable(branch, /*forwards=*/true, block);
    const llvm::BitVector before = reachable(block, /*forwards=*/false);
    const llvm::BitVector after = reachable(block, /*forwards=*/true);
    for (LoopId id = body_.block(block).loop; id != noIndex; id = body_.flow.loops()[id].parent) {
      const BlockId header = body_.flow.loops()[id].header;
      const auto goesRound = [&](BlockId latch) {
        return body_.flow.isInLoop(latch, id) && (latch == branch || past[latch]);
      };
      if (llvm::any_of(body_.block(header).predecessors, goesRound))
        return false;
    }
    return llvm::all_of(past.set_bits(), [&](BlockId id) {
      if (before[id] || onlyExits(body_, id))
        return true;
      for (InstructionId at = body_.block(id).begin; at < body_.block(id).end; ++at)
        if (isSignalling(body_[at].op) || body_[at].op == Op::Call)
          return false;
      return !after[id];
    });
  }

  bool isReliedOn(BlockId branch, const Meeting& meeting) {
    const auto [entry, isNew] = reliedOn_.try_emplace({branch, meeting.grain, meeting.isOfRoles});
    for (InstructionId id = 0; isNew && !entry->second && id < body_.size(); ++id) {
      const std::optional<Meeting> older = meetingAt(body_, id);
      // A barrier that each arm may run for itself says nothing of the branch.
      if (!older || older->grain < meeting.grain || added_.contains(body_[id]) ||
          (older->isOfRoles && older->excusesExited && meeting.grain != clusterGrain) ||
          (older->isOfRoles && meeting.grain == ctaGrain && !meeting.isOfRoles))
        continue;
      const BlockId block = body_.flow.blockOf(id);
      if (!allControllersOf(block).contains(branch))
        continue;
      const llvm::BitVector before = reachable(block, /*forwards=*/false);
      const auto leadsAway = [&](BlockId next) { return next != block && !before[next]; };
      entry->second =
          !onlyLetsExit(branch, block) ||
          (!older->excusesExited && llvm::any_of(body_.block(branch).successors, leadsAway));
    }
    return entry->second;
  }

  const Body& body_;
  Dim3 threads_;
  const NewInstructions& added_;
  /// For each block, the branches that decide directly whether it runs.
  std::vector<llvm::SmallVector<BlockId, 2>> controllers_;
  std::map<BlockId, std::set<BlockId>> allControllers_;
  std::map<std::tuple<BlockId, Grain, bool>, bool> reliedOn_;
  std::optional<Uniformity> uniformity_;
};

class Prover {
public:
  Prover(const Code& code, const BlockShapes& shapes, const NewInstructions& added)
      : code_(code), shapes_(shapes), added_(added) {}

  bool converges(const Body& body, InstructionId id, const Meeting& meeting) {
    Control& control =
        controls_.try_emplace(&body, body, shapeOf(body.function), added_).first->second;
    if (!control.converges(id, meeting))
      return false;
    if (body.function.isKernel || !entered_.emplace(&body, meeting.grain, meeting.isOfRoles).second)
      return true;
    return llvm::all_of(code_.callsOf(body), [&](const InsertionPoint& call) {
      return converges(*call.body, call.index, meeting);
    });
  }

private:
  Dim3 shapeOf(const Function& function) const {
    const auto known = shapes_.find(function.name);
    if (known != shapes_.end())
      return known->second;
    return function.requiredThreads.value_or(function.maxThreads.value_or(widestBlock));
  }

  const Code& code_;
  const BlockShapes& shapes_;
  const NewInstructions& added_;
  std::map<const Body*, Control> controls_;
  /// The functions whose calls have been seen to.
  std::set<std::tuple<const Body*, Grain, bool>> entered_;
};

} // namespace

BlockShapes blockShapesOf(const driver::Diagnosis& diagnosis) {
  BlockShapes shapes;
  for (const exec::KernelAnalysis& kernel : diagnosis.kernels)
    if (kernel.threads.count() > 1)
      shapes.emplace(kernel.symbol, kernel.threads);
  return shapes;
}

bool convergesAtAll(const Code& code, const BlockShapes& shapes, const NewInstructions& added) {
  Prover prover(code, shapes, added);
  for (const Function& function : code.module().functions)
    for (const auto [id, instruction] : llvm::enumerate(function.instructions)) {
      if (!isSyncEvent(instruction.op) || !added.contains(instruction))
        continue;
      const Body& body = code.bodyOf(function);
      const std::optional<Meeting> meeting = meetingAt(body, id);
      if (meeting && !prover.converges(body, id, *meeting))
        return false;
    }
  return true;
}

bool convergesAt(const SourceText& ptx, std::span<const SourcePosition> lines) {
  const Code code(ptx);
  const auto isOnLines = [&](const Instruction& instruction) {
    return llvm::any_of(code.module().framesOf(instruction), [&](const SourcePosition& frame) {
      return llvm::any_of(lines, [&](const SourcePosition& line) {
        return line.line == frame.line && line.file == frame.file;
      });
    });
  };
  const auto never = [](const Instruction&, const Instruction&) { return false; };
  return convergesAtAll(code, {}, {isOnLines, never});
}

} // namespace warplint::rewriter::ptx
