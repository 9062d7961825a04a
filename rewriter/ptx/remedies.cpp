#include "rewriter/ptx/remedies.h"

#include <algorithm>

namespace warplint::rewriter::ptx {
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

std::vector<Addition> groupWaits(const Queue& queue, const Conflict& conflict) {
  const std::string wait(queue.wait);
  std::vector<Addition> additions;
  for (const std::uint64_t count : waitCountsFor(conflict)) {
    const std::string instruction = wait + " " + std::to_string(count);
    additions.push_back({"Insert `" + instruction + "`", {instruction + ";"}});
  }
  if (!conflict.hazard->fittingCount)
    additions.push_back({"Commit the group and insert `" + wait + " 0`",
                         {std::string(queue.commit) + ";", wait + " 0;"}});
  return additions;
}

Addition single(const std::string& instruction) {
  return {"Insert `" + instruction + "`", {instruction + ";"}};
}

/// The cluster form costs a GPU-wide barrier, so it is only for another CTA's bytes.
Addition proxyFence(const sync::Hazard& hazard) {
  const bool isRemote =
      hazard.extent && hazard.other && sync::rankOf(hazard.extent->address) != hazard.other->cta;
  return single(isRemote ? "fence.proxy.async.shared::cluster" : "fence.proxy.async.shared::cta");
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
  case Pattern::DataDependentIndices:
  case Pattern::InitNotVisible:
  case Pattern::PhaseOverrun: return barriersFor(conflict);
  case Pattern::LaneSpeaksForWarp:
  case Pattern::ConvergedLaneSpeaksForWarp: return {Remedy::WarpBarrier, Remedy::BlockBarrier};
  case Pattern::WarpSpeaksForWarpgroup: return {Remedy::BlockBarrier};
  case Pattern::NoTcgen05Fence:
  case Pattern::NoTcgen05FenceRelaxed: return {Remedy::Tcgen05Fences};
  case Pattern::InitNotFenced: return {Remedy::InitFence};
  case Pattern::AccessAfterExit:
  case Pattern::ArriveAfterExit:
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
  const auto widest = std::ranges::min_element(conflicts, {}, [](const Conflict& conflict) {
    return conflict.withinCta() + conflict.withinWarp();
  });
  return remediesFor(*widest);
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

std::vector<Addition> additionsFor(Remedy remedy, const Conflict& conflict) {
  if (const std::optional<Queue> queue = queueOf(remedy))
    return groupWaits(*queue, conflict);
  switch (remedy) {
  case Remedy::WarpBarrier: return {single("bar.warp.sync 0xffffffff")};
  case Remedy::BlockBarrier: return {single("bar.sync 0")};
  case Remedy::ClusterBarrier:
    return {{"Insert a cluster barrier", {"barrier.cluster.arrive;", "barrier.cluster.wait;"}}};
  case Remedy::ProxyFence: return {proxyFence(*conflict.hazard)};
  case Remedy::MapRelease: return {single("fence.proxy.tensormap::generic.release.gpu")};
  case Remedy::WgmmaFence: return {single("wgmma.fence.sync.aligned")};
  case Remedy::InitFence: return {single("fence.mbarrier_init.release.cluster")};
  case Remedy::TmemLoadWait: return {single("tcgen05.wait::ld.sync.aligned")};
  case Remedy::TmemStoreWait: return {single("tcgen05.wait::st.sync.aligned")};
  default: return {};
  }
}

std::optional<Queue> queueOf(Remedy remedy) {
  switch (remedy) {
  case Remedy::CpAsyncWait: return Queue{"cp.async.commit_group", "cp.async.wait_group"};
  case Remedy::BulkWait:
    return Queue{"cp.async.bulk.commit_group", "cp.async.bulk.wait_group.read"};
  case Remedy::WgmmaWait:
    return Queue{"wgmma.commit_group.sync.aligned", "wgmma.wait_group.sync.aligned"};
  default: return std::nullopt;
  }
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

Addition roleBarrier(unsigned id, unsigned threads) {
  return single("bar.sync " + std::to_string(id) + ", " + std::to_string(threads));
}

Addition mapAcquire(const std::string& map) {
  return {"Acquire the tensor map before its use",
          {"fence.proxy.tensormap::generic.acquire.gpu [" + map + "], 128;"}};
}

} // namespace warplint::rewriter::ptx
