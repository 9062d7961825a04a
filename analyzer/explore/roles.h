// What a kernel uses each input for, as its conditions show: a size and its tile, a bound on the
// threads, or a mode.
#pragma once

#include "analyzer/explore/tape.h"
#include "analyzer/explore/trace.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint::explore {

/// How far a value is from one that any host may pass.
enum class Oddity : std::uint8_t {
  /// A whole number of tiles, at least one; or any value of a mode.
  None,
  /// A block other than the first, in a kernel whose sizes say which blocks have work.
  LaterBlock,
  Ragged,
  BelowOneTile,
  Empty,
  Negative,
};

class Roles {
public:
  Roles(const Program& program, Terms& terms, const exec::Inputs& inputs)
      : program_(program), terms_(terms), inputs_(inputs) {}

  /// `values` are those of the run.
  void learn(const Trace& trace, const Values& values);

  /// It counts a loop's trips, is cut into tiles, or bounds the threads.
  bool isSize(InputId input) const;
  bool countsTrips(InputId input) const { return roleOf(input).stride != 0; }
  bool boundsThreads(InputId input) const { return roleOf(input).boundsThreads; }
  /// It is compared with the block's index, so it is a size of the whole problem.
  bool boundsGrid(InputId input) const { return roleOf(input).boundsGrid; }
  /// Something that steers is divided by it, or shifted down by it: the larger, the less work.
  bool splitsWork(InputId input) const { return splitters_ & exec::taintOf(input); }
  /// The input in memory that ends the range which this one starts.
  std::optional<InputId> endOf(InputId input) const { return roleOf(input).end; }
  /// The least size that every division and stride of the kernel takes whole.
  std::int64_t tileOf(InputId input) const;

  Oddity oddityOf(InputId input, std::int64_t value) const;
  /// The nearest value with no oddity, and with no less work.
  std::int64_t rounded(InputId input, std::int64_t value) const;

private:
  struct Role {
    std::int64_t divisor = 1;
    /// 0 if it bounds no loop. An unrolled loop and its remainder share the source's stride.
    std::int64_t stride = 0;
    bool boundsThreads = false;
    bool boundsGrid = false;
    /// It is taken from another input, as the start of a range is from its end.
    bool isStart = false;
    std::optional<InputId> end;
  };

  Role roleOf(InputId input) const { return roles_.lookup(input); }
  /// Calls `visit(input, divisor)` for each input that `term` grows with as `input / divisor`.
  template <typename Visit> void forAddends(TermId term, double divisor, Visit visit) const;
  void learnComparison(TermId comparison);
  void learnSplitters(TermId comparison);
  void learnStride(TermId first, TermId second, const Values& values);

  const Program& program_;
  Terms& terms_;
  const exec::Inputs& inputs_;
  llvm::DenseMap<InputId, Role> roles_;
  Taint splitters_ = 0;
  llvm::DenseSet<TermId> seen_;
  llvm::DenseSet<TermId> seenParts_;
  llvm::DenseSet<std::pair<TermId, TermId>> seenPairs_;
};

} // namespace warplint::explore
