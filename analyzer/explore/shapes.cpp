#include "analyzer/explore/shapes.h"

#include "analyzer/explore/conditions.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

/// Each costs as much as the whole check of a kernel whose shape is known.
constexpr std::size_t mostExplorations = 4;
/// The cost of a step grows with the cluster, so only the likeliest are compared.
constexpr std::size_t mostRivalClusters = 3;

/// A few hundredths of a second.
constexpr std::uint64_t leastStepsOnShapes = 400'000;

/// How well a shape suits the kernel, by one run.
struct Suitability {
  Shapes shapes;
  bool ends = false;
  bool isCutShort = false;
  /// The kinds of misfit that no arguments are to blame for.
  std::set<Misfit::Kind> misfits;
  /// By point: the events that ran, and those that no arguments could make run at this shape.
  llvm::BitVector ran;
  llvm::BitVector dead;
  /// Those of `dead` that are no copies of an access that ran.
  llvm::BitVector hidden;
  std::uint64_t writtenBytes = 0;
  std::uint64_t filledBytes = 0;
  std::vector<sync::Hazard> hazards;

  bool has(Misfit::Kind kind) const { return misfits.contains(kind); }
  bool isBroken() const {
    return !ends || (!misfits.empty() && *misfits.rbegin() >= Misfit::Kind::OutOfBounds);
  }
};

llvm::BitVector withoutCopies(const Program& program, llvm::BitVector events,
                              const llvm::BitVector& of) {
  llvm::BitVector originals(events.size());
  for (const PointId event : of.set_bits())
    if (program[event].original != noPoint)
      originals.set(program[event].original);
  for (const PointId event : program.events())
    if (program[event].original != noPoint && originals[program[event].original])
      events.reset(event);
  return events;
}

Suitability measure(Runs& runs, const Sample& sample, std::uint64_t arrayBytes) {
  const std::size_t points = runs.program.points().size();
  Suitability result{.shapes = runs.shapes,
                     .ends = sample.run.outcome != Outcome::Hung,
                     .isCutShort = sample.run.outcome >= Outcome::CutShort,
                     .ran = llvm::BitVector(points),
                     .dead = llvm::BitVector(points),
                     .writtenBytes = sample.run.writtenBytes,
                     .filledBytes = sample.run.filledBytes,
                     .hazards = sample.run.hazards};
  for (const Misfit& misfit : sample.run.misfits) {
    const bool isByArguments = misfit.taint && misfit.kind != Misfit::Kind::SharedAddress;
    if (!isByArguments)
      result.misfits.insert(misfit.kind);
    if (misfit.hazard)
      result.hazards.push_back(*misfit.hazard);
  }
  // A missing barrier between two stores looks the same, and a smaller block would hide it. So this
  // does not count against a shape that fills its arrays exactly, in equal shares, and has
  // nothing else wrong.
  if (result.misfits.size() == 1 && arrayBytes && result.filledBytes == arrayBytes &&
      arrayBytes % runs.shapes.threads.count() == 0)
    result.misfits.erase(Misfit::Kind::Overwritten);
  for (const sync::Hazard& hazard : sample.run.hazards)
    result.ends &= !endsRun(hazard) || hazard.level() < sync::Level::Error;
  Coverage coverage(runs.program);
  coverage.add(sample);
  for (const PointId event : runs.program.events())
    (sample.run.visits[event].count ? result.ran : result.dead).set(event);
  for (const PointId event : coverage.unreached())
    result.dead.reset(event);
  for (const PointId event : runs.program.events())
    if (runs.program[event].isBehindPeek)
      result.dead.reset(event);
  result.hidden = withoutCopies(runs.program, result.dead, result.ran);
  return result;
}

std::string conditionOf(std::string_view name, const Dim3& shape) {
  std::string text = std::string(name) + ".x == " + std::to_string(shape.x);
  if (shape.y > 1 || shape.z > 1)
    text += " && " + std::string(name) + ".y == " + std::to_string(shape.y);
  return shape.z > 1 ? text + " && " + std::string(name) + ".z == " + std::to_string(shape.z)
                     : text;
}

class ShapeFinder {
public:
  ShapeFinder(Target& target, const Launch& launch)
      : target_(target), launch_(launch), choices_(target.shapeChoices()) {
    // The facts may speak of the shapes, as `dim3(n, n)` at a launch does.
    const auto isExcluded = [&](const Shapes& shapes) {
      const Runs runs(target, launch, shapes);
      return isGuessed() && !runs.facts.all().empty() &&
             !Solver(target, runs.facts, runs.roles, std::max(shapes.threads.x, shapes.threads.y))
                  .solve({}, {});
    };
    std::vector<Dim3> blocks = choices_.blocks;
    llvm::erase_if(blocks, [&](const Dim3& block) {
      return llvm::all_of(choices_.clusters,
                          [&](const Dim3& cluster) { return isExcluded({block, cluster}); });
    });
    if (!blocks.empty())
      choices_.blocks = blocks;
    std::vector<Dim3> clusters = choices_.clusters;
    llvm::erase_if(clusters,
                   [&](const Dim3& cluster) { return isExcluded({choices_.blocks[0], cluster}); });
    if (!clusters.empty())
      choices_.clusters = clusters;
  }

  Launched run() {
    const Shapes first = screen(firstThatRuns());
    best_ = &explore(first);
    if (isGuessed() && best_->exploration->mainRun()) {
      for (unsigned round = 0; round < 2 && improve(); ++round) {
      }
      compareRivals();
      if (mayBeUntried())
        doubtShape();
      weighOtherShapes(first);
    }
    Launched launched{.isBlockGuessed = choices_.blocks.size() > 1,
                      .isClusterGuessed = choices_.clusters.size() > 1};
    if (launched.isClusterGuessed && best_->exploration->mainRun())
      launched.isClusterUnknown = isClusterUnknown();
    for (Explored& explored : explored_)
      (&explored == best_ ? launched.best : launched.others.emplace_back()) = std::move(explored);
    return launched;
  }

private:
  Suitability suitabilityOf(Runs& runs, const Sample& sample) const {
    return measure(runs, sample, choices_.arrayBytes);
  }
  bool isGuessed() const { return choices_.blocks.size() > 1 || choices_.clusters.size() > 1; }
  const Shapes& bestShapes() const { return best_->exploration->runs.shapes; }
  bool isAtBound(const Shapes& shapes) const {
    return choices_.isBounded && shapes.threads.count() == choices_.blocks[0].count();
  }

  /// A kernel that tells its threads apart along an axis is meant to have more than one there.
  bool isFlatter(const Shapes& a, const Shapes& b) const {
    return !choices_.linearises && a.threads.y * a.threads.z == 1 && b.threads.y * b.threads.z > 1;
  }

  /// The other shapes together may cost a few times what the first did.
  bool isSpent(unsigned share) const {
    return stepsOnShapes_ >
           share * (explored_.front().exploration->runs.steps() + leastStepsOnShapes);
  }

  Explored& explore(const Shapes& shapes) {
    for (Explored& explored : explored_)
      if (explored.exploration->runs.shapes == shapes)
        return explored;
    Explored& explored = explored_.emplace_back();
    explored.exploration = begun_ && begun_->runs.shapes == shapes
                               ? std::move(begun_)
                               : std::make_unique<Exploration>(target_, launch_, shapes);
    explored.exploration->complete();
    explored.judgement = judge(*explored.exploration);
    stepsOnShapes_ += explored_.size() > 1 ? explored.exploration->runs.steps() : 0;
    return explored;
  }

  /// The likeliest shape at which a trial ends; or if there is none, the one that gets furthest.
  Shapes firstThatRuns() {
    std::optional<std::pair<std::pair<bool, unsigned>, Shapes>> furthest;
    for (const Dim3& cluster : choices_.clusters) {
      for (const Dim3& block : choices_.blocks) {
        const Shapes shapes{block, cluster};
        if (!isGuessed())
          return shapes;
        if (choices_.isBounded && !isAtBound(shapes))
          break;
        Runs runs(target_, launch_, shapes);
        const Sample& trial = runs.trial({});
        const bool hasCtas = llvm::none_of(trial.run.misfits, [](const Misfit& misfit) {
          return misfit.kind == Misfit::Kind::MissingCta && !misfit.taint;
        });
        if (hasCtas && trial.run.outcome != Outcome::Hung)
          return shapes;
        if (const std::pair progress(hasCtas, trial.reached);
            !furthest || progress > furthest->first)
          furthest = {progress, shapes};
        if (!hasCtas)
          break;
      }
    }
    return furthest->second;
  }

  /// The first guess at a block of several dimensions is often wrong, and one check can show that
  /// before a whole search is spent on it.
  Shapes screen(const Shapes& first) {
    if (!hasSeveralAxes() || isOnlyShapeAtBound(first))
      return first;
    begun_ = std::make_unique<Exploration>(target_, launch_, first);
    const Sample* sample = begun_->checkFirstTrial();
    if (!sample || !sample->isWhole())
      return first;
    const Suitability own = suitabilityOf(begun_->runs, *sample);
    if (!own.has(Misfit::Kind::OutOfBounds))
      return first;
    for (const Dim3& block : choices_.blocks) {
      if (block == first.threads || stepsOnShapes_ > leastStepsOnShapes)
        continue;
      const Suitability other = probe({block, first.cluster}, *sample);
      if (other.misfits.empty() && other.filledBytes >= own.filledBytes && suitsBetter(other, own))
        return other.shapes;
    }
    return first;
  }

  bool hasSeveralAxes() const {
    return choices_.blocks.size() > 1 &&
           llvm::any_of(choices_.blocks, [](const Dim3& block) { return block.y * block.z > 1; });
  }

  /// Blocks of several dimensions are too many to try, so if none fitted, the right one may be
  /// among the rest.
  bool mayBeUntried() const {
    const Suitability own = suitabilityOf(best_->exploration->runs, tellingRun(*best_));
    return hasSeveralAxes() && own.has(Misfit::Kind::OutOfBounds) && own.misfits.size() > 1;
  }

  /// The run by which a shape is compared: one that shows what is wrong with it, if anything is.
  const Sample& tellingRun(const Explored& explored) const {
    const Sample* witness = explored.judgement.witness;
    const Sample* main = &explored.exploration->broadRun();
    if (!witness || !witness->request.forced.empty())
      return *main;
    const Suitability shown = suitabilityOf(explored.exploration->runs, *witness);
    const bool hasConditions = llvm::all_of(explored.judgement.hazards, [](const auto& found) {
      return !found.hazard.guesses.empty();
    });
    return shown.isBroken() && !hasConditions ? *witness : *main;
  }

  Suitability probe(const Shapes& shapes, const Sample& like) {
    Runs runs(target_, launch_, shapes);
    Request request = like.request;
    request.stepLimit = stepLimitAfter(like);
    request.mode = Mode::Trial;
    const Sample& trial = runs.make(request);
    request.mode = Mode::Check;
    const bool isTelling = trial.run.outcome == Outcome::Hung && like.run.outcome != Outcome::Hung;
    const Sample& sample = isTelling ? trial : runs.make(request);
    stepsOnShapes_ += runs.steps();
    return suitabilityOf(runs, sample);
  }

  /// A shape that leaves out code which another runs has hidden the trouble, and not mended it;
  /// unless the kernel has code for each size of block.
  bool hidesCode(const Suitability& shape, const Suitability& other) const {
    return shape.dead.anyCommon(other.ran) &&
           !(choices_.adaptsToBlock && shape.shapes.cluster == other.shapes.cluster &&
             shape.shapes.threads.count() > sync::warpSize);
  }

  bool suitsBetter(const Suitability& a, const Suitability& b) const {
    if (a.has(Misfit::Kind::MissingCta) != b.has(Misfit::Kind::MissingCta))
      return b.has(Misfit::Kind::MissingCta) && a.ends;
    if (a.isCutShort)
      return false;
    // An index that is off by one at the bound stays inside with fewer threads too, but then the
    // array is larger than they need.
    if (isOnlyShapeAtBound(b.shapes) && b.has(Misfit::Kind::OutOfBounds) &&
        a.filledBytes < b.filledBytes)
      return false;
    if (a.isBroken() || b.isBroken())
      return !a.isBroken() &&
             (a.filledBytes > b.filledBytes || !hidesCode(a, b) ||
              (a.misfits.empty() && a.filledBytes == b.filledBytes &&
               !a.hidden.anyCommon(b.ran))) &&
             (!a.has(Misfit::Kind::Unwritten) || b.has(Misfit::Kind::Unwritten) ||
              b.has(Misfit::Kind::Overwritten) || a.filledBytes >= b.filledBytes);
    if (isFlatter(a.shapes, b.shapes))
      return false;
    if (a.has(Misfit::Kind::Overwritten) != b.has(Misfit::Kind::Overwritten) &&
        (a.misfits.empty() || b.misfits.empty()))
      return a.misfits.empty() && a.shapes.threads.count() > sync::warpSize && !hidesCode(a, b);
    if (a.filledBytes != b.filledBytes)
      return a.filledBytes > b.filledBytes;
    if (a.dead.count() != b.dead.count() && !choices_.adaptsToBlock)
      return a.dead.count() < b.dead.count();
    // Threads that only repeat the stores of others are threads too many.
    const bool writesAsMuch = a.writtenBytes >= b.writtenBytes ||
                              (a.misfits.empty() && a.shapes.threads.count() > sync::warpSize &&
                               2 * a.writtenBytes > b.writtenBytes &&
                               2 * a.shapes.threads.count() <= b.shapes.threads.count());
    for (const Misfit::Kind kind : {Misfit::Kind::SharedAddress, Misfit::Kind::Unwritten})
      if (a.has(kind) != b.has(kind))
        return b.has(kind) && writesAsMuch;
    return false;
  }

  /// No block of twice the size could write twice as much.
  bool fillsArrays(const Suitability& shape) const {
    return 2 * shape.filledBytes > choices_.arrayBytes || choices_.arrayBytes == 0;
  }

  bool isOnlyShapeAtBound(const Shapes& shapes) const {
    return isAtBound(shapes) &&
           (choices_.blocks.size() == 1 || !isAtBound({choices_.blocks[1], {}}));
  }

  std::vector<Shapes> neighbours(bool blocks, bool clusters) const {
    std::vector<Shapes> all;
    for (const Dim3& cluster : choices_.clusters)
      if (clusters && cluster != bestShapes().cluster)
        all.push_back({bestShapes().threads, cluster});
    for (const Dim3& block : choices_.blocks)
      if (blocks && block != bestShapes().threads)
        all.push_back({block, bestShapes().cluster});
    return all;
  }

  /// Returns whether it has moved to a better shape.
  bool improve() {
    const Sample& telling = tellingRun(*best_);
    const Suitability own = suitabilityOf(best_->exploration->runs, telling);
    const bool isIdeal =
        !own.isBroken() &&
        (isOnlyShapeAtBound(own.shapes)
             ? !own.has(Misfit::Kind::SharedAddress) || (fillsArrays(own) && choices_.arrayBytes)
             : own.misfits.empty() && fillsArrays(own) && own.dead.none());
    Suitability leader = own;
    for (const Shapes& shapes : neighbours(!isIdeal, own.isBroken() || !own.misfits.empty())) {
      if (!own.isBroken() && shapes.cluster.count() != own.shapes.cluster.count())
        continue;
      if (isSpent(own.isBroken() ? 2 : 1))
        break;
      Suitability other = probe(shapes, telling);
      // Of two that suit alike, the smaller may only hide a race.
      const bool isWider =
          leader.shapes != own.shapes && !choices_.adaptsToBlock &&
          other.shapes.threads.count() > leader.shapes.threads.count() && other.misfits.empty() &&
          other.ends && other.hazards.size() > leader.hazards.size() && !suitsBetter(leader, other);
      if (isWider || suitsBetter(other, leader))
        leader = std::move(other);
      if (leader.shapes != own.shapes && leader.misfits.empty() && leader.dead.none() &&
          ((leader.filledBytes == choices_.arrayBytes &&
            leader.shapes.threads.count() >= own.shapes.threads.count() / 2) ||
           leader.shapes.cluster != own.shapes.cluster))
        break;
    }
    if (leader.shapes == own.shapes || explored_.size() >= mostExplorations)
      return false;
    Explored& explored = explore(leader.shapes);
    if (!explored.exploration->mainRun() ||
        (!own.isBroken() &&
         suitabilityOf(explored.exploration->runs, tellingRun(explored)).isBroken()))
      return false;
    best_ = &explored;
    return true;
  }

  /// Whether a host is as likely to launch this shape as the best one.
  bool isRival(const Suitability& shape, const Suitability& best) const {
    if (shape.has(Misfit::Kind::MissingCta) || (shape.isBroken() && !best.isBroken()) ||
        (isOnlyShapeAtBound(best.shapes) && shape.filledBytes < best.filledBytes) ||
        hidesCode(shape, best))
      return false;
    for (const Misfit::Kind kind :
         {Misfit::Kind::SharedAddress, Misfit::Kind::Overwritten, Misfit::Kind::Unwritten})
      if (shape.has(kind) && !best.has(kind))
        return false;
    return shape.filledBytes >= best.filledBytes || !fillsArrays(best) || best.isBroken() ||
           shape.misfits.size() < best.misfits.size();
  }

  std::vector<Shapes> possibleRivals(bool hasHazards) const {
    std::vector<Shapes> all = neighbours(false, hasHazards);
    std::size_t rank = 0;
    llvm::erase_if(all, [&](const Shapes& shapes) {
      return ++rank > mostRivalClusters && shapes.cluster.count() != bestShapes().cluster.count();
    });
    for (const Shapes& shapes : neighbours(true, false)) {
      if (isFlatter(shapes, bestShapes()))
        continue;
      // A kernel that never asks for its block's size is written for its bound. One warp alone
      // would hide every race between warps.
      const bool isSmaller = shapes.threads.count() < bestShapes().threads.count();
      if (isSmaller && ((isAtBound(bestShapes()) && !choices_.adaptsToBlock) ||
                        (shapes.threads.count() <= sync::warpSize && choices_.adaptsToBlock)))
        continue;
      all.push_back(shapes);
    }
    return all;
  }

  /// A guess lowers only the findings that depend on it.
  void compareRivals() {
    Judgement& judgement = best_->judgement;
    const Sample& main = best_->exploration->broadRun();
    const Sample& like = judgement.witness ? *judgement.witness : main;
    const Suitability own = suitabilityOf(best_->exploration->runs, like);
    llvm::BitVector dead = suitabilityOf(best_->exploration->runs, main).dead;
    const auto hasFirm = [&] {
      return llvm::any_of(judgement.hazards, [](const exec::WitnessedHazard& found) {
        return found.hazard.level() == sync::Level::Error;
      });
    };
    const bool looksFurther = dead.any() && choices_.adaptsToBlock && !isAtBound(bestShapes());
    for (const Shapes& shapes : possibleRivals(hasFirm())) {
      if (!hasFirm() && (!looksFurther || dead.none()))
        return;
      if (isSpent(3))
        return doubtShape();
      const Suitability rival = probe(shapes, like);
      const auto isShown = [&](const exec::WitnessedHazard& found) {
        return found.hazard.level() < sync::Level::Error ||
               llvm::any_of(
                   rival.hazards,
                   [&](const sync::Hazard& other) { return areAlike(found.hazard, other); });
      };
      const bool runsMore = looksFurther && rival.ran.anyCommon(dead);
      if (!isRival(rival, own) || (llvm::all_of(judgement.hazards, isShown) && !runsMore))
        continue;
      dead.reset(rival.ran);
      // Other arguments may be needed to show the same fault here.
      const Explored* explored = explored_.size() < mostExplorations ? &explore(shapes) : nullptr;
      if (explored)
        rivals_.insert(explored);
      for (exec::WitnessedHazard& found : judgement.hazards)
        if (!isShown(found) && (!explored || !hasAlike(explored->judgement, found.hazard)))
          addShapeCondition(found, bestShapes(), shapes);
    }
  }

  void doubtShape() {
    for (exec::WitnessedHazard& found : best_->judgement.hazards)
      if (found.hazard.level() == sync::Level::Error)
        found.hazard.guesses.push_back("the block is " + toText(bestShapes().threads) +
                                       " threads in clusters of " + toText(bestShapes().cluster) +
                                       ", which --threads and --cluster can confirm");
  }

  static bool hasAlike(const Judgement& judgement, const sync::Hazard& hazard) {
    return llvm::any_of(judgement.hazards, [&](const exec::WitnessedHazard& found) {
      return areAlike(hazard, found.hazard);
    });
  }

  static void addShapeCondition(exec::WitnessedHazard& found, const Shapes& with,
                                const Shapes& without) {
    if (with.cluster != without.cluster)
      addCondition(
          found, "the cluster is " + toText(with.cluster) + ", and not " + toText(without.cluster),
          conditionOf("clusterDim", without.cluster));
    else
      addCondition(found,
                   "the block is " + toText(with.threads) + " threads, and not " +
                       toText(without.threads),
                   conditionOf("blockDim", without.threads));
  }

  void weighOtherShapes(const Shapes& first) {
    Judgement& judgement = best_->judgement;
    const Suitability own = suitabilityOf(best_->exploration->runs, *best_->exploration->mainRun());
    for (const Explored& other : explored_) {
      if (&other == best_)
        continue;
      const Shapes& shapes = other.exploration->runs.shapes;
      // A bound is mostly the size of the block. Only arrays that another size fills say otherwise.
      const bool mayBeMeant = shapes == first && isOnlyShapeAtBound(shapes) &&
                              shapes.cluster == bestShapes().cluster &&
                              (!choices_.arrayBytes || own.filledBytes < choices_.arrayBytes);
      for (exec::WitnessedHazard found : other.judgement.hazards) {
        if (hasAlike(judgement, found.hazard))
          continue;
        if (rivals_.contains(&other) ||
            (mayBeMeant && found.hazard.level() == sync::Level::Error)) {
          addShapeCondition(found, shapes, bestShapes());
          judgement.hazards.push_back(std::move(found));
          continue;
        }
        addAssumption(judgement.assumptions,
                      {"other-shape",
                       "it is not launched with " + toText(shapes.threads) +
                           " threads in clusters of " + toText(shapes.cluster) +
                           ", which suits it less and shows a fault",
                       target_.rangeOf(found.hazard.at.site)});
      }
    }
  }

  // If no cluster fits, the kernel is wrong or needs a shape that was not tried. Only where it can
  // do without other CTAs can the first be told from the second.
  bool isClusterUnknown() {
    const Suitability own = suitabilityOf(best_->exploration->runs, tellingRun(*best_));
    if (own.has(Misfit::Kind::MissingCta))
      return true;
    if (own.ends)
      return false;
    const Shapes alone{bestShapes().threads, {}};
    return choices_.clusters.front() != alone.cluster ||
           probe(alone, tellingRun(*best_)).has(Misfit::Kind::MissingCta);
  }

  Target& target_;
  const Launch& launch_;
  ShapeChoices choices_;
  /// At the first shape, if `screen` has started on it.
  std::unique_ptr<Exploration> begun_;
  std::deque<Explored> explored_;
  Explored* best_ = nullptr;
  std::set<const Explored*> rivals_;
  std::uint64_t stepsOnShapes_ = 0;
};

} // namespace

Launched exploreShapes(Target& target, const Launch& launch) {
  return ShapeFinder(target, launch).run();
}

} // namespace warplint::explore
