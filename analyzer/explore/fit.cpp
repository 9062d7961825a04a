#include "analyzer/explore/fit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::explore {
namespace {

using InputKind = exec::Input::Kind;

/// Halving takes a size from the largest block down to one thread in this many steps.
constexpr unsigned mostHalvings = 10;

bool hasMisfitLike(const Sample& sample, const Misfit& misfit) {
  return llvm::any_of(sample.run.misfits, [&](const Misfit& other) {
    return other.kind == misfit.kind && other.site == misfit.site;
  });
}

} // namespace

std::string_view describe(Misfit::Kind kind) {
  switch (kind) {
  case Misfit::Kind::Unwritten: return "it reads bytes that nothing writes";
  case Misfit::Kind::Overwritten:
  case Misfit::Kind::SharedAddress: return "threads with indices of their own store to one address";
  case Misfit::Kind::OutOfBounds: return "an access leaves its array";
  case Misfit::Kind::MissingCta: return "it names a CTA that the cluster lacks";
  default: return "an assertion fails, or a divisor is 0";
  }
}

/// The inputs that steered the branches on the way to `point`.
Taint Fit::controlOf(PointId point, const Sample& check) const {
  Taint taint = 0;
  for (const auto [id, visits] : llvm::enumerate(check.run.visits))
    if (point != noPoint && program_[id].kind == Point::Kind::Branch && (visits.taint & ~taint) &&
        program_.regionOf(id, true).points[point] != program_.regionOf(id, false).points[point])
      taint |= visits.taint;
  return taint;
}

/// The inputs that might have kept the run from its misfit.
Taint Fit::suspectsOf(const Misfit& misfit, const Sample& check) const {
  // Indices from data are taken to be in range and distinct, and the lanes whose data is not were
  // left out.
  if ((misfit.taint & exec::dataTaint) || misfit.isInRing)
    return 0;
  // To clear an array and then fill some of it is usual. Stores that also race may show that the
  // arguments lay two buffers over each other.
  if (misfit.kind == Misfit::Kind::Overwritten)
    return llvm::is_contained(llvm::map_range(check.run.hazards, std::mem_fn(&sync::Hazard::fault)),
                              sync::Fault::WawRace)
               ? misfit.taint
               : 0;
  // A guarded tail leaves bytes unwritten, and the kernel provides for that.
  if (misfit.kind == Misfit::Kind::Unwritten || misfit.kind == Misfit::Kind::Assertion)
    return misfit.taint;
  // Threads may well share an address if they store the same there.
  if (misfit.kind == Misfit::Kind::SharedAddress && check.run.hazards.empty())
    return 0;
  Taint taint = misfit.taint;
  // A size of the whole problem may be any, so it excuses nothing.
  for (const InputId input : runs_.numbersIn(controlOf(program_.eventAt(misfit.site), check)))
    if (runs_.roles.isSize(input) && !runs_.roles.boundsGrid(input))
      taint |= exec::taintOf(input);
  return taint;
}

/// Whether the other run has as many threads at the store, or at an unrolled copy of it, and
/// spreads their stores over more bytes.
bool Fit::spreadsStore(const Sample& other, PointId store, const Sample& check) const {
  const auto isAsBusy = [&](PointId event) {
    const PointId original = program_[event].original;
    return (event == store || (original != noPoint && original == program_[store].original)) &&
           other.run.visits[event].threads() == check.run.visits[store].threads();
  };
  return other.run.writtenBytes > check.run.writtenBytes &&
         llvm::none_of(
             other.run.misfits,
             [](const Misfit& misfit) { return misfit.kind == Misfit::Kind::Overwritten; }) &&
         llvm::any_of(program_.events(), isAsBusy);
}

bool Fit::isAvoided(const Misfit& misfit, const Sample& check) const {
  const PointId event = program_.eventAt(misfit.site);
  return event != noPoint && llvm::any_of(runs_.checks(), [&](const Sample* other) {
           if (misfit.kind == Misfit::Kind::Overwritten)
             return spreadsStore(*other, event, check);
           const Visits& visits = other->run.visits[event];
           return visits.isReached && !hasMisfitLike(*other, misfit) &&
                  (misfit.kind != Misfit::Kind::SharedAddress || visits.threads() > 1);
         });
}

Taint Fit::blameFor(const Misfit& misfit, const Sample& check) const {
  const Taint suspects = suspectsOf(misfit, check);
  if (!suspects || misfit.kind == Misfit::Kind::Assertion)
    return suspects;
  const bool isBounded = llvm::any_of(
      runs_.numbersIn(suspects), [&](InputId input) { return runs_.roles.boundsThreads(input); });
  const bool isKeptInside = misfit.kind >= Misfit::Kind::OutOfBounds && (misfit.taint || isBounded);
  return isKeptInside || isAvoided(misfit, check) ? suspects : 0;
}

bool Fit::isHangAvoidable(const Sample& hung) const {
  const auto goesAsFar = [&](const Sample* other) {
    return other->isWhole() && other->reached >= hung.reached && other->depth >= hung.depth;
  };
  return llvm::any_of(runs_.trials(), goesAsFar) || llvm::any_of(runs_.checks(), goesAsFar);
}

std::size_t Fit::chosenSizes(const Sample& sample) const {
  return llvm::count_if(sample.request.assignment, [&](const auto& entry) {
    const auto [input, value] = entry;
    return runs_.target.inputs[input].kind == InputKind::Size &&
           value != runs_.roles.rounded(input, runs_.target.inputs[input].initial);
  });
}

/// Whether a trial has ended with the same null pointers, and one stride more at 0.
bool Fit::lacksStrideOfZero(const Sample& hung) const {
  return llvm::any_of(runs_.stridesBesideNull(hung), [&](InputId stride) {
    Assignment zeroed = hung.request.assignment;
    zeroed[stride] = 0;
    return llvm::any_of(runs_.trials(), [&](const Sample* other) {
      return other->isWhole() && other->request.assignment == zeroed;
    });
  });
}

std::optional<Unfit> Fit::judgeHang(const Sample& hung) const {
  const sync::SiteId site = hung.run.lastSite;
  if (runs_.oddityOf(hung) == Oddity::Empty)
    return Unfit{"empty-problem", "a size is 0, and it hangs", site};
  if (!isHangAvoidable(hung))
    return std::nullopt;
  if (runs_.hasInterlockedInputs(hung))
    return Unfit{"arguments-agree", "its roles disagree on the work, and it hangs", site};
  if (lacksStrideOfZero(hung))
    return Unfit{"arguments-agree", "a pointer is null while its stride is not 0, and it hangs",
                 site};
  const Taint counts = hung.run.signalTaint & ~hung.steering;
  if (!runs_.numbersIn(counts).empty())
    return Unfit{"arguments-agree", "a barrier's count does not suit it, and it hangs", site};
  return std::nullopt;
}

std::optional<Unfit> Fit::judge(const Sample& check) const {
  for (const InputId input : runs_.numbersIn(runs_.relevantTo(check))) {
    const std::int64_t value = runs_.valueOf(input, check);
    const std::string& name = runs_.target.inputs[input].name;
    if (runs_.roles.oddityOf(input, value) == Oddity::Negative)
      return Unfit{"negative-size", name + " is a size, and is negative"};
    if (runs_.facts.nearest(input, value) != value)
      return Unfit{"whole-clusters", name + " leaves part of a cluster with no work"};
  }
  if (const auto tie = runs_.brokenTie(check))
    return Unfit{"arguments-agree", runs_.target.inputs[tie->first].name + " and " +
                                        runs_.target.inputs[tie->second].name + " differ"};
  for (const Misfit& misfit : check.run.misfits)
    if (const Taint blame = blameFor(misfit, check))
      return Unfit{misfit.kind == Misfit::Kind::Assertion ? "assertion" : "arguments-fit",
                   std::string(describe(misfit.kind)), misfit.site, blame, true};
  return check.run.outcome == Outcome::Hung ? judgeHang(check) : std::nullopt;
}

Assignment Fit::withProblemScaled(const Sample& check, Assignment change) const {
  const auto [tile, value] = *change.begin();
  const std::int64_t factor =
      llvm::divideCeilSigned(value, std::max<std::int64_t>(runs_.valueOf(tile, check), 1));
  if (change.size() > 1 || factor < 2 || !runs_.roles.splitsWork(tile))
    return change;
  Taint addresses = 0;
  for (const PointId event : program_.events())
    addresses |= check.run.visits[event].taint;
  for (const InputId input : runs_.numbersIn(check.steering & ~addresses))
    if (runs_.roles.isSize(input))
      change[input] = factor * runs_.valueOf(input, check);
  return change;
}

const Sample* Fit::repair(const Sample& check) {
  const auto suspectsIn = [&](const Sample& sample) {
    Taint taint = 0;
    for (const Misfit& misfit : sample.run.misfits)
      taint |= suspectsOf(misfit, sample);
    return taint;
  };
  std::vector<InputId> inputs = runs_.numbersIn(suspectsIn(check));
  if (inputs.empty())
    return nullptr;
  std::vector<std::vector<InputId>> groups{inputs};
  for (const InputId input : inputs)
    if (inputs.size() > 1 && inputs.size() <= independentSizes)
      groups.push_back({input});

  // A count of elements is often the block's size. A bound must come down, and a pitch go up.
  std::vector<Assignment> changes;
  const auto add = [&](auto valueOf) {
    for (const std::vector<InputId>& group : groups) {
      Assignment& change = changes.emplace_back();
      for (const InputId input : group)
        change[input] = runs_.target.inputs[input].kind == InputKind::Size
                            ? std::max<std::int64_t>(valueOf(runs_.valueOf(input, check)), 1)
                            : 0;
    }
  };
  const auto threads = static_cast<std::int64_t>(runs_.shapes.threads.count());
  std::int64_t widest = sync::warpSize;
  for (const InputId input : inputs)
    widest = std::max(widest, runs_.valueOf(input, check));
  const auto sharesAddress = [](const Misfit& misfit) {
    return misfit.kind == Misfit::Kind::SharedAddress && misfit.taint;
  };
  const auto overwrites = [&](const Misfit& misfit) {
    return misfit.kind == Misfit::Kind::Overwritten && suspectsOf(misfit, check);
  };
  // The side of a tile is often that of the block.
  if (runs_.shapes.threads.y > 1 || llvm::any_of(check.run.misfits, overwrites))
    add([&](std::int64_t) { return std::int64_t{runs_.shapes.threads.x}; });
  // A tile that grows leaves no trip of its loop, unless the problem grows with it.
  for (std::size_t group = changes.size(); group-- > 0;)
    if (Assignment scaled = withProblemScaled(check, changes[group]); scaled != changes[group])
      changes.insert(changes.begin() + group + 1, std::move(scaled));
  if (llvm::any_of(check.run.misfits, sharesAddress))
    add([=](std::int64_t) { return widest; });
  add([](std::int64_t value) { return value / 2; });
  add([&](std::int64_t) { return threads; });
  for (unsigned halvings = 2; halvings <= mostHalvings; ++halvings)
    add([=](std::int64_t value) { return value >> halvings; });
  add([](std::int64_t) { return std::int64_t{sync::warpSize}; });
  // An offset is surest at 0.
  for (const InputId input : inputs)
    if (!runs_.roles.isSize(input))
      changes.insert(changes.begin() + groups.size(), {{input, 0}});

  const Sample* best = nullptr;
  // Misfits that every launch has must not keep the search for ever.
  std::size_t tries = mostHalvings + groups.size();
  std::set<const Sample*> seen{&check};
  for (const Assignment& change : changes) {
    const Sample* other = runs_.recheck(check, change);
    if (!other || !seen.insert(other).second)
      continue;
    const bool isBetter = other->run.outcome != Outcome::Hung &&
                          llvm::none_of(check.run.misfits, [&](const Misfit& misfit) {
                            return blameFor(misfit, check) && hasMisfitLike(*other, misfit);
                          });
    if (isBetter && judge(check) && !judge(*other))
      best = other;
    if (best || --tries == 0)
      break;
  }
  return best;
}

} // namespace warplint::explore
