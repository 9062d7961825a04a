// Runs one cluster of a kernel once, with real thread ids and chosen inputs.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/exec/copy_sizes.h"
#include "analyzer/exec/gap.h"
#include "analyzer/exec/usage.h"
#include "analyzer/explore/target.h"
#include "analyzer/ptx/lower/code.h"
#include "analyzer/ptx/lower/graph.h"
#include "analyzer/ptx/run/input_table.h"

namespace warplint::ptx {

class Step;
struct World;

using explore::Outcome;
using explore::Shapes;

/// What all the runs of one kernel at one shape share.
struct Session {
  const Kernel& kernel;
  const Graph& graph;
  const Launch& launch;
  InputTable& inputs;
  explore::Terms& terms;
  Shapes shapes;
  bool strict = false;
  /// Trials add to the first, and checks use the second, which is solved from it.
  exec::CopySizes copyEvidence;
  exec::CopySizes copySizes;
  /// By their offset.
  std::map<std::uint32_t, exec::MbarrierUse> mbarriers;
  /// The size of the bulk stores through each map, as first measured.
  std::map<sync::SizeId, exec::CopySize> storeSizes;
  exec::LaneArena arena;
  /// The ranges of each matrix operand that has been read, by its descriptor and shape.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<sync::Range>> footprints;
  /// The warps whose decisions a trial records. Empty for all.
  std::set<sync::WarpId> tracedWarps;
  std::function<bool(InstructionId load, InstructionId release)> isPinned;
};

/// What a run saw at one command.
struct CommandVisits : explore::Visits {
  exec::Taint addressTaint = 0;
  /// The first warp of the cluster that came here with something that inputs steer, and whether any
  /// such warp was traced.
  sync::WarpId firstSteered = sync::noWarp;
  bool isTraced = false;
};

/// An access outside its array. Whether the kernel or the arguments are to blame is decided later.
struct Overrun {
  sync::Hazard hazard;
  exec::Taint taint = 0;

  /// The instruction had been inside its array before.
  bool wasInside = false;
  /// A later trip of the same loop was inside again, so the index is a ring's, not a bound's.
  bool wrapped = false;
  /// It names a CTA that the cluster lacks.
  bool missingCta = false;
};

/// Something that the run could not judge.
struct BlindSpot {
  InstructionId site = 0;
  exec::GapCode code;
  std::string message;
};

struct RunResult {
  Outcome outcome = Outcome::Finished;
  std::uint64_t steps = 0;
  unsigned ctas = 1;
  /// It read a value that a higher level of tracking would know, and stopped.
  bool needsTracking = false;
  /// It read bytes that nothing had written. Another run can tell whether that matters.
  bool readsUninitialized = false;
  std::vector<CommandVisits> points;
  /// The most trips that any one entry into each loop made.
  std::vector<std::uint32_t> trips;
  /// For the address of each mbarrier that was waited on: the phases that ended, and the last wait.
  llvm::DenseMap<std::uint64_t, std::pair<std::uint32_t, InstructionId>> phases;
  /// Of the operands of barriers and other signals.
  exec::Taint signalTaint = 0;
  /// Where it stopped, if it was cut short.
  InstructionId lastSite = 0;

  std::vector<sync::Hazard> hazards;
  std::map<InstructionId, Overrun> overruns;
  std::optional<BlindSpot> blindSpot;
  std::optional<explore::Misfit> failedAssertion;
  std::optional<explore::Trace> trace;
  exec::Usage usage;
};

/// Comparisons, and guards, that are given an outcome the first time each warp comes to them.
using ForcedOutcomes = std::map<Pc, bool>;

struct RunPlan {
  exec::Assignment assignment;
  /// Those of the trial with the same inputs, if there was one. With them, a check passes lightly
  /// over the middle of a very long loop.
  std::span<const std::uint32_t> knownTrips;
  ForcedOutcomes forced;
  /// A wait outside a spin loop fails the first time, as it always may.
  bool peeksFail = false;
  /// A loop that inputs steer is cut short at this many trips.
  std::uint32_t tripLimit = 0;
  /// And any loop at this many steps, if it is not 0.
  std::uint64_t stepLimit = 0;
  /// Sees each command with the duty `Observes` first, and says whether it has carried it out.
  std::function<bool(Step&)> observer;
};

RunResult run(Session& session, const Code& code, const RunPlan& plan);

/// Runs each as far as it can go, in turn, until none can go further.
void runTogether(std::span<World* const> worlds);

} // namespace warplint::ptx
