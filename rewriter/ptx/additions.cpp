#include "rewriter/ptx/additions.h"

namespace warplint::rewriter::ptx {
namespace {

Addition single(const std::string& instruction) {
  return {"Insert `" + instruction + "`", {instruction + ";"}};
}

std::vector<Addition> groupWaits(const Queue& queue, const Conflict& conflict) {
  const std::string wait(queue.wait);
  std::vector<Addition> additions;
  for (const std::uint64_t count : waitCountsFor(conflict))
    additions.push_back(single(wait + " " + std::to_string(count)));
  if (!conflict.hazard->fittingCount)
    additions.push_back({"Commit the group and insert `" + wait + " 0`",
                         {std::string(queue.commit) + ";", wait + " 0;"}});
  return additions;
}

/// The cluster form costs a GPU-wide barrier, so it is only for another CTA's bytes.
Addition proxyFence(const Conflict& conflict) {
  return single(conflict.firstIsRemote() ? "fence.proxy.async.shared::cluster"
                                         : "fence.proxy.async.shared::cta");
}

} // namespace

std::vector<Addition> additionsFor(Remedy remedy, const Conflict& conflict) {
  if (const std::optional<Queue> queue = queueOf(remedy))
    return groupWaits(*queue, conflict);
  switch (remedy) {
  case Remedy::WarpBarrier: return {single("bar.warp.sync 0xffffffff")};
  case Remedy::BlockBarrier: return {single("bar.sync 0")};
  case Remedy::ClusterBarrier:
    return {{"Insert a cluster barrier", {"barrier.cluster.arrive;", "barrier.cluster.wait;"}}};
  case Remedy::ProxyFence: return {proxyFence(conflict)};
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

Addition roleBarrier(unsigned id, unsigned threads) {
  return single("bar.sync " + std::to_string(id) + ", " + std::to_string(threads));
}

Addition mapAcquire(const std::string& map) {
  return {"Acquire the tensor map before its use",
          {"fence.proxy.tensormap::generic.acquire.gpu [" + map + "], 128;"}};
}

} // namespace warplint::rewriter::ptx
