#include "analyzer/ptx/check/launch.h"

#include "analyzer/ptx/check/pinning.h"
#include "analyzer/ptx/check/shapes.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

/// No further shape is explored once this much has been spent.
constexpr std::uint64_t mostStepsOnShapes = 4'000'000;
constexpr std::size_t mostClusterShapes = 2;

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
    if (threads_.isStated && clusters_.isStated)
      consider({threads_.shapes[0], clusters_.shapes[0]});
    else
      tryLikelyShapes();

    best_->guessedThreads = !threads_.isStated;
    best_->guessedCluster = !clusters_.isStated && best_->shapes.cluster.count() > 1;
    // If no cluster fits, the kernel is wrong or needs a shape that was not tried. Only where it
    // asks for no other CTA can the first be told from the second.
    best_->clusterUnknown = !clusters_.isStated && !fitsShape(best_->explored) &&
                            (best_->guessedCluster || best_->explored.missingCta);
    return std::move(*best_);
  }

private:
  bool isSettled(const Explored& explored) {
    const bool isWhole = explored.reached >= codes_.get(Purpose::Check).goals;
    return fitsShape(explored) && (threads_.isStated || (isWhole && alarmsOf(explored) == 0));
  }

  /// Explores a shape. Returns whether the search for one is over.
  bool consider(const Shapes& shapes) {
    Session session = sessionAt(shapes);
    Launched candidate{.shapes = shapes, .explored = explore(session, codes_)};
    // Clocks grow with the cluster, and so does the cost of a step.
    steps_ += candidate.explored.steps * shapes.cluster.count();
    if (!best_ || meritOf(candidate) > meritOf(*best_))
      best_ = std::move(candidate);
    return isSettled(best_->explored) || steps_ > mostStepsOnShapes;
  }

  /// Considers the shapes at which a first trial finishes; or if there is none, the one that gets
  /// furthest.
  void tryLikelyShapes() {
    std::size_t considered = 0;
    std::optional<std::pair<Shapes, Probe>> furthest;
    const auto progressOf = [](const Probe& found) {
      return std::pair(!found.lacksCta, found.reached);
    };
    for (const Dim3& cluster : clusters_.shapes) {
      for (const Dim3& threads : threads_.shapes) {
        Session session = sessionAt({threads, cluster});
        const Probe found = probe(session, codes_);
        if (!furthest || progressOf(found) > progressOf(furthest->second))
          furthest = {session.shapes, found};
        if (found.lacksCta)
          break;
        if (!found.finishes)
          continue;
        if (consider(session.shapes))
          return;
        ++considered;
      }
      if (considered >= (threads_.isStated ? mostClusterShapes : 1))
        return;
    }
    if (!best_)
      consider(furthest->first);
  }

  Session sessionAt(const Shapes& shapes) {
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
    return session;
  }

  const Kernel& kernel_;
  const Launch& launch_;
  const SourceText& source_;
  bool strict_;
  CodeCache codes_;
  ShapeChoices threads_;
  ShapeChoices clusters_;
  std::optional<Launched> best_;
  std::uint64_t steps_ = 0;
  std::map<std::pair<InstructionId, InstructionId>, bool> pinned_;
};

} // namespace

Launched exploreBestLaunch(const Kernel& kernel, const Launch& launch, const SourceText& source,
                           bool strict) {
  return LaunchFinder(kernel, launch, source, strict).run();
}

} // namespace warplint::ptx
