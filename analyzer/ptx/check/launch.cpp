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

bool isAlarm(const sync::Hazard& hazard) {
  return hazard.level() > sync::Level::Strict;
}

/// Threads beyond those that a kernel was written for often store where the first ones do.
bool isWriteConflict(const sync::Hazard& hazard) {
  return isAlarm(hazard) && hazard.other && hazard.at.action == sync::Action::Write &&
         hazard.other->action == sync::Action::Write;
}

bool shows(const Explored& explored, bool (*kind)(const sync::Hazard&)) {
  return llvm::any_of(explored.hazards,
                      [&](const exec::WitnessedHazard& found) { return kind(found.hazard); });
}

bool isSameFault(const sync::Hazard& a, const sync::Hazard& b) {
  return a.fault == b.fault && a.pattern == b.pattern && a.at.site == b.at.site && a.other &&
         b.other && a.other->site == b.other->site;
}

/// One warp alone would hide every race between warps, so it is the last resort.
auto meritOf(const Launched& launched) {
  const Explored& explored = launched.explored;
  return std::tuple(fitsShape(explored), !explored.missingCta, explored.reached,
                    launched.shapes.threads.count() > sync::warpSize,
                    !shows(explored, isWriteConflict), !shows(explored, isAlarm));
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
  bool isWhole(const Explored& explored) {
    return explored.reached >= codes_.get(Purpose::Check).goals;
  }

  bool isSettled(const Explored& explored) {
    return fitsShape(explored) &&
           (threads_.isStated || (isWhole(explored) && !shows(explored, isAlarm)));
  }

  /// Where only its races tell against the best shape, one short run can show that another has
  /// them too. Exploring every shape would make a real race cost ten times a clean check.
  bool isNoBetter(const Shapes& shapes) {
    if (!best_ || !fitsShape(best_->explored) || !isWhole(best_->explored))
      return false;
    const Explored& best = best_->explored;
    if (best_->shapes.threads.count() <= sync::warpSize)
      return false;
    if (shapes.threads.count() <= sync::warpSize)
      return true;
    const auto worstKind = shows(best, isWriteConflict) ? isWriteConflict : isAlarm;
    const auto isRepeat = [&](const sync::Hazard& hazard) {
      return worstKind(hazard) && llvm::any_of(best.hazards, [&](const exec::WitnessedHazard& old) {
               return old.hazard.guesses.empty() && isSameFault(old.hazard, hazard);
             });
    };
    // The best shape's session, since the assignment names its inputs.
    bestSession_->shapes = shapes;
    const RunResult result = ptx::run(*bestSession_, codes_.get(Purpose::Check),
                                      {.assignment = best.assignment, .isSought = isRepeat});
    steps_ += result.steps * shapes.cluster.count();
    return llvm::any_of(result.hazards, isRepeat);
  }

  /// Explores a shape. Returns whether the search for one is over.
  bool consider(const Shapes& shapes) {
    if (isNoBetter(shapes))
      return steps_ > mostStepsOnShapes;
    Session session = sessionAt(shapes);
    Launched candidate{.shapes = shapes, .explored = explore(session, codes_)};
    // Clocks grow with the cluster, and so does the cost of a step.
    steps_ += candidate.explored.steps * shapes.cluster.count();
    if (!best_ || meritOf(candidate) > meritOf(*best_)) {
      best_ = std::move(candidate);
      bestSession_.emplace(std::move(session));
    }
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
  std::optional<Session> bestSession_;
  std::uint64_t steps_ = 0;
  std::map<std::pair<InstructionId, InstructionId>, bool> pinned_;
};

} // namespace

Launched exploreBestLaunch(const Kernel& kernel, const Launch& launch, const SourceText& source,
                           bool strict) {
  return LaunchFinder(kernel, launch, source, strict).run();
}

} // namespace warplint::ptx
