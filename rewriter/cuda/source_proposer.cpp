#include "rewriter/cuda/source_proposer.h"

#include "rewriter/cuda/spelling.h"
#include "rewriter/ptx/barriers.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::cuda {
namespace {

using Kind = Statement::Kind;

/// Each candidate costs a compile, so a remedy gets only its best few places.
constexpr std::size_t placesPerRemedy = 3;

void keepBest(std::vector<Gap>& gaps) {
  std::vector<Gap> best;
  for (const Gap& gap : gaps)
    if (best.size() < placesPerRemedy && !llvm::is_contained(best, gap))
      best.push_back(gap);
  gaps = std::move(best);
}

class SourceProposer : public Proposer {
public:
  SourceProposer(const SourceText& ptx, const driver::Diagnosis& diagnosis, FileLookup files)
      : code_(ptx), diagnosis_(diagnosis), files_(std::move(files)) {
    for (const Conflict& conflict : allConflicts(diagnosis)) {
      const std::vector<Remedy> remedies = remediesFor(conflict);
      Span span(conflict, files_);
      // Unrolled copies would outvote everything else.
      const auto isCopy = [&](const Need& need) {
        return need.span.first() == span.first() && need.span.second() == span.second() &&
               need.remedies == remedies;
      };
      if (llvm::none_of(needs_, isCopy))
        needs_.push_back({std::move(span), remedies});
    }
  }

  std::vector<Fix> propose(std::size_t finding) override {
    const std::vector<Conflict> conflicts = conflictsOf(diagnosis_, finding);
    if (conflicts.empty())
      return {};
    std::vector<std::vector<Fix>> byRemedy;
    for (const Remedy remedy : remediesFor(conflicts))
      byRemedy.push_back(candidates(remedy, remedy == Remedy::PhaseWait ? ptx::guideOf(conflicts)
                                                                        : conflicts.front()));
    return interleave(std::move(byRemedy));
  }

private:
  struct Need {
    Span span;
    std::vector<Remedy> remedies;
  };

  std::vector<Fix> candidates(Remedy remedy, const Conflict& conflict) const {
    const Span span(isBarrier(remedy) ? ptx::inCodeOrder(code_, conflict) : conflict, files_);
    if (remedy == Remedy::PhaseWait)
      return phaseWaits(conflict, span);
    if (remedy == Remedy::MapAcquire)
      return span.second().empty() ? std::vector<Fix>()
                                   : acquireMap({span.second().front(), Side::Before});
    std::vector<ptx::Addition> additions = ptx::additionsFor(remedy, conflict);
    std::vector<Fix> fixes;
    if (remedy == Remedy::BlockBarrier && spansRoles(conflict) && span.joinsRoles())
      for (const ptx::Addition& barrier :
           ptx::partnerBarriers(code_.pointOf(*conflict.first), ptx::Direction::Forward))
        fixes.push_back(add(barrier, {span.second().front(), Side::Before}));
    for (const Gap& gap : gapsFor(remedy, conflict, span)) {
      const bool inRole = remedy == Remedy::BlockBarrier && gap.spot.depthIn(Kind::Branch) > 0;
      if (const auto barrier = inRole ? ptx::newRoleBarrier(code_, conflict) : std::nullopt)
        fixes.push_back(add(*barrier, gap));
      else
        for (const ptx::Addition& addition : additions)
          fixes.push_back(add(addition, gap));
    }
    return fixes;
  }

  std::vector<Gap> gapsFor(Remedy remedy, const Conflict& conflict, const Span& span) const {
    std::vector<Gap> gaps;
    if (isBarrier(remedy)) {
      gaps = barrierGaps(remedy, span);
      if (speaksForOthers(conflict))
        llvm::append_range(gaps, gapsAfterFirst(remedy, span));
    } else if (remedy == Remedy::WgmmaFence) {
      gaps = gapsBeforeSecond(span);
    } else if (ptx::queueOf(remedy)) {
      gaps = gapsBeforeReleases(conflict);
      llvm::append_range(gaps, gapsBeforeSecond(span));
    } else {
      gaps = gapsAfterFirst(remedy, span);
    }
    keepBest(gaps);
    return gaps;
  }

  /// The gaps of every conflict that part this one too: a shared one makes one fix of two.
  std::vector<Gap> sharedGaps(const Span& span) const {
    std::vector<Gap> gaps = span.gaps();
    for (const Need& need : needs_)
      for (const Gap& gap : need.span.gaps())
        if (span.isPartedBy(gap) && !llvm::is_contained(gaps, gap))
          gaps.push_back(gap);
    return gaps;
  }

  std::ptrdiff_t mendedAt(const Gap& gap, Remedy remedy) const {
    return llvm::count_if(needs_, [&](const Need& need) {
      return llvm::is_contained(need.remedies, remedy) && need.span.isPartedBy(gap);
    });
  }

  /// Outside branches, where all threads come. Then as late as can be, so that it follows any wait
  /// or fence; across a back edge that is the end of the body.
  std::vector<Gap> barrierGaps(Remedy remedy, const Span& span) const {
    std::vector<Gap> gaps = sharedGaps(span);
    if (span.joinsRoles())
      std::erase_if(gaps, [](const Gap& gap) { return gap.spot.depthIn(Kind::Branch) > 0; });
    sortByKey(gaps, [&](const Gap& gap) {
      return std::tuple(*span.distanceOf(gap), gap.spot.depthIn(Kind::Branch),
                        -mendedAt(gap, remedy), gap.spot.depthIn(Kind::Loop), ~gap.offset());
    });
    return gaps;
  }

  /// Soon after the first party, but out of the loops that the second is not in. A role releases
  /// its buffer inside its loop.
  std::vector<Gap> gapsAfterFirst(Remedy remedy, const Span& span) const {
    std::vector<Gap> gaps = sharedGaps(span);
    sortByKey(gaps, [&](const Gap& gap) {
      const unsigned loops = gap.spot.depthIn(Kind::Loop);
      return std::tuple(*span.distanceOf(gap), gap.side != Side::After,
                        span.joinsRoles() && loops == 0, -mendedAt(gap, remedy), loops,
                        gap.spot.depthIn(Kind::Branch), gap.offset());
    });
    return gaps;
  }

  static std::vector<Gap> gapsBeforeSecond(const Span& span) {
    std::vector<Gap> gaps = span.gaps();
    std::erase_if(gaps, [](const Gap& gap) { return gap.side != Side::Before; });
    sortByKey(gaps, [&](const Gap& gap) {
      return std::tuple(*span.distanceOf(gap), gap.spot.depthIn(Kind::Loop), ~gap.offset());
    });
    return gaps;
  }

  /// A wait tells only its own thread, so it is of most use just before a barrier or an arrival.
  std::vector<Gap> gapsBeforeReleases(const Conflict& conflict) const {
    std::vector<Gap> gaps;
    const std::vector<const exec::Site*> releases = conflict.releases();
    for (const exec::Site* release : llvm::reverse(releases)) {
      const std::vector<Spot> spots = spotsOf(*release, files_);
      if (spots.empty() || (release != releases.front() && release != releases.back()))
        continue;
      Gap gap{spots.front(), Side::Before};
      while (gap.needsBraces() && gap.spot.parent().kind == Kind::Branch)
        gap.spot.path.pop_back();
      gaps.push_back(gap);
    }
    return gaps;
  }

  /// The wait must run once a phase, and it is not known which loop round the second party that is.
  std::vector<Fix> phaseWaits(const Conflict& conflict, const Span& span) const {
    if (span.second().empty())
      return {};
    std::vector<Gap> gaps;
    for (Spot spot = span.second().front(); spot.path.size() >= 2; spot.path.pop_back()) {
      const unsigned loops = spot.depthIn(Kind::Loop);
      const bool isBody = spot.statement().kind == Kind::Block;
      if (!isBody && (gaps.empty() || loops < gaps.back().spot.depthIn(Kind::Loop)))
        gaps.push_back({spot, Side::Before});
    }
    const unsigned runLoops = std::max<unsigned>(conflict.hazard->at.trips.depth, 1);
    sortByKey(gaps, [&](const Gap& gap) { return gap.spot.depthIn(Kind::Loop) > runLoops; });
    keepBest(gaps);
    std::vector<Fix> fixes;
    for (const ptx::CountedWait& wait : ptx::countedWaitsFor(conflict))
      for (const Gap& gap : gaps)
        fixes.push_back(add(wait, gap));
    return fixes;
  }

  ptx::Code code_;
  const driver::Diagnosis& diagnosis_;
  FileLookup files_;
  std::vector<Need> needs_;
};

} // namespace

std::unique_ptr<Proposer> makeProposer(const SourceText& ptx, const driver::Diagnosis& diagnosis,
                                       FileLookup files) {
  return std::make_unique<SourceProposer>(ptx, diagnosis, std::move(files));
}

} // namespace warplint::rewriter::cuda
