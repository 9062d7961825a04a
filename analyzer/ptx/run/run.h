// Runs one cluster of a kernel once, with real thread ids and chosen inputs.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/exec/copy_sizes.h"
#include "analyzer/exec/search.h"
#include "analyzer/ptx/lower/code.h"

namespace warplint::ptx {

struct Shapes {
  Dim3 threads;
  Dim3 cluster;
};

/// What all the runs of one kernel at one shape share.
struct Session {
  const Kernel& kernel;
  const SourceText& source;
  const Launch& launch;
  Shapes shapes;
  bool strict = false;
  exec::Inputs inputs;
  /// Trials add evidence, and checks use the result.
  exec::CopySizes copySizes;
  /// By their offset.
  std::map<std::uint32_t, exec::MbarrierUse> mbarriers;
  /// The size of the bulk stores through each map, as first measured.
  std::map<sync::SizeId, exec::CopySize> storeSizes;
  exec::LaneArena arena;
  /// The ranges of each matrix operand that has been read, by its descriptor and shape.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<sync::Range>> footprints;
  /// For each loop that inputs steer: the trip at which a run is cut short.
  std::vector<std::uint32_t> tripLimits;
  std::function<bool(InstructionId load, InstructionId release)> isPinned;
};

/// What a run saw at one command.
struct Point {
  /// A set of `exec::Feature`s.
  std::uint8_t features = 0;
  /// For a branch: the warp that took it last, and whether it jumped.
  bool lastWent = false;
  std::uint16_t lastWarp = 0;
  std::uint32_t executions = 0;
  /// One bit for each warp of a CTA.
  std::uint32_t warps = 0;
  /// The lanes that have run it, in any warp.
  sync::LaneMask lanes = 0;
  /// Of its guard, or of a comparison's operands.
  exec::Taint taint = 0;
  exec::Taint addressTaint = 0;
  std::int64_t difference = 0;
};

/// An access outside its array. Whether the kernel or the arguments are to blame is decided later.
struct Overrun {
  sync::Hazard hazard;
  exec::Taint taint = 0;

  /// A later trip of the same loop was inside again, so the index is a ring's, not a bound's.
  bool wrapped = false;
  /// It names a CTA that the cluster lacks.
  bool missingCta = false;
};

/// Something that the run could not judge.
struct BlindSpot {
  InstructionId site = 0;
  std::string code;
  std::string message;
};

struct RunResult {
  exec::Outcome outcome = exec::Outcome::Finished;
  std::uint64_t steps = 0;
  unsigned ctas = 1;
  /// It read a value that a higher level of tracking would know, and stopped.
  bool needsTracking = false;
  std::vector<Point> points;
  /// The most trips that any one entry into each loop made.
  std::vector<std::uint32_t> trips;
  /// For the address of each mbarrier that was waited on: the phases that ended.
  llvm::DenseMap<std::uint64_t, std::uint32_t> phases;
  exec::Taint gridBounds = 0;
  /// Of the operands of barriers and other signals.
  exec::Taint signalTaint = 0;
  /// Where it stopped, if it was cut short.
  InstructionId lastSite = 0;

  std::vector<sync::Hazard> hazards;
  std::map<InstructionId, Overrun> overruns;
  std::optional<BlindSpot> blindSpot;
};

/// Comparisons that are given an outcome the first time each warp makes them.
using ForcedOutcomes = std::map<Pc, bool>;

struct RunPlan {
  exec::Assignment assignment;
  /// Those of the trial with the same inputs, if there was one. With them, a check passes lightly
  /// over the middle of a very long loop.
  std::span<const std::uint32_t> knownTrips;
  ForcedOutcomes forced;
  /// A wait outside a spin loop fails the first time, as it always may.
  bool peeksFail = false;
  /// If set, the run is cut short at the first hazard for which it holds.
  std::function<bool(const sync::Hazard&)> isSought;
};

RunResult run(Session& session, const Code& code, const RunPlan& plan);

} // namespace warplint::ptx
