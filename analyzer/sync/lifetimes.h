// A CTA's memory exists only from its start to its exit, and peers must keep within that. Its
// tensor memory exists only once it is allocated.
#pragma once

#include "analyzer/sync/access.h"
#include "analyzer/sync/hazard_log.h"

#include <map>

namespace warplint::sync {

class Lifetimes {
public:
  Lifetimes(const Config& config, Threads& threads, Completions& completions, HazardLog& log);

  void noteAccess(const AccessRecord& access, std::span<const Range> ranges);
  void noteArrival(const Actor& actor, Address barrier);
  /// A bulk copy out of shared memory, which the CTA should outlive.
  void noteBulkRead(const Actor& actor, CompletionId completion);
  /// `tcgen05.alloc` of these columns; `forPair` if the peer CTA takes part.
  void noteAllocation(const Actor& actor, unsigned column, unsigned columns, bool forPair);
  /// An access to columns of the actor's own CTA.
  void judgeAllocated(const Actor& actor, const Traits& traits, unsigned column, unsigned columns);
  void noteExit(const Actor& actor);
  /// Call once every thread has exited.
  void judge();

private:
  /// The last use that one warp made of one CTA from one site.
  struct Use {
    Party party;
    Stamp stamp;
    CompletionId completion = noCompletion;
    Extent extent;
  };
  struct Allocation {
    Actor actor;
    Time time = 0;
    unsigned column = 0;
    unsigned columns = 0;

    bool overlaps(unsigned first, unsigned count) const {
      return first < column + columns && column < first + count;
    }
  };
  struct Cta {
    std::vector<Allocation> allocations;
    /// All that any of its threads knew when it exited.
    Clock atExit;
    Party lastExit;
    std::map<std::pair<WarpId, SiteId>, Use> uses;
  };

  bool hasStarted(const Actor& actor, unsigned cta) const;
  void judgeStart(const AccessRecord& access, Range range);
  bool endsBeforeExit(const Use& use, const Cta& target);

  const Config& config_;
  Threads& threads_;
  Completions& completions_;
  HazardLog& log_;
  std::vector<Cta> ctas_;
};

} // namespace warplint::sync
