#include "rewriter/cuda/source_proposer.h"

#include "rewriter/cuda/spelling.h"
#include "rewriter/ptx/barriers.h"
#include "rewriter/ptx/global_order.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warplint::rewriter::cuda {
namespace {

using Kind = Statement::Kind;

/// Each candidate costs a compile, so a remedy gets only its best few places.
constexpr std::size_t placesPerRemedy = 3;

/// A gap is weighed against this many conflicts on each side, which keeps the cost linear.
constexpr std::ptrdiff_t neighboursToServe = 16;

using Statements = std::vector<const Statement*>;

Statements statementsOf(const std::vector<Spot>& spots) {
  Statements statements;
  statements.reserve(spots.size());
  for (const Spot& spot : spots)
    statements.push_back(&spot.statement());
  return statements;
}

std::pair<std::string_view, std::size_t> placeOf(const Span& span) {
  if (span.second().empty())
    return {};
  return {span.second().front().file->text.name(), span.second().front().statement().range.begin};
}

void keepBest(std::vector<Gap>& gaps) {
  std::vector<Gap> best;
  for (const Gap& gap : gaps)
    if (best.size() < placesPerRemedy && !llvm::is_contained(best, gap))
      best.push_back(gap);
  gaps = std::move(best);
}

class SourceProposer : public Proposer {
public:
  SourceProposer(const ptx::Code& code, const driver::Diagnosis& diagnosis, FileLookup files,
                 std::vector<std::string> architectures)
      : code_(code), diagnosis_(diagnosis), files_(std::move(files)),
        speller_(std::move(architectures)) {
    // Unrolled copies would outvote everything else.
    std::set<std::tuple<Statements, Statements, std::vector<Remedy>>> seen;
    for (const Conflict& conflict : allConflicts(diagnosis)) {
      Need need{Span(conflict, files_), remediesFor(conflict)};
      if (seen.emplace(statementsOf(need.span.first()), statementsOf(need.span.second()),
                       need.remedies)
              .second)
        needs_.push_back(std::move(need));
    }
    std::ranges::stable_sort(needs_, {}, [](const Need& need) { return placeOf(need.span); });
  }

  std::vector<Fix> propose(std::size_t finding) override {
    const std::vector<Conflict> conflicts = conflictsOf(diagnosis_, finding);
    if (conflicts.empty())
      return {};
    if (const auto repair = ptx::globalRepairOf(conflicts.front()))
      return candidates(*repair);
    if (const auto withFlag = ptx::conflictWithFlag(conflicts.front()))
      return candidates(Remedy::BlockBarrier, *withFlag);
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
                                   : speller_.acquireMap({span.second().front(), Side::Before});
    std::vector<ptx::Addition> additions = ptx::additionsFor(remedy, conflict);
    std::vector<Fix> fixes;
    if (remedy == Remedy::BlockBarrier && spansRoles(conflict) && span.joinsRoles())
      for (const ptx::Addition& barrier :
           ptx::partnerBarriers(code_.pointOf(*conflict.first), ptx::Direction::Forward))
        fixes.push_back(speller_.add(barrier, {span.second().front(), Side::Before}));
    for (const Gap& gap : gapsFor(remedy, conflict, span)) {
      const bool inRole = remedy == Remedy::BlockBarrier && gap.spot.depthIn(Kind::Branch) > 0;
      if (const auto barrier = inRole ? ptx::newRoleBarrier(code_, conflict) : std::nullopt)
        fixes.push_back(speller_.add(*barrier, gap));
      else
        for (const ptx::Addition& addition : additions)
          fixes.push_back(speller_.add(addition, gap));
    }
    return fixes;
  }

  std::vector<Fix> candidates(const ptx::GlobalRepair& repair) const {
    using Place = ptx::GlobalRepair::Place;
    if (repair.sites.empty())
      return {};
    std::vector<Spot> spots = spotsOf(repair.sites.front()->frames, files_);
    // A statement of the kernel's own body comes before all that follows it, on every path.
    if (repair.place == Place::BeforeAll && !spots.empty()) {
      spots.resize(1);
      while (spots.front().path.size() > 2)
        spots.front().path.pop_back();
    }
    std::vector<Gap> gaps;
    gaps.reserve(spots.size());
    for (const Spot& spot : spots)
      gaps.push_back({spot, repair.place == Place::AfterEach ? Side::After : Side::Before});
    keepBest(gaps);
    std::vector<Fix> fixes;
    fixes.reserve(gaps.size());
    for (const Gap& gap : gaps)
      fixes.push_back(speller_.add(repair.addition, gap));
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

  std::span<const Need> needsNear(const Span& span) const {
    const auto middle = std::ranges::lower_bound(
        needs_, placeOf(span), {}, [](const Need& need) { return placeOf(need.span); });
    return {middle - std::min(neighboursToServe, middle - needs_.begin()),
            middle + std::min(neighboursToServe, needs_.end() - middle)};
  }

  /// The gaps of every conflict that part this one too: a shared one makes one fix of two.
  std::vector<Gap> sharedGaps(const Span& span) const {
    std::vector<Gap> gaps = span.gaps();
    for (const Need& need : needsNear(span))
      for (const Gap& gap : need.span.gaps())
        if (span.isPartedBy(gap) && !llvm::is_contained(gaps, gap))
          gaps.push_back(gap);
    return gaps;
  }

  std::ptrdiff_t mendedAt(const Gap& gap, Remedy remedy, const Span& span) const {
    return llvm::count_if(needsNear(span), [&](const Need& need) {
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
                        -mendedAt(gap, remedy, span), gap.spot.depthIn(Kind::Loop), ~gap.offset());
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
                        span.joinsRoles() && loops == 0, -mendedAt(gap, remedy, span), loops,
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
      const std::vector<Spot> spots = spotsOf(release->frames, files_);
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
        fixes.push_back(speller_.add(wait, gap));
    return fixes;
  }

  const ptx::Code& code_;
  const driver::Diagnosis& diagnosis_;
  FileLookup files_;
  Speller speller_;
  /// In the order of their second parties in the text.
  std::vector<Need> needs_;
};

} // namespace

std::unique_ptr<Proposer> makeProposer(const ptx::Code& code, const driver::Diagnosis& diagnosis,
                                       FileLookup files, std::vector<std::string> architectures) {
  return std::make_unique<SourceProposer>(code, diagnosis, std::move(files),
                                          std::move(architectures));
}

} // namespace warplint::rewriter::cuda
