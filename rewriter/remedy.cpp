#include "rewriter/remedy.h"

#include <algorithm>

namespace warplint::rewriter {
namespace {

using sync::Fault;
using sync::Pattern;
using sync::Unit;

std::vector<Remedy> barriersFor(const Conflict& conflict) {
  if (!conflict.withinCta())
    return {Remedy::ClusterBarrier, Remedy::PhaseWait};
  if (conflict.withinWarp())
    return {Remedy::WarpBarrier, Remedy::BlockBarrier, Remedy::PhaseWait};
  return {Remedy::BlockBarrier, Remedy::PhaseWait};
}

std::optional<Remedy> waitFor(const Conflict& conflict) {
  if (conflict.hazard->awaited)
    return Remedy::PhaseWait;
  switch (conflict.hazard->other->unit) {
  case Unit::Thread: return std::nullopt;
  case Unit::CpAsync: return Remedy::CpAsyncWait;
  case Unit::Bulk: return Remedy::BulkWait;
  case Unit::Wgmma: return Remedy::WgmmaWait;
  case Unit::TmemLoad: return Remedy::TmemLoadWait;
  case Unit::TmemStore: return Remedy::TmemStoreWait;
  case Unit::StAsync:
  case Unit::TensorCore: return Remedy::PhaseWait;
  }
  return std::nullopt;
}

/// The issuer may have waited, and only failed to tell the others: so a barrier comes second.
std::vector<Remedy> waitsFor(const Conflict& conflict) {
  if (!conflict.hazard->other)
    return {};
  const std::optional<Remedy> wait = waitFor(conflict);
  std::vector<Remedy> remedies = barriersFor(conflict);
  if (wait) {
    std::erase(remedies, *wait);
    remedies.insert(remedies.begin(), *wait);
  }
  return remedies;
}

} // namespace

std::vector<Remedy> remediesFor(const Conflict& conflict) {
  const sync::Hazard& hazard = *conflict.hazard;
  if (hazard.fault == Fault::ProxyFence)
    return {Remedy::ProxyFence};
  switch (hazard.pattern) {
  case Pattern::MapNotReleased: return {Remedy::MapRelease};
  case Pattern::MapNotAcquired:
  case Pattern::MapNeverAcquired: return {Remedy::MapAcquire, Remedy::BlockBarrier};
  case Pattern::RegistersNotFenced: return {Remedy::WgmmaFence};
  case Pattern::BufferInFlight:
  case Pattern::RegisterInFlight:
  case Pattern::MapInFlight:
  case Pattern::LoadNotAwaited:
  case Pattern::PinnedLoadNotAwaited: return waitsFor(conflict);
  case Pattern::ExitWithStoreReading: return {Remedy::BulkWait};
  case Pattern::Unordered:
  case Pattern::VolatileExchange:
  case Pattern::OverwriteAfterMeeting:
  case Pattern::DataDependentIndices:
  case Pattern::InitNotVisible:
  case Pattern::UsedBeforeAlloc:
  case Pattern::PhaseOverrun: return barriersFor(conflict);
  case Pattern::LanesUnordered:
  case Pattern::LaneOverwritesLoad:
  case Pattern::LaneSpeaksForWarp:
  case Pattern::ConvergedLaneSpeaksForWarp: return {Remedy::WarpBarrier, Remedy::BlockBarrier};
  case Pattern::WarpSpeaksForWarpgroup: return {Remedy::BlockBarrier};
  case Pattern::NoTcgen05Fence:
  case Pattern::NoTcgen05FenceRelaxed: return {Remedy::Tcgen05Fences};
  case Pattern::InitNotFenced: return {Remedy::InitFence};
  case Pattern::AccessAfterExit:
  case Pattern::ArriveAfterExit:
  case Pattern::AllocBeforeStart:
  case Pattern::AccessBeforeStart: return {Remedy::ClusterBarrier};
  case Pattern::Hang:
  case Pattern::BarrierMisuse:
  case Pattern::TooManyArrivals:
  case Pattern::ByteCount:
  case Pattern::ExitedThreads: return {Remedy::PhaseWait, Remedy::Count};
  default: return {};
  }
}

std::vector<Remedy> remediesFor(std::span<const Conflict> conflicts) {
  return remediesFor(*std::ranges::min_element(conflicts, {}, &Conflict::closeness));
}

bool spansRoles(const Conflict& conflict) {
  return conflict.first && (conflict.first->warps & conflict.second->warps) == 0;
}

bool speaksForOthers(const Conflict& conflict) {
  const Pattern pattern = conflict.hazard->pattern;
  return pattern == Pattern::LaneSpeaksForWarp || pattern == Pattern::ConvergedLaneSpeaksForWarp ||
         pattern == Pattern::WarpSpeaksForWarpgroup;
}

bool isBarrier(Remedy remedy) {
  return remedy == Remedy::WarpBarrier || remedy == Remedy::BlockBarrier ||
         remedy == Remedy::ClusterBarrier;
}

/// The fitting count holds at the second party. A wait before it may come before a commit or two.
std::vector<std::uint64_t> waitCountsFor(const Conflict& conflict) {
  constexpr std::uint64_t commitsBetween = 2;
  const std::uint64_t fitting = conflict.hazard->fittingCount.value_or(0);
  std::vector<std::uint64_t> counts;
  for (std::uint64_t fewer = 0; fewer <= commitsBetween && fewer < fitting; ++fewer)
    counts.push_back(fitting - fewer);
  counts.push_back(0);
  return counts;
}

std::optional<unsigned> roleSizeOf(const Conflict& conflict) {
  const std::uint32_t warps = conflict.second->warps | (conflict.first ? conflict.first->warps : 0);
  const unsigned threads = std::popcount(warps) * sync::warpSize;
  if (threads == 0 || threads >= conflict.kernel->threads.count())
    return std::nullopt;
  return threads;
}

} // namespace warplint::rewriter
