#include "rewriter/ptx/group_waits.h"

#include "rewriter/lines.h"
#include "rewriter/ptx/insertion.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

/// How many of the waits before a conflict are suspected of being too lax.
constexpr std::size_t waitsToSuspect = 2;

Op waitOf(Remedy remedy) {
  if (remedy == Remedy::CpAsyncWait)
    return Op::CpAsyncWait;
  return remedy == Remedy::BulkWait ? Op::BulkWait : Op::WgmmaWait;
}

std::int64_t countOf(const InsertionPoint& wait) {
  return wait.body->operand(wait.index, 0).value;
}

class WaitProposer {
public:
  WaitProposer(const Placer& placer, std::span<const Conflict> conflicts, Remedy remedy)
      : placer_(placer), conflicts_(conflicts), remedy_(remedy),
        // A thread's own registers need no release.
        deadline_(conflicts.front().hazard->pattern == sync::Pattern::RegisterInFlight
                      ? Deadline::SecondParty
                      : Deadline::LastRelease) {}

  /// A lower count comes first, unless it would stall a loop for the sake of code after the loop.
  std::vector<Fix> propose() const {
    std::vector<std::vector<Fix>> lists{lowerCounts(), newWaits()};
    const InsertionPoint end = placer_.deadlineOf(conflicts_.front(), deadline_);
    const std::vector<InsertionPoint> waits = waitsBefore(conflicts_.front());
    if (!waits.empty() && runsMoreOften(waits.front(), end)) {
      llvm::append_range(lists[1], lists[0]);
      return lists[1];
    }
    return interleave(std::move(lists));
  }

private:
  /// A release is often left to one lane, so only a use of registers is known to be rarer for being
  /// in a branch.
  bool runsMoreOften(const InsertionPoint& wait, const InsertionPoint& end) const {
    const FlowGraph& flow = wait.body->flow;
    const LoopId loop = wait.body->block(wait.block).loop;
    if (loop == noIndex || wait.body != end.body)
      return false;
    return !flow.isInLoop(end.block, loop) ||
           (deadline_ == Deadline::SecondParty && !flow.postDominates(end.block, wait.block));
  }

  /// The waits with a count that can go down, after the first party and nearest the deadline first.
  std::vector<InsertionPoint> waitsBefore(const Conflict& conflict) const {
    if (!conflict.first)
      return {};
    const InsertionPoint start = placer_.code().pointOf(*conflict.first);
    const InsertionPoint end = placer_.deadlineOf(conflict, deadline_);
    const Body& body = *start.body;
    const auto isLax = [&](InstructionId id) {
      return body[id].op == waitOf(remedy_) && countOf(InsertionPoint::before(body, id)) > 0;
    };
    std::vector<InstructionId> found = nearest(start, Direction::Forward, isLax);
    if (end.body == &body) {
      const std::vector<InstructionId> behind = nearest(end, Direction::Backward, isLax);
      sortByKey(found, [&](InstructionId id) { return llvm::find(behind, id) - behind.begin(); });
    }
    std::vector<InsertionPoint> waits;
    waits.reserve(found.size());
    for (const InstructionId id : found)
      waits.push_back(InsertionPoint::before(body, id));
    return waits;
  }

  Fix lower(const std::vector<InsertionPoint>& waits, std::int64_t count) const {
    Fix fix{"Lower the count of `" + std::string(waits.front().instruction().opcode->spelling) +
            "` to " + std::to_string(count)};
    for (const InsertionPoint& wait : waits)
      if (countOf(wait) > count)
        fix.edits.push_back(replace(wait.body->source, wait.body->operandRange(wait.index, 0),
                                    std::to_string(count)));
    return fix;
  }

  /// One wait alone, then with the waits of the other conflicts, which are its unrolled copies.
  std::vector<Fix> lowerCounts() const {
    std::vector<std::vector<InsertionPoint>> sets;
    for (const InsertionPoint& wait : waitsBefore(conflicts_.front()))
      if (sets.size() < waitsToSuspect)
        sets.push_back({wait});
    if (sets.empty())
      return {};
    std::vector<InsertionPoint> copies;
    for (const Conflict& conflict : conflicts_)
      if (const std::vector<InsertionPoint> waits = waitsBefore(conflict);
          !waits.empty() && !llvm::is_contained(copies, waits.front()))
        copies.push_back(waits.front());
    sets.insert(sets.begin() + 1, copies);

    std::vector<std::vector<Fix>> bySet;
    for (const std::vector<InsertionPoint>& waits : sets) {
      const std::int64_t present = countOf(waits.front());
      bySet.push_back({lower(waits, present - 1)});
      for (const std::uint64_t count : waitCountsFor(conflicts_.front()))
        if (std::cmp_less(count, present))
          bySet.back().push_back(lower(waits, count));
    }
    return interleave(std::move(bySet));
  }

  std::vector<Fix> newWaits() const {
    const bool converged = remedy_ == Remedy::WgmmaWait;
    const Conflict& tightest = *llvm::min_element(conflicts_, [](const auto& a, const auto& b) {
      return a.hazard->fittingCount < b.hazard->fittingCount;
    });
    std::vector<Fix> fixes;
    for (const std::vector<InsertionPoint>& points :
         placer_.plans(conflicts_, remedy_,
                       {{deadline_, Lean::Late, converged},
                        {Deadline::FirstRelease, Lean::Late, converged},
                        {Deadline::SecondParty, Lean::Late, converged}}))
      for (const Addition& wait : additionsFor(remedy_, tightest))
        fixes.push_back(addAt(points, wait));
    return fixes;
  }

  const Placer& placer_;
  std::span<const Conflict> conflicts_;
  Remedy remedy_;
  Deadline deadline_;
};

} // namespace

std::vector<Fix> proposeGroupWaits(const Placer& placer, std::span<const Conflict> conflicts,
                                   Remedy remedy) {
  return WaitProposer(placer, conflicts, remedy).propose();
}

} // namespace warplint::rewriter::ptx
