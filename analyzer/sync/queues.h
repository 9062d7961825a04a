// The per-thread queues of asynchronous operations: commit groups, and waits for them.
#pragma once

#include "analyzer/sync/completions.h"

namespace warplint::sync {

/// The groups that a wait with this count leaves in flight. Each wait looks back over as many, and
/// one that is too lax for its ring has shown that long before the limit here.
constexpr unsigned groupsInFlight(std::uint64_t count) {
  return static_cast<unsigned>(std::min<std::uint64_t>(count, 256));
}

class Queues {
public:
  Queues(const Config& config, Threads& threads, Completions& completions);

  /// The completion of an operation that the actor now issues to `unit`. Give it to each of the
  /// operation's accesses.
  CompletionId issue(const Actor& actor, Unit unit);
  /// Closes a group, even an empty one.
  void commit(const Actor& actor, Unit unit);
  /// Waits for all but the newest `keep` groups; never for what is not committed. It does not
  /// block. For wgmma, let the rest of the warpgroup catch up first.
  void wait(const Actor& actor, Unit unit, unsigned keep);
  /// A completion that stands for all that the actor has issued to `unit` so far, to be signalled
  /// on an mbarrier (`tcgen05.commit`, `cp.async.mbarrier.arrive`).
  CompletionId everythingIssued(const Actor& actor, Unit unit);

  /// The largest `keep` of a wait that would now cover what `issuer` issued under `completion`.
  /// Nothing if that is not committed yet.
  std::optional<unsigned> groupsAfter(const Actor& issuer, Unit unit,
                                      CompletionId completion) const;

private:
  struct Group {
    LaneMask lanes = 0;
    CompletionId completion = noCompletion;
    /// When the last operation up to this group was issued; 0 if there was none.
    Time lastIssue = 0;
  };
  struct Queue {
    /// Operations share one completion until something could tell them apart.
    CompletionId batch = noCompletion;
    bool batchOpen = false;
    Time lastIssue = 0;
    LaneMask committers = 0;
    std::vector<Group> groups;
  };
  static constexpr unsigned unitCount = static_cast<unsigned>(Unit::TmemStore) + 1;

  static std::size_t indexOf(WarpId warp, Unit unit) {
    return warp * unitCount + static_cast<unsigned>(unit);
  }
  Queue& queueOf(WarpId warp, Unit unit) { return queues_[indexOf(warp, unit)]; }
  CompletionId openBatch(Queue& queue);
  CompletionId closeBatch(Queue& queue);
  void observeGroup(const Actor& actor, Unit unit, std::size_t group);
  void shareWithWarpgroup(const Actor& actor, std::size_t group);

  const Config& config_;
  Threads& threads_;
  Completions& completions_;
  std::vector<Queue> queues_;
};

} // namespace warplint::sync
