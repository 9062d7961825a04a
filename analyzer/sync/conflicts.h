// Judges two accesses to the same bytes, of which at least one writes.
#pragma once

#include "analyzer/sync/hazard_log.h"
#include "analyzer/sync/overlap.h"
#include "analyzer/sync/queues.h"

namespace warplint::sync {

/// An earlier access, and some lanes of the access that is happening now.
struct Conflict {
  const AccessRecord& earlier;
  const AccessRecord& later;
  /// Lanes of the later access that share `clock`.
  LaneMask laterLanes;
  const Clock& clock;
  std::span<const Range> laterRanges;
  /// The first bytes in common.
  Range bytes;
};

class ConflictJudge {
public:
  ConflictJudge(const Config& config, const Threads& threads, Completions& completions,
                const Queues& queues, const AccessHistory& history, HazardLog& log)
      : config_(config), threads_(threads), completions_(completions), queues_(queues),
        history_(history), log_(log) {}

  void judge(const Conflict& conflict);

private:
  /// How the earlier access stands to the later one in some `Knowledge`.
  struct Standing {
    Finished finished;
    Overlap overlap;
    /// The lanes of the earlier access that make it no better.
    LaneMask culprits = 0;
  };
  struct Verdict {
    Fault fault;
    Pattern pattern;
  };

  /// What a `Knowledge` tells: which events are past, or which of them a proxy fence has followed.
  enum class Query : std::uint8_t { Order, Fence };

  Standing standing(const Conflict& conflict, const Knowledge& knowledge, Query query,
                    Order enough);
  Finished finished(const AccessRecord& access, LaneMask lanes, const Viewpoint& viewpoint,
                    Order enough);
  Viewpoint viewpoint(const Conflict& conflict, const Knowledge& knowledge, LaneMask lanes) const;
  bool issueIsOrdered(const Conflict& conflict) const;
  Order sufficientOrder(const Conflict& conflict) const;

  std::optional<Verdict> unorderedVerdict(const Conflict& conflict, const Standing& standing) const;
  std::optional<Pattern> tensorPattern(const Conflict& conflict, const Standing& standing) const;
  bool isInFlight(const Conflict& conflict, const Standing& standing) const;
  void judgeStrong(const Conflict& conflict);
  void judgeOrdered(const Conflict& conflict, const Standing& standing);
  void judgeProxies(const Conflict& conflict, const Standing& ordered);
  Pattern proxyPattern(const Conflict& conflict, const Standing& ordered) const;
  bool isPinned(const Conflict& conflict) const;
  std::span<const SyncEvent> knownStepsSince(const Conflict& conflict) const;

  void report(Verdict verdict, const Conflict& conflict, const Standing& standing);

  const Config& config_;
  const Threads& threads_;
  Completions& completions_;
  const Queues& queues_;
  const AccessHistory& history_;
  HazardLog& log_;
  /// Pairs of sites that are known to race. Proving that again is the slowest thing that a run
  /// does.
  llvm::DenseSet<std::pair<SiteId, SiteId>> settled_;
};

} // namespace warplint::sync
