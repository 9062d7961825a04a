// Who has seen which asynchronous work finish.
//
// The end of an asynchronous operation needs no clock entry of its own: it comes before an event
// exactly when some wait that observed it does. A completion lists those waits, and the later
// completions that imply it (the next group of its queue, the phase that it signals).
#pragma once

#include "analyzer/sync/threads.h"

namespace warplint::sync {

using CompletionId = std::uint32_t;
constexpr CompletionId noCompletion = ~CompletionId{0};

struct Observation {
  Stamp wait;
  /// Each lane has seen only its own operations finish, as with `cp.async.wait_group`.
  bool ownOnly = false;
  /// The firmest order that this observation can give.
  Order level = Order::Exact;
  /// A wait on an mbarrier, as against one on a group.
  bool onPhase = false;
};

/// What is known, at some event, of the end of an operation.
struct Finished {
  Order order = Order::None;
  /// A wait on a group, and not on an mbarrier, has covered it, whether or not that is known.
  bool groupAwaited = false;
};

class Completions {
public:
  explicit Completions(Meter& meter) : meter_(meter) {}

  CompletionId create();
  void observe(CompletionId completion, const Observation& observation);
  /// When `later` has finished, so has the part of `earlier` that `lanes` issued.
  void imply(CompletionId earlier, CompletionId later, LaneMask lanes = allLanes);
  /// Notes the mbarrier phase that the operation signals; the first call counts.
  void signals(CompletionId completion, Hazard::Phase phase);
  std::optional<Hazard::Phase> signalledPhase(CompletionId completion) const;

  /// How firmly `viewpoint` knows that what `lanes` issued under `completion` has finished. The
  /// search stops once the order is `enough`.
  Finished query(CompletionId completion, LaneMask lanes, const Viewpoint& viewpoint,
                 Order enough = Order::Exact);

private:
  struct Implication {
    CompletionId later = noCompletion;
    LaneMask lanes = allLanes;
  };
  struct Completion {
    llvm::SmallVector<Observation, 2> observations;
    llvm::SmallVector<Implication, 2> implications;
    std::optional<Hazard::Phase> phase;
    /// The last query that came by, and the lanes it asked about.
    std::uint32_t query = 0;
    LaneMask queriedLanes = 0;
  };

  Meter& meter_;
  std::vector<Completion> completions_;
  std::vector<Implication> frontier_;
  std::uint32_t queries_ = 0;
};

} // namespace warplint::sync
