// The decisions that inputs steered in one run, in the order in which each warp made them.
#pragma once

#include "analyzer/explore/program.h"
#include "analyzer/explore/terms.h"

namespace warplint::explore {

using EntryId = std::uint32_t;
constexpr EntryId noEntry = ~EntryId{0};

/// One warp's stay in a loop.
struct LoopEntry {
  LoopId loop = noLoop;
  sync::WarpId warp = 0;
  /// Those that it started.
  std::uint32_t trips = 1;
  /// In the loop round this one.
  EntryId parent = noEntry;
  std::uint32_t parentTrip = 0;
};

struct Decision {
  PointId branch = noPoint;
  sync::WarpId warp = 0;
  TermId condition = noTerm;
  /// The lanes that went each way.
  std::array<sync::LaneMask, 2> lanes{};
  /// In the innermost loop round the branch.
  EntryId entry = noEntry;
  std::uint32_t trip = 0;
};

/// What must hold in every lane of every launch: an assertion, or a promise to the compiler.
struct Requirement {
  Literal literal;
  sync::LaneMask lanes = 0;
};

/// A target records the warps of its choice, at least one of each role. Long runs repeat
/// themselves, so only their first entries and trips are kept.
class Trace {
public:
  explicit Trace(const Program& program) : program_(&program) {}

  void enterLoop(sync::WarpId warp, LoopId loop);
  /// `trip` is counted from 0.
  void startTrip(sync::WarpId warp, LoopId loop, std::uint32_t trip);
  void decide(sync::WarpId warp, PointId branch, TermId condition, sync::LaneMask lanes,
              sync::LaneMask holding);
  void require(Requirement requirement);
  /// Runs are of more use if this holds, as when a pointer that may be shared is.
  void wish(Requirement wish);

  const std::vector<LoopEntry>& entries() const { return entries_; }
  const std::vector<Decision>& decisions() const { return decisions_; }
  const std::vector<Requirement>& requirements() const { return requirements_; }

  const std::vector<Requirement>& wishes() const { return wishes_; }

private:
  struct Place {
    EntryId entry = noEntry;
    std::uint32_t trip = 0;
    unsigned entries = 0;
  };

  const Program* program_;
  llvm::DenseMap<std::pair<sync::WarpId, LoopId>, Place> places_;
  std::vector<LoopEntry> entries_;
  std::vector<Decision> decisions_;
  std::vector<Requirement> requirements_;
  std::vector<Requirement> wishes_;
};

} // namespace warplint::explore
