#include "analyzer/ptx/check/launch.h"

#include "analyzer/ptx/check/pinning.h"
#include "analyzer/ptx/check/shapes.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

/// Faults that a wrong shape gives at once.
bool fitsShape(const Explored& explored) {
  const auto isStructural = [](const exec::WitnessedHazard& found) {
    const sync::Hazard& hazard = found.hazard;
    return hazard.guesses.empty() && hazard.pattern != sync::Pattern::PhaseOverrun &&
           (hazard.fault == sync::Fault::Deadlock || hazard.fault == sync::Fault::OutOfBounds ||
            hazard.pattern == sync::Pattern::NeverInitialised);
  };
  return explored.outcome != exec::Outcome::Hung && !explored.missingCta &&
         llvm::none_of(explored.hazards, isStructural);
}

std::size_t alarmsOf(const Explored& explored) {
  return llvm::count_if(explored.hazards, [](const exec::WitnessedHazard& found) {
    return found.hazard.level() > sync::Level::Strict;
  });
}

/// One warp alone would hide every race between warps, so it is the last resort.
auto meritOf(const Launched& launched) {
  const Explored& explored = launched.explored;
  return std::tuple(fitsShape(explored), !explored.missingCta, explored.reached,
                    launched.shapes.threads.count() > sync::warpSize, alarmsOf(explored) == 0);
}

class LaunchFinder {
public:
  LaunchFinder(const Kernel& kernel, const Launch& launch, const SourceText& source, bool strict)
      : kernel_(kernel), launch_(launch), source_(source), strict_(strict), codes_(kernel),
        threads_(threadChoices(kernel, launch)), clusters_(clusterChoices(kernel, launch)) {}

  Launched run() {
    std::optional<Launched> best;
    for (const Dim3& threads : threads_.shapes) {
      Launched candidate = withBestCluster(threads);
      if (!best || meritOf(candidate) > meritOf(*best))
        best = std::move(candidate);
      const Explored& explored = best->explored;
      if (fitsShape(explored) && alarmsOf(explored) == 0 && explored.unreached.empty() &&
          explored.reached >= codes_.get(Purpose::Check, codes_.tracking).goals)
        break;
    }
    best->guessedThreads = !threads_.isStated;
    return std::move(*best);
  }

private:
  /// The first cluster that fits. If none does, the kernel is wrong or needs a shape that was not
  /// tried; only if it asks for no other CTA can the first be told from the second.
  Launched withBestCluster(const Dim3& threads) {
    std::optional<Launched> fallback;
    for (const Dim3& cluster : clusters_.shapes) {
      Launched candidate{{threads, cluster}};
      candidate.explored = exploreAt(candidate.shapes);
      candidate.guessedCluster = !clusters_.isStated && cluster.count() > 1;
      if (clusters_.isStated || fitsShape(candidate.explored))
        return candidate;
      if (!fallback || (fallback->explored.missingCta && !candidate.explored.missingCta))
        fallback = std::move(candidate);
    }
    fallback->clusterUnknown = fallback->guessedCluster || fallback->explored.missingCta;
    return std::move(*fallback);
  }

  Explored exploreAt(const Shapes& shapes) {
    Session session{.kernel = kernel_,
                    .source = source_,
                    .launch = launch_,
                    .shapes = shapes,
                    .strict = strict_};
    session.isPinned = [this](InstructionId load, InstructionId release) {
      const auto [entry, isNew] = pinned_.try_emplace({load, release});
      if (isNew)
        entry->second = isPinned(kernel_, load, release);
      return entry->second;
    };
    return explore(session, codes_);
  }

  const Kernel& kernel_;
  const Launch& launch_;
  const SourceText& source_;
  bool strict_;
  CodeCache codes_;
  ShapeChoices threads_;
  ShapeChoices clusters_;
  std::map<std::pair<InstructionId, InstructionId>, bool> pinned_;
};

} // namespace

Launched exploreBestLaunch(const Kernel& kernel, const Launch& launch, const SourceText& source,
                           bool strict) {
  return LaunchFinder(kernel, launch, source, strict).run();
}

} // namespace warplint::ptx
