#include "analyzer/ptx/target/target.h"

#include "analyzer/ptx/lower/pinning.h"
#include "analyzer/ptx/target/summary.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

bool isOpenStoreConflict(const sync::Hazard& hazard) {
  return hazard.fault == sync::Fault::WawRace &&
         (hazard.pattern == sync::Pattern::Unordered ||
          hazard.pattern == sync::Pattern::MaybeSameValueStores);
}

/// Only the comparisons that inputs steer are forced where the guard is made of comparisons, so
/// that a test of the thread's index still picks the threads.
ForcedOutcomes outcomesFor(const explore::ForcedWays& ways, const Graph& graph, const Code& code) {
  ForcedOutcomes outcomes;
  for (Pc pc = 0; pc < code.commands.size() && !ways.empty(); ++pc) {
    const Command& command = code.commands[pc];
    const bool decides =
        command.guard != zeroSlot && (command.isGoal || command.kind == Command::Kind::Jump);
    const auto way = decides ? ways.find(graph.branchAt(command.site)) : ways.end();
    if (way == ways.end())
      continue;
    const bool outcome = way->second != command.guardNegated;
    const Condition& condition = code.conditions.at(command.guard);
    for (const Clause& clause : condition.clauses)
      if (const Pc comparison = code.pcOfSite[clause.comparison]; comparison != noIndex)
        outcomes.emplace(comparison, clause.supportsWhen == outcome);
    const LoopId loop = command.loop;
    if (condition.isOpen ||
        (loop != noIndex && llvm::is_contained(graph.testsOfCounters(loop), way->first)))
      outcomes.emplace(pc, outcome);
  }
  return outcomes;
}

/// Adds a warp for each place where only warps that were not traced met something steered. Returns
/// whether there was one.
bool traceMoreWarps(Session& session, const RunResult& result) {
  const bool isFirst = session.tracedWarps.empty();
  const std::size_t before = session.tracedWarps.size();
  // Conditions on the thread's index are at their extremes in the first and last warp.
  session.tracedWarps.insert(
      {0, static_cast<sync::WarpId>((session.shapes.threads.count() - 1) / sync::warpSize)});
  for (const CommandVisits& point : result.points)
    if (point.firstSteered != sync::noWarp && (isFirst || !point.isTraced))
      session.tracedWarps.insert(point.firstSteered);
  return !isFirst && session.tracedWarps.size() > before;
}

} // namespace

Target::Target(const Kernel& kernel, const Launch& launch, const SourceText& source,
               explore::ShapeChoices choices, bool strict)
    : kernel_(kernel), launch_(launch), choices_(std::move(choices)), strict_(strict),
      graph_(kernel), table_(inputs, kernel, launch, source,
                             choices_.clusters.size() > 1 || choices_.clusters[0].count() > 1) {}

Target::Lessons& Target::lessonsAt(const Shapes& shapes) {
  for (Lessons& lessons : lessons_)
    if (lessons.session.shapes == shapes)
      return lessons;
  Lessons& lessons =
      lessons_.emplace_back(Session{kernel_, graph_, launch_, table_, terms, shapes, strict_});
  lessons.fixedTrips.resize(kernel_.flow.loops().size());
  lessons.session.isPinned = [this](InstructionId load, InstructionId release) {
    const auto [entry, isNew] = pinned_.try_emplace({load, release});
    if (isNew)
      entry->second = isPinned(kernel_, load, release);
    return entry->second;
  };
  return lessons;
}

const Code& Target::codeFor(Purpose purpose) {
  const Tracking tracking = tracking_[static_cast<unsigned>(purpose)];
  const auto [entry, isNew] = codes_.try_emplace({purpose, tracking});
  if (isNew)
    entry->second = buildCode(kernel_, purpose, tracking);
  return entry->second;
}

RunResult Target::runTracked(Lessons& lessons, Purpose purpose, const explore::Request& request,
                             RunPlan plan) {
  plan.assignment = request.assignment;
  plan.peeksFail = request.peeksFail;
  plan.tripLimit = request.tripLimit;
  plan.stepLimit = request.stepLimit;
  Tracking& tracking = tracking_[static_cast<unsigned>(purpose)];
  Tracking& ofChecks = tracking_[static_cast<unsigned>(Purpose::Check)];
  while (true) {
    const Code& code = codeFor(purpose);
    plan.forced = outcomesFor(request.forced, graph_, code);
    RunResult result = ptx::run(lessons.session, code, plan);
    // Two stores of the same value are no race, and telling takes every stored value.
    const Tracking needed = result.needsTracking ? Tracking::Integers
                            : llvm::any_of(result.hazards, isOpenStoreConflict)
                                ? Tracking::Everything
                                : tracking;
    if (needed <= tracking)
      return result;
    tracking = needed;
    // A check reads all that a trial does.
    ofChecks = std::max(ofChecks, needed);
  }
}

std::vector<sync::Hazard> Target::followUninitialized(Session& session,
                                                      const explore::Request& request) {
  if (!followingCode_)
    followingCode_ = buildCode(kernel_, Purpose::Check, Tracking::Integers, true);
  const RunPlan plan{.assignment = request.assignment,
                     .peeksFail = request.peeksFail,
                     .tripLimit = request.tripLimit};
  std::vector<sync::Hazard> hazards = ptx::run(session, *followingCode_, plan).hazards;
  llvm::erase_if(hazards, [](const sync::Hazard& hazard) {
    return hazard.fault != sync::Fault::UninitializedRead;
  });
  return hazards;
}

explore::Run Target::trial(Lessons& lessons, const explore::Request& request) {
  const exec::CopySizes evidence = lessons.session.copyEvidence;
  RunResult result = runTracked(lessons, Purpose::Explore, request, {});
  if (traceMoreWarps(lessons.session, result))
    result = runTracked(lessons, Purpose::Explore, request, {});
  // Roles that disagree on the work put one tile's copies into another's phase.
  if (result.outcome == explore::Outcome::Hung && lessons.hasEnded)
    lessons.session.copyEvidence = evidence;
  lessons.hasEnded |= result.outcome == explore::Outcome::Finished;
  const Code& code = codeFor(Purpose::Explore);
  lessons.trips[request.assignment] = result.trips;
  lessons.hasNewEvidence = true;
  for (const auto [loop, trips, fixed] : llvm::zip(code.loops, result.trips, lessons.fixedTrips))
    if (llvm::none_of(loop.exits, [&](Pc exit) { return result.points[exit].taint != 0; }))
      fixed = std::max(fixed, trips);
  return summarise(lessons.session, code, std::move(result));
}

explore::Run Target::check(Lessons& lessons, const explore::Request& request) {
  if (lessons.trips.empty())
    trial(lessons, request);
  Session& session = lessons.session;
  if (std::exchange(lessons.hasNewEvidence, false)) {
    session.copySizes = session.copyEvidence;
    lessons.wrongByteCounts = session.copySizes.solve();
  }
  const auto known = lessons.trips.find(request.assignment);
  RunResult result =
      runTracked(lessons, Purpose::Check, request,
                 {.knownTrips = known == lessons.trips.end() ? lessons.fixedTrips : known->second});
  llvm::append_range(result.hazards, lessons.wrongByteCounts);
  if (result.readsUninitialized && result.outcome == Outcome::Finished && request.forced.empty())
    llvm::append_range(result.hazards, followUninitialized(session, request));
  return summarise(session, codeFor(Purpose::Check), std::move(result));
}

explore::Run Target::run(const explore::Request& request) {
  Lessons& lessons = lessonsAt(request.shapes);
  return request.mode == explore::Mode::Trial ? trial(lessons, request) : check(lessons, request);
}

std::vector<exec::MbarrierUse> Target::mbarriersAt(const Shapes& shapes) {
  const auto uses = llvm::make_second_range(lessonsAt(shapes).session.mbarriers);
  return {uses.begin(), uses.end()};
}

} // namespace warplint::ptx
