// What kind of ordering a conflict lacks, in any language.
#pragma once

#include "rewriter/conflict.h"

namespace warplint::rewriter {

enum class Remedy {
  WarpBarrier,
  BlockBarrier, ///< Of the whole CTA, or of one warp role.
  ClusterBarrier,
  ProxyFence,
  MapRelease,
  MapAcquire,
  WgmmaFence,
  InitFence,
  Tcgen05Fences,
  CpAsyncWait,
  BulkWait,
  WgmmaWait,
  TmemLoadWait,
  TmemStoreWait,
  PhaseWait, ///< A wait on an mbarrier.
  Count,     ///< Another arrival or byte count.
};

/// The likeliest first.
std::vector<Remedy> remediesFor(const Conflict& conflict);

/// For the occurrences of one finding. A barrier must be wide enough for all of them.
std::vector<Remedy> remediesFor(std::span<const Conflict> conflicts);

bool isBarrier(Remedy remedy);

/// The two parties are run by different sets of warps.
bool spansRoles(const Conflict& conflict);

/// One lane has released a buffer for its warp, or one warp for its warpgroup.
bool speaksForOthers(const Conflict& conflict);

/// The wait counts that may cover the operation in flight, the laxest first.
std::vector<std::uint64_t> waitCountsFor(const Conflict& conflict);

/// The threads of the warps that run either party, if those are known and not the whole CTA.
std::optional<unsigned> roleSizeOf(const Conflict& conflict);

} // namespace warplint::rewriter
