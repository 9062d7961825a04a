// A kernel with its calls inlined, and all that is known of it before it runs.
#pragma once

#include "analyzer/ptx/flow.h"
#include "analyzer/ptx/lower/facts.h"
#include "analyzer/ptx/lower/inliner.h"
#include "analyzer/ptx/lower/layout.h"
#include "analyzer/ptx/lower/warp_masks.h"

namespace warplint::ptx {

/// Its instructions' numbers are the sites of the sync machine.
class Kernel {
public:
  Kernel(const Module& owner, const Function& entry, std::optional<std::uint64_t> dynamicBytes);
  Kernel(const Module& owner, InlinedKernel body, std::optional<std::uint64_t> dynamicBytes);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  const Instruction& at(InstructionId id) const { return function.instructions[id]; }
  std::span<const Operand> operandsAt(InstructionId id) const {
    return function.operandsOf(at(id));
  }

  /// Whether the instruction synchronises or may touch shared or tensor memory: all that a verdict
  /// of `checked` speaks of.
  bool isChecked(InstructionId id) const;
  /// The checked instructions that can be reached, in control order.
  const std::vector<InstructionId>& checked() const { return checked_; }
  bool uses(Op op) const { return ops_[static_cast<unsigned>(op)]; }
  /// Whether only threads touch memory, and all that arrive at a barrier wait there.
  bool isSynchronous() const { return isSynchronous_; }
  bool readsSpecial(std::string_view prefix) const;

  /// A strong read in a loop that ends on its value.
  bool isPolled(InstructionId id) const;
  /// An mbarrier wait that is all that its loop does.
  bool isSpinWait(InstructionId id) const;
  /// Whether a loop does nothing but test mbarriers, as one does that waits for any or all of
  /// several.
  bool onlyWaitsIn(LoopId loop) const {
    return loop != noIndex && checkedInLoop_[loop] == waitsInLoop_[loop];
  }
  /// Equal for two instructions of a block if the same lanes surely run both.
  std::uint64_t guardKeyOf(InstructionId id) const;
  /// How many checked instructions a loop holds.
  unsigned checkedIn(LoopId loop) const { return checkedInLoop_[loop]; }

  const Module& module;
  const InlinedKernel inlined;
  const Function& function = inlined.function;
  const FlowGraph flow{function};
  const Facts facts{module, function};
  const WarpMasks masks{module, function, flow, facts};
  const Layout layout;

private:
  bool feedsLoopExit(InstructionId id, LoopId loop) const;

  std::vector<InstructionId> checked_;
  std::vector<unsigned> checkedInLoop_;
  std::vector<unsigned> waitsInLoop_;
  std::bitset<static_cast<unsigned>(Op::Unknown) + 1> ops_;
  bool isSynchronous_ = true;
};

} // namespace warplint::ptx
