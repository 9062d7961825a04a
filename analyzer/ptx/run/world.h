// The state of one run.
#pragma once

#include "analyzer/ptx/run/environment.h"
#include "analyzer/ptx/run/uninitialized.h"
#include "analyzer/ptx/run/warp.h"
#include "analyzer/sync/machine.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint::ptx {

/// The fields of a tensor map that the kernel has set to constants.
struct TensorBox {
  std::array<std::optional<std::uint32_t>, 5> extents;
  std::array<std::optional<std::uint32_t>, 5> strides{1, 1, 1, 1, 1};
  std::optional<std::uint32_t> rankLessOne;
  std::optional<std::uint32_t> elementType;
};

/// What each CTA has to itself, besides its shared memory.
struct Cta {
  using Columns = std::bitset<sync::tensorColumns>;
  /// Freed columns stay here, so that a late access is a race with the `dealloc` and no overrun.
  Columns allocatedColumns;
  Columns freedColumns;
  /// How often `try_cancel` has been called.
  std::uint64_t cancellations = 0;
};

struct World {
  World(Session& owner, const Code& program, const RunPlan& runPlan);

  bool checks() const { return code.purpose == Purpose::Check; }
  /// Grows whenever a poll could get another answer.
  std::uint64_t changes() const { return valueChanges + machine.mbarriers.changes(); }
  std::size_t findings() const { return machine.log.hazards().size() + result.overruns.size(); }
  /// Notes the first thing that the run cannot judge.
  void noteBlindSpot(InstructionId site, exec::GapCode code, std::string message);

  Session& session;
  const Kernel& kernel = session.kernel;
  const Code& code;
  const RunPlan& plan;
  sync::Machine machine;
  Environment environment;
  std::vector<Warp> warps;
  std::vector<Cta> ctas;

  exec::ValueMemory shared;
  /// Thread by thread.
  exec::ValueMemory local;
  std::uint64_t valueChanges = 0;
  UninitializedValues uninitialized;
  /// By the map's generic address.
  std::map<std::uint64_t, TensorBox> boxes;
  /// The sites whose expected bytes come from an input, and so say nothing of sizes.
  std::set<InstructionId> openExpectations;
  /// Of the mbarriers that are initialised. No copy reaches over one.
  std::set<std::uint32_t> barrierOffsets;
  /// Something has happened that a blocked warp may be waiting for.
  bool mayWake = false;
  /// Whether repeating trips may be skipped.
  bool maySkip = !code.followsLoadedValues;
  /// Some accesses were left out, in the middle of a long loop.
  bool hasFastForwarded = false;
  /// Trips of long loops that were checked in full. A run that is made again without skips inherits
  /// them, so that it looks where the first one did.
  llvm::DenseSet<std::pair<LoopId, std::uint32_t>> checkedTrips;
  /// What `findings` was when the first were.
  std::optional<std::size_t> findingsBeforeSkip;
  RunResult result;
};

} // namespace warplint::ptx
