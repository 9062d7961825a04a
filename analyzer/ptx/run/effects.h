// The effect of each kind of instruction. Each group is in the file that its comment names.
#pragma once

#include "analyzer/ptx/run/step.h"

namespace warplint::ptx {

/// Any instruction that does more than compute from its own lane's registers.
void perform(Step& step);

// arithmetic.cpp, floats.cpp
void compute(const Step& step);
void computeInexact(const Step& step);
/// Gives the results values that depend on the operands, and on nothing else.
void computeOpaque(const Step& step);
/// As `computeOpaque`, for an instruction whose true result is not known.
void computeUnmodelled(const Step& step);
/// Negative, zero or positive; unset if the values are unordered.
std::optional<int> compareInexact(const Step& step, std::uint64_t a, std::uint64_t b, Taint taint);

// compound_arithmetic.cpp
void computeCompound(const Step& step);
/// Also a lone value that saturates.
void computePacked(const Step& step);
void computeWithCarry(const Step& step);

// lane_ops.cpp
void exchangeLanes(Step& step);
/// The lane that a `shfl` reads for `lane`; unset if that lies outside its segment.
std::optional<unsigned> shuffledLane(const Step& step, unsigned lane);
/// Waits for the live lanes of `mask` to reach this command. False if the step blocks.
bool gatherLanes(Step& step, LaneMask mask);
void syncWarp(Step& step);

// load_store.cpp
void loadOrStore(Step& step);

// matrix_access.cpp
void accessMatrixRows(const Step& step);
void accessWmmaTile(const Step& step);
/// Gives each thread results of its own, which count as data.
void writeThreadData(const Step& step);

// barrier_ops.cpp
void useBarrier(Step& step);
void waitAtCluster(Step& step);
void setMaxRegisters(Step& step);
void fence(const Step& step);
/// Of a fence or a strong access. Scopes wider than the cluster are all one here.
sync::FenceScope scopeOf(const Step& step);

// mbarrier_ops.cpp
void useMbarrier(Step& step);
void waitOnMbarrier(Step& step);
/// `cp.async.mbarrier.arrive` and `tcgen05.commit`.
void arriveWhenDone(Step& step);

// copy_ops.cpp
void copyAsync(const Step& step);
void storeAsync(Step& step);
void storeBulk(const Step& step);
void copyBulk(Step& step);
void tryCancel(Step& step);
void queryCancel(const Step& step);

// tensor_map_ops.cpp
void replaceMapField(const Step& step);
void publishMap(const Step& step);
void fenceMap(const Step& step);
/// An ordinary store to global memory, which may be to a tensor map.
void noteGlobalStore(const Step& step, const LaneArray& addresses, LaneMask lanes);
/// How many bytes a copy through this map moves, if the kernel or the user says so.
std::optional<std::uint32_t> statedCopySize(const Step& step, std::uint64_t map);
bool isMapInGlobalMemory(std::uint64_t map);

// mma_ops.cpp
void issueWgmma(const Step& step);
void issueTensorCoreOp(const Step& step);
/// A new completion for reads of the A operand of `tcgen05.mma`, which implies the warp's earlier
/// ones.
sync::CompletionId nextReadsOfA(const Step& step);
void accessTensorMemory(const Step& step);
/// The columns of a `tcgen05.ld`, if nothing has written any of them in the warp's lanes.
std::optional<sync::Range> unwrittenColumns(const Step& step);
void allocateTensorMemory(const Step& step);
void freeTensorMemory(const Step& step);

} // namespace warplint::ptx
