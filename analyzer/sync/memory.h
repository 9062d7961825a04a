// Shared and tensor memory: records each access and has it judged against those it overlaps.
#pragma once

#include "analyzer/sync/conflicts.h"
#include "analyzer/sync/lifetimes.h"
#include "analyzer/sync/shadow.h"

namespace warplint::sync {

class Memory {
public:
  Memory(const Config& config, Threads& threads, Completions& completions, const Queues& queues,
         Lifetimes& lifetimes, HazardLog& log);

  /// An asynchronous access is entered when it is issued. Returns the access's record, or
  /// `AccessRecord::none` if order is not checked.
  AccessId access(const Actor& actor, const Access& access);
  /// Each of the actor's lanes reads the range, or its first lane writes it.
  AccessId access(const Actor& actor, const Traits& traits, Range range,
                  CompletionId completion = noCompletion);

  /// For when every access to shared memory so far is ordered before all that will follow, and no
  /// other unit or proxy can come to need them. It only saves time.
  void forgetAccesses() { shared_.forgetAccesses(); }

  /// Bytes in a row that threads have stored and not read back: the likely size of a bulk store.
  struct Staged {
    std::uint32_t inAll = 0;
    /// Up to the last that the same instruction stored as the first. Those are one tile.
    std::uint32_t byOneInstruction = 0;
  };
  Staged stagedBytes(Address start, std::uint32_t limit) const;

  /// See `Shadow::lastWrite`. It may name the wrong access once accesses have been forgotten.
  std::optional<AccessId> lastWrite(Space space, Address address) const {
    return (space == Space::Shared ? shared_ : tensor_).lastWrite(address);
  }

  AccessRecord& record(AccessId access) { return history_.records[access]; }
  const AccessHistory& history() const { return history_; }
  std::size_t accessCount() const { return history_.records.size(); }

private:
  void remember(const Actor& actor, const Access& access);
  std::span<const Range> rangesOf(const Actor& actor, const Access& access);

  const Config& config_;
  Threads& threads_;
  Lifetimes& lifetimes_;
  AccessHistory history_;
  Shadow shared_;
  Shadow tensor_;
  ConflictJudge judge_;
  std::array<Range, warpSize> laneRanges_;
};

} // namespace warplint::sync
