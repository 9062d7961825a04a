// What kind of ordering a conflict lacks, and the instructions that supply it. Where they go is
// decided elsewhere, for PTX and for CUDA source each.
#pragma once

#include "rewriter/conflict.h"

namespace warplint::rewriter::ptx {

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

/// Instructions with no operand from the kernel, and the title of the fix that adds them.
struct Addition {
  std::string title;
  std::vector<std::string> instructions;
};

/// The forms that `remedy` can take for `conflict`, the cheapest first. None for a remedy that
/// needs operands.
std::vector<Addition> additionsFor(Remedy remedy, const Conflict& conflict);

/// The instructions of one queue of asynchronous groups.
struct Queue {
  std::string_view commit;
  /// Without its count.
  std::string_view wait;
};

/// Nothing unless `remedy` is a wait for groups.
std::optional<Queue> queueOf(Remedy remedy);

/// The wait counts that may cover the operation in flight, the laxest first.
std::vector<std::uint64_t> waitCountsFor(const Conflict& conflict);

/// The threads of the warps that run either party, if those are known and not the whole CTA.
std::optional<unsigned> roleSizeOf(const Conflict& conflict);

Addition roleBarrier(unsigned id, unsigned threads);

/// `map` is an operand that holds the generic address of a tensor map.
Addition mapAcquire(const std::string& map);

} // namespace warplint::rewriter::ptx
