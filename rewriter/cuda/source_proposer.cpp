#include "rewriter/cuda/source_proposer.h"

#include "rewriter/cuda/spelling.h"
#include "rewriter/narrowing.h"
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

/// A seam is weighed against this many conflicts on each side, which keeps the cost linear.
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

void keepBest(std::vector<Seam>& seams) {
  std::vector<Seam> best;
  for (const Seam& seam : seams)
    if (best.size() < placesPerRemedy && !llvm::is_contained(best, seam))
      best.push_back(seam);
  seams = std::move(best);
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
      return narrowInSource(code_, diagnosis_, finding, files_);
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
    for (const Seam& seam : seamsFor(remedy, conflict, span)) {
      const std::size_t first = fixes.size();
      for (const ptx::Addition& addition : additions)
        fixes.push_back(speller_.add(addition, seam));
      // The branch may pick a warp role, or be one that all threads take. A kernel with mbarriers
      // is the likelier to have roles.
      const bool mayBeInRole =
          remedy == Remedy::BlockBarrier && seam.spot.depthIn(Kind::Branch) > 0;
      if (const auto barrier = mayBeInRole ? ptx::newRoleBarrier(code_, conflict) : std::nullopt)
        fixes.insert(conflict.kernel->mbarriers.empty() ? fixes.end() : fixes.begin() + first,
                     speller_.add(*barrier, seam));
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
    std::vector<Seam> seams;
    seams.reserve(spots.size());
    for (const Spot& spot : spots)
      seams.push_back({spot, repair.place == Place::AfterEach ? Side::After : Side::Before});
    keepBest(seams);
    std::vector<Fix> fixes;
    fixes.reserve(seams.size());
    for (const Seam& seam : seams)
      fixes.push_back(speller_.add(repair.addition, seam));
    return fixes;
  }

  std::vector<Seam> seamsFor(Remedy remedy, const Conflict& conflict, const Span& span) const {
    std::vector<Seam> seams;
    if (isBarrier(remedy)) {
      seams = barrierSeams(remedy, span);
      if (speaksForOthers(conflict))
        llvm::append_range(seams, seamsAfterFirst(remedy, span));
    } else if (remedy == Remedy::WgmmaFence) {
      seams = seamsBeforeSecond(span);
    } else if (ptx::queueOf(remedy)) {
      seams = seamsBeforeReleases(conflict);
      llvm::append_range(seams, seamsBeforeSecond(span));
    } else {
      seams = seamsAfterFirst(remedy, span);
    }
    keepBest(seams);
    return seams;
  }

  std::span<const Need> needsNear(const Span& span) const {
    const auto middle = std::ranges::lower_bound(
        needs_, placeOf(span), {}, [](const Need& need) { return placeOf(need.span); });
    return {middle - std::min(neighboursToServe, middle - needs_.begin()),
            middle + std::min(neighboursToServe, needs_.end() - middle)};
  }

  /// The seams of every conflict that part this one too: a shared one makes one fix of two.
  std::vector<Seam> sharedSeams(const Span& span) const {
    std::vector<Seam> seams = span.seams();
    for (const Need& need : needsNear(span))
      for (const Seam& seam : need.span.seams())
        if (span.isPartedBy(seam) && !llvm::is_contained(seams, seam))
          seams.push_back(seam);
    return seams;
  }

  std::ptrdiff_t mendedAt(const Seam& seam, Remedy remedy, const Span& span) const {
    return llvm::count_if(needsNear(span), [&](const Need& need) {
      return llvm::is_contained(need.remedies, remedy) && need.span.isPartedBy(seam);
    });
  }

  /// Outside branches, where all threads come. Then as late as can be, so that it follows any wait
  /// or fence; across a back edge that is the end of the body.
  std::vector<Seam> barrierSeams(Remedy remedy, const Span& span) const {
    std::vector<Seam> seams = sharedSeams(span);
    if (span.joinsRoles())
      std::erase_if(seams, [](const Seam& seam) { return seam.spot.depthIn(Kind::Branch) > 0; });
    sortByKey(seams, [&](const Seam& seam) {
      return std::tuple(*span.distanceOf(seam), seam.spot.depthIn(Kind::Branch),
                        -mendedAt(seam, remedy, span), seam.spot.depthIn(Kind::Loop),
                        ~seam.offset());
    });
    return seams;
  }

  /// Soon after the first party, but out of the loops that the second is not in. A role releases
  /// its buffer inside its loop.
  std::vector<Seam> seamsAfterFirst(Remedy remedy, const Span& span) const {
    std::vector<Seam> seams = sharedSeams(span);
    sortByKey(seams, [&](const Seam& seam) {
      const unsigned loops = seam.spot.depthIn(Kind::Loop);
      return std::tuple(*span.distanceOf(seam), seam.side != Side::After,
                        span.joinsRoles() && loops == 0, -mendedAt(seam, remedy, span), loops,
                        seam.spot.depthIn(Kind::Branch), seam.offset());
    });
    return seams;
  }

  static std::vector<Seam> seamsBeforeSecond(const Span& span) {
    std::vector<Seam> seams = span.seams();
    std::erase_if(seams, [](const Seam& seam) { return seam.side != Side::Before; });
    sortByKey(seams, [&](const Seam& seam) {
      return std::tuple(*span.distanceOf(seam), seam.spot.depthIn(Kind::Loop), ~seam.offset());
    });
    return seams;
  }

  /// A wait tells only its own thread, so it is of most use just before a barrier or an arrival.
  std::vector<Seam> seamsBeforeReleases(const Conflict& conflict) const {
    std::vector<Seam> seams;
    const std::vector<const exec::Site*> releases = conflict.releases();
    for (const exec::Site* release : llvm::reverse(releases)) {
      const std::vector<Spot> spots = spotsOf(release->frames, files_);
      if (spots.empty() || (release != releases.front() && release != releases.back()))
        continue;
      Seam seam{spots.front(), Side::Before};
      while (seam.needsBraces() && seam.spot.parent().kind == Kind::Branch)
        seam.spot.path.pop_back();
      seams.push_back(seam);
    }
    return seams;
  }

  /// The wait must run once a phase, and it is not known which loop round the second party that is.
  std::vector<Fix> phaseWaits(const Conflict& conflict, const Span& span) const {
    if (span.second().empty())
      return {};
    std::vector<Seam> seams;
    for (Spot spot = span.second().front(); spot.path.size() >= 2; spot.path.pop_back()) {
      const unsigned loops = spot.depthIn(Kind::Loop);
      const bool isBody = spot.statement().kind == Kind::Block;
      if (!isBody && (seams.empty() || loops < seams.back().spot.depthIn(Kind::Loop)))
        seams.push_back({spot, Side::Before});
    }
    const unsigned runLoops = std::max<unsigned>(conflict.hazard->at.trips.depth, 1);
    sortByKey(seams, [&](const Seam& seam) { return seam.spot.depthIn(Kind::Loop) > runLoops; });
    keepBest(seams);
    std::vector<Fix> fixes;
    for (const ptx::CountedWait& wait : ptx::countedWaitsFor(conflict))
      for (const Seam& seam : seams)
        fixes.push_back(speller_.add(wait, seam));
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
