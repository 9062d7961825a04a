// Finds the races within one partition that Triton's barrier pass leaves open. The sync machine
// cannot, since at the `final` stage it runs a partition as one warp.
#pragma once

#include "analyzer/mlir/interpreter/context.h"
#include "analyzer/mlir/triton/barrier_forecast.h"

namespace warplint::ir {

/// Of one agent.
class UnguardedReads {
public:
  explicit UnguardedReads(const UnguardedPairs& pairs) : pairs_(&pairs) {}

  /// Any access of the agent to its own CTA's memory.
  void note(Context& context, const sync::Traits& traits, llvm::ArrayRef<sync::Range> ranges);
  /// After a wait for dots.
  void noteWait(Context& context);

private:
  struct Read {
    sync::Actor actor;
    sync::Traits traits;
    llvm::SmallVector<sync::Range, 2> ranges;
    /// For an operand: the place of its dot in the agent's queue.
    std::size_t dot = 0;
    /// The writes that have run since it finished. Their next runs lie past a barrier.
    llvm::SmallVector<sync::SiteId, 2> writes;
  };

  static void judge(Context& context, const Read& read, const sync::Traits& traits,
                    llvm::ArrayRef<sync::Range> ranges);

  const UnguardedPairs* pairs_;
  std::deque<Read> inFlight_;
  /// By the load or wait whose last run finished them.
  std::map<sync::SiteId, std::vector<Read>> finished_;
};

} // namespace warplint::ir
