#include "analyzer/sync/conflicts.h"

#include "analyzer/sync/timeline.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {
namespace {

bool isGenericProxy(Unit unit) {
  return unit == Unit::Thread || unit == Unit::CpAsync || unit == Unit::StAsync;
}

bool touchesBarrier(const AccessRecord& access) {
  const Action action = access.traits.action;
  return action == Action::Init || action == Action::Inval || action == Action::Wait;
}

bool isSameWarp(const Conflict& conflict) {
  return conflict.earlier.actor.warp == conflict.later.actor.warp;
}

bool crossesProxies(const Conflict& conflict) {
  return conflict.later.traits.space == Space::Shared &&
         isGenericProxy(conflict.earlier.traits.unit) &&
         !isGenericProxy(conflict.later.traits.unit);
}

/// Strong accesses never race with each other. A volatile one is strong too, but is also how code
/// that trusts warps to run in step passes data, so two of those are judged unless both write.
bool areBothStrong(const AccessRecord& earlier, const AccessRecord& later) {
  if (earlier.traits.action == Action::Update && later.traits.action == Action::Update)
    return true;
  const auto [weaker, stronger] = std::minmax(earlier.traits.strength, later.traits.strength);
  return weaker != Strength::Weak &&
         (stronger == Strength::Strong || (earlier.writes() && later.writes()));
}

/// Why two strong accesses are not atomic towards each other, if they are not.
std::optional<Pattern> atomicityFault(const Config& config, const Conflict& conflict) {
  const Traits& earlier = conflict.earlier.traits;
  const Traits& later = conflict.later.traits;
  if ((earlier.ctaScope || later.ctaScope) &&
      config.ctaOf(conflict.earlier.actor.warp) != config.ctaOf(conflict.later.actor.warp))
    return Pattern::CtaScopeAtomics;
  if (earlier.elementBytes && later.elementBytes && earlier.elementBytes != later.elementBytes)
    return Pattern::MixedSizeAtomics;
  return std::nullopt;
}

/// A read of bytes that nothing had written was meant to follow the write, whichever ran first.
bool readCameTooSoon(const Conflict& conflict) {
  return conflict.earlier.readUnwritten && !isSameWarp(conflict) &&
         conflict.clock.seen.latest(conflict.earlier.actor.warp) < conflict.earlier.time;
}

/// The two sites, in the order in which their accesses were meant to happen.
std::pair<SiteId, SiteId> sitesInOrder(const Conflict& conflict) {
  const SiteId earlier = conflict.earlier.actor.site;
  const SiteId later = conflict.later.actor.site;
  return readCameTooSoon(conflict) ? std::pair(later, earlier) : std::pair(earlier, later);
}

Fault raceFault(const Conflict& conflict) {
  if (conflict.later.traits.space == Space::Tensor)
    return Fault::TmemRace;
  if (!conflict.earlier.writes())
    return readCameTooSoon(conflict) ? Fault::RawRace : Fault::WarRace;
  return conflict.later.writes() ? Fault::WawRace : Fault::RawRace;
}

bool areBothStores(const Conflict& conflict) {
  const auto isStore = [](const AccessRecord& access) {
    return access.traits.action == Action::Write && access.traits.space == Space::Shared &&
           (access.traits.unit == Unit::Thread || access.traits.unit == Unit::CpAsync);
  };
  return isStore(conflict.earlier) && isStore(conflict.later);
}

std::optional<Pattern> racePattern(const Conflict& conflict) {
  const Traits& earlier = conflict.earlier.traits;
  const Traits& later = conflict.later.traits;
  if (earlier.dataDependent && later.dataDependent) {
    // Two scatters may well be a permutation.
    if (areBothStores(conflict))
      return std::nullopt;
    return Pattern::DataDependentIndices;
  }
  if (earlier.strength == Strength::Volatile && later.strength == Strength::Volatile)
    return Pattern::VolatileExchange;
  return Pattern::Unordered;
}

/// The tensor core runs these pairs in the order of their issue.
bool isPipelinedPair(const Conflict& conflict) {
  const Traits& later = conflict.later.traits;
  return later.unit == Unit::TensorCore && conflict.earlier.writes() && !later.tensorCopy;
}

Extent extentOf(Space space, Range bytes) {
  const Address column = inCta(rankOf(bytes.address), offsetOf(bytes.address) % tensorColumns);
  return {space, space == Space::Tensor ? column : bytes.address, bytes.size};
}

} // namespace

void ConflictJudge::judge(const Conflict& conflict) {
  if (areBothStrong(conflict.earlier, conflict.later))
    return judgeStrong(conflict);
  if (settled_.contains(sitesInOrder(conflict)))
    return;
  if (conflict.earlier.traits.unit == Unit::TensorCore &&
      conflict.later.traits.unit == Unit::TensorCore && issueIsOrdered(conflict) &&
      (!config_.strict || isPipelinedPair(conflict)))
    return;
  const Order enough = sufficientOrder(conflict);
  const Standing found = standing(conflict, conflict.clock.seen, Query::Order, enough);
  if (found.finished.order >= enough)
    judgeOrdered(conflict, found);
  else if (const auto verdict = unorderedVerdict(conflict, found))
    report(*verdict, conflict, found);
}

void ConflictJudge::judgeStrong(const Conflict& conflict) {
  const auto pattern = atomicityFault(config_, conflict);
  if (!pattern)
    return;
  const Standing found = standing(conflict, conflict.clock.seen, Query::Order, Order::Converged);
  if (found.finished.order < Order::Converged)
    report({raceFault(conflict), *pattern}, conflict, found);
}

// A warpgroup's order serves only to release a stage: what it has read is overwritten by a bulk
// copy or by another role.
Order ConflictJudge::sufficientOrder(const Conflict& conflict) const {
  const auto warpgroupOf = [&](const AccessRecord& access) {
    const WarpId warp = access.actor.warp;
    return warp - warp % config_.warpsPerCta() % warpsPerWarpgroup;
  };
  const bool releasesStage =
      !conflict.earlier.writes() && (conflict.later.traits.unit == Unit::Bulk ||
                                     warpgroupOf(conflict.earlier) != warpgroupOf(conflict.later));
  return releasesStage ? Order::Warpgroup : Order::Converged;
}

Viewpoint ConflictJudge::viewpoint(const Conflict& conflict, const Knowledge& knowledge,
                                   LaneMask lanes) const {
  const AccessRecord& later = conflict.later;
  const bool speaksForWarp =
      !later.byLanes() || !isGenericProxy(later.traits.unit) || touchesBarrier(later) ||
      (!conflict.earlier.byLanes() && conflict.earlier.traits.unit == Unit::Thread);
  return {knowledge, later.actor.warp, lanes, speaksForWarp, threads_.metAt(later.actor.warp)};
}

Finished ConflictJudge::finished(const AccessRecord& access, LaneMask lanes,
                                 const Viewpoint& viewpoint, Order enough) {
  if (access.traits.unit == Unit::Thread)
    return {viewpoint.orderOf({access.actor.warp, lanes, access.time})};
  return completions_.query(access.completion, lanes, viewpoint,
                            config_.strict ? Order::Exact : enough);
}

ConflictJudge::Standing ConflictJudge::standing(const Conflict& conflict,
                                                const Knowledge& knowledge, Query query,
                                                Order enough) {
  const AccessRecord& earlier = conflict.earlier;
  const bool fences = query == Query::Fence;
  // A thread's own past comes before it, but is fenced only if the clock says so.
  const auto viewOf = [&](LaneMask lanes) {
    return fences ? Viewpoint(knowledge, noWarp, 0, false, 0)
                  : viewpoint(conflict, knowledge, lanes);
  };
  Standing result{finished(earlier, earlier.actor.lanes, viewOf(conflict.laterLanes), enough),
                  {.later = conflict.laterLanes},
                  earlier.actor.lanes};
  if (result.finished.order >= (config_.strict ? Order::Exact : enough))
    return result;

  // Not all lanes are known, so see which of them matter.
  const Overlap overlap =
      findOverlap(history_, earlier, conflict.later, conflict.laterLanes, conflict.laterRanges);
  result = {{Order::Exact}, overlap, fences ? overlap.foreign | overlap.own : overlap.foreign};
  if (result.culprits)
    result.finished = finished(earlier, result.culprits, viewOf(overlap.later), enough);
  if (fences || earlier.traits.unit == Unit::Thread || &earlier == &conflict.later)
    return result;
  for (const unsigned lane : LanesOf(overlap.own)) {
    const Finished own = finished(earlier, laneBit(lane), viewOf(laneBit(lane)), enough);
    if (own.order < result.finished.order) {
      result.finished = own;
      result.culprits = result.overlap.later = laneBit(lane);
    }
  }
  return result;
}

bool ConflictJudge::issueIsOrdered(const Conflict& conflict) const {
  return isSameWarp(conflict) ||
         conflict.clock.seen.latest(conflict.earlier.actor.warp) >= conflict.earlier.time;
}

std::optional<ConflictJudge::Verdict>
ConflictJudge::unorderedVerdict(const Conflict& conflict, const Standing& standing) const {
  const Fault race = raceFault(conflict);
  const bool storesAlike =
      areBothStores(conflict) &&
      (standing.overlap.sameValues ||
       (conflict.earlier.actor.site == conflict.later.actor.site &&
        (conflict.later.values == AccessRecord::none || conflict.later.traits.storesData) &&
        conflict.earlier.actor.trips == conflict.later.actor.trips));
  if (storesAlike && !conflict.later.traits.dataDependent)
    return Verdict{race, standing.overlap.sameValues ? Pattern::SameValueStores
                                                     : Pattern::MaybeSameValueStores};
  if (standing.finished.order == Order::Lockstep)
    return Verdict{race, Pattern::LaneSpeaksForWarp};
  if (race == Fault::TmemRace)
    if (const auto pattern = tensorPattern(conflict, standing))
      return Verdict{race, *pattern};
  if (isInFlight(conflict, standing))
    return Verdict{race == Fault::TmemRace ? race : Fault::AsyncWait, Pattern::BufferInFlight};
  const auto pattern = racePattern(conflict);
  if (pattern == Pattern::Unordered && race == Fault::WarRace && isSameWarp(conflict) &&
      conflict.earlier.traits.unit == Unit::Thread &&
      conflict.earlier.time <= threads_.metAt(conflict.earlier.actor.warp))
    return Verdict{race, Pattern::OverwriteAfterMeeting};
  if (pattern)
    return Verdict{race, *pattern};
  return std::nullopt;
}

std::optional<Pattern> ConflictJudge::tensorPattern(const Conflict& conflict,
                                                    const Standing& standing) const {
  const Unit earlier = conflict.earlier.traits.unit;
  const Unit later = conflict.later.traits.unit;
  if (!issueIsOrdered(conflict)) {
    const bool ranFirst =
        conflict.clock.executed[conflict.earlier.actor.warp] >= conflict.earlier.time;
    if (ranFirst && earlier != Unit::TensorCore)
      return Pattern::NoTcgen05FenceRelaxed;
    return std::nullopt;
  }
  if (earlier == Unit::TmemLoad && isInFlight(conflict, standing))
    return isPinned(conflict) ? Pattern::PinnedLoadNotAwaited : Pattern::LoadNotAwaited;
  if (earlier == later && (earlier == Unit::TensorCore || isSameWarp(conflict)))
    return Pattern::TensorCoreOrder;
  return std::nullopt;
}

// If its issuer has waited for the operation, what is missing is a barrier after that wait. But an
// issuer that hands the buffer over by an arrival has simply waited too late.
bool ConflictJudge::isInFlight(const Conflict& conflict, const Standing& standing) const {
  if (conflict.earlier.traits.unit == Unit::Thread || readCameTooSoon(conflict))
    return false;
  if (!standing.finished.groupAwaited)
    return true;
  const std::span<const SyncEvent> steps = knownStepsSince(conflict);
  return !isSameWarp(conflict) && !steps.empty() && steps.back().kind == SyncEvent::Kind::Arrive;
}

void ConflictJudge::judgeOrdered(const Conflict& conflict, const Standing& standing) {
  const AccessRecord& earlier = conflict.earlier;
  const AccessRecord& later = conflict.later;
  const Fault race = raceFault(conflict);
  if (standing.finished.order == Order::Converged)
    report({race, Pattern::ConvergedLaneSpeaksForWarp}, conflict, standing);
  if (standing.finished.order == Order::Warpgroup)
    report({race, Pattern::WarpSpeaksForWarpgroup}, conflict, standing);
  if (crossesProxies(conflict))
    judgeProxies(conflict, standing);

  if (earlier.traits.action == Action::Init && later.traits.action == Action::Write &&
      !later.traits.guessed)
    report({race, earlier.phaseEnded ? Pattern::LiveBarrierReused : Pattern::IdleBarrierReused},
           conflict, standing);

  const unsigned earlierCta = config_.ctaOf(earlier.actor.warp);
  if (earlier.traits.unit == Unit::Thread && !isSameWarp(conflict) &&
      conflict.clock.promised[earlier.actor.warp] < earlier.time) {
    const bool remoteStore = earlier.writes() && rankOf(conflict.bytes.address) != earlierCta;
    if (earlierCta != config_.ctaOf(later.actor.warp))
      report({race, remoteStore ? Pattern::RemoteStoreAtCtaScope : Pattern::CtaScopeAcrossCtas},
             conflict, standing);
    else if (standing.finished.order != Order::Warpgroup)
      report({race, Pattern::OrderThroughCompletion}, conflict, standing);
  }

  if (config_.strict && race == Fault::TmemRace && !isSameWarp(conflict) &&
      threads_.tensorFenced(later.actor.warp).latest(earlier.actor.warp) < earlier.time)
    report({race, Pattern::NoTcgen05Fence}, conflict, standing);
}

void ConflictJudge::judgeProxies(const Conflict& conflict, const Standing& ordered) {
  const bool remote = rankOf(conflict.bytes.address) != config_.ctaOf(conflict.earlier.actor.warp);
  const bool byThread = conflict.earlier.traits.unit == Unit::Thread;
  const Knowledge& fenced =
      remote && byThread ? conflict.clock.fencedRemote : conflict.clock.fenced;
  const Pattern pattern = proxyPattern(conflict, ordered);
  if (!config_.strict && levelOf(pattern) == Level::Strict)
    return;
  const Standing found = standing(conflict, fenced, Query::Fence, Order::Warpgroup);
  if (found.finished.order >= Order::Warpgroup)
    return;
  const bool pinned = pattern == Pattern::ReadThenAsyncWrite && isPinned(conflict);
  report({Fault::ProxyFence, pinned ? Pattern::PinnedReadThenAsyncWrite : pattern}, conflict,
         found);
}

Pattern ConflictJudge::proxyPattern(const Conflict& conflict, const Standing& ordered) const {
  const AccessRecord& earlier = conflict.earlier;
  const Unit later = conflict.later.traits.unit;
  if (touchesBarrier(earlier))
    return Pattern::BarrierThenAsyncWrite;
  if (earlier.traits.allocResult)
    return Pattern::AllocResultThenAsyncWrite;
  if (!earlier.writes())
    return Pattern::ReadThenAsyncWrite;
  if (conflict.later.writes())
    return Pattern::StoreThenAsyncWrite;
  if (earlier.traits.unit != Unit::CpAsync || later == Unit::Bulk)
    return Pattern::StoreThenAsyncRead;
  return later == Unit::TensorCore && ordered.finished.groupAwaited
             ? Pattern::CpAsyncWaitThenTcgen05
             : Pattern::CpAsyncThenMma;
}

/// The steps that the earlier access's warp has taken since, as far as the later one knows.
std::span<const SyncEvent> ConflictJudge::knownStepsSince(const Conflict& conflict) const {
  const WarpId warp = conflict.earlier.actor.warp;
  const Time known = isSameWarp(conflict) ? threads_.now(warp) : conflict.clock.seen.latest(warp);
  const std::span<const SyncEvent> steps = threads_.steps(warp);
  const auto first = llvm::partition_point(
      steps, [&](const SyncEvent& step) { return step.time < conflict.earlier.time; });
  const auto last =
      llvm::partition_point(steps, [&](const SyncEvent& step) { return step.time <= known; });
  return {first, std::max(first, last)};
}

// Whether the load has surely ended before its buffer is released.
bool ConflictJudge::isPinned(const Conflict& conflict) const {
  const Actor& load = conflict.earlier.actor;
  const auto pinnedAt = [&](SiteId site) {
    return config_.isPinned && config_.isPinned(load.site, site);
  };
  const auto issuerWasAt = [&](const SyncEvent& barrier) {
    return llvm::any_of(llvm::reverse(threads_.steps(conflict.later.actor.warp)),
                        [&](const SyncEvent& step) { return step.round == barrier.round; });
  };
  const SyncEvent* barrier = nullptr;
  llvm::SmallVector<SiteId, 4> releases;
  for (const SyncEvent& step : knownStepsSince(conflict)) {
    if (step.kind == SyncEvent::Kind::Wait || step.kind == SyncEvent::Kind::Fence)
      continue;
    const bool wholeTripLater = llvm::is_contained(releases, step.actor.site);
    const bool barrierThenMbarrier = barrier && step.kind == SyncEvent::Kind::Arrive;
    if (wholeTripLater || barrierThenMbarrier || pinnedAt(step.actor.site))
      return true;
    releases.push_back(step.actor.site);
    barrier = step.kind == SyncEvent::Kind::Barrier ? &step : barrier;
  }
  if (isSameWarp(conflict))
    return pinnedAt(conflict.later.actor.site);
  // With no release of its own, the load is known through a later wgmma of its warpgroup.
  return releases.empty() || (barrier && !issuerWasAt(*barrier));
}

void ConflictJudge::report(Verdict verdict, const Conflict& conflict, const Standing& standing) {
  const AccessRecord& earlier = conflict.earlier;
  const AccessRecord& later = conflict.later;
  const bool guessesSize = earlier.traits.guessed || later.traits.guessed;
  // Within a warpgroup the ISA gives no such order, but the hardware runs each wgmma in step.
  const bool guessesSkew = earlier.traits.unit == Unit::Wgmma &&
                           standing.finished.order == Order::Warpgroup &&
                           levelOf(verdict.pattern) == Level::Error;
  const bool guessed = guessesSize || guessesSkew;
  // Readers doubt a race between the lanes of a warp, so one between warps takes its place.
  const bool isPlainRace = verdict.pattern == Pattern::Unordered && !guessed;
  if (!guessed && levelOf(verdict.pattern) == Level::Error && verdict.fault != Fault::ProxyFence &&
      !(isPlainRace && isSameWarp(conflict)))
    settled_.insert(sitesInOrder(conflict));
  const bool swapped = verdict.fault == Fault::RawRace && !earlier.writes();
  const SiteId at = (swapped ? earlier : later).actor.site;
  const SiteId other = (swapped ? later : earlier).actor.site;
  const bool isNews = log_.claim(verdict.fault, verdict.pattern, at, other, guessed);
  if (!isNews && (!isPlainRace || isSameWarp(conflict)))
    return;

  const LaneMask laterLanes = standing.overlap.later ? standing.overlap.later : conflict.laterLanes;
  const LaneMask earlierLanes = standing.culprits ? standing.culprits : earlier.actor.lanes;
  const Meeting meeting =
      findMeeting(history_, earlier, earlierLanes, later, laterLanes, conflict.bytes);
  const auto partyOf = [&](const AccessRecord& access, unsigned lane) {
    return log_.party(access.actor.withLanes(laneBit(lane)), access.traits.action,
                      access.traits.unit);
  };
  const Party first = partyOf(earlier, meeting.earlierLane);
  const Party second = partyOf(later, meeting.laterLane);

  const Party& shown = swapped ? first : second;
  Hazard* entry =
      isNews ? &log_.add(verdict.fault, verdict.pattern, shown)
             : log_.report(verdict.fault, verdict.pattern, shown, swapped ? second : first);
  if (!entry)
    return;
  Hazard& hazard = *entry;
  hazard.other = swapped ? second : first;
  hazard.extent = extentOf(later.traits.space, meeting.bytes);
  hazard.timeline = buildTimeline(threads_, log_, {first, earlier.actor.warp, earlier.sequence},
                                  {second, later.actor.warp, later.sequence});
  const AccessRecord& pending = swapped ? later : earlier;
  if (pending.completion != noCompletion)
    hazard.awaited = completions_.signalledPhase(pending.completion);
  if (verdict.fault == Fault::AsyncWait && !hazard.awaited)
    hazard.fittingCount =
        queues_.groupsAfter(earlier.actor, earlier.traits.unit, earlier.completion);
  if (guessesSkew)
    hazard.guesses.emplace_back("the warps of a warpgroup can finish one wgmma at different times");
  if (guessesSize)
    hazard.guesses.emplace_back("the size of a tensor copy, which the input does not state");
}

} // namespace warplint::sync
