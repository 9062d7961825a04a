// Decides which hazards are the kernel's, and which come from arguments that no host would pass.
#pragma once

#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

/// Equal for the same hazard in two runs.
using HazardKey = std::tuple<sync::Fault, sync::Pattern, sync::SiteId, sync::SiteId>;
HazardKey keyOf(const sync::Hazard& hazard);

struct CheckedRun {
  exec::Assignment assignment;
  exec::Taint steering = 0;
  exec::Outcome trialOutcome = exec::Outcome::Finished;
  exec::HangVerdict hang = exec::HangVerdict::Excused;
  RunResult result;
};

/// Where a run hangs that goes further than any that finishes, if its arguments may be to blame.
/// Such a hang is not reported, and what lies beyond it is not checked.
std::optional<InstructionId> findDoubtfulHang(const std::vector<CheckedRun>& runs,
                                              const exec::Inputs& inputs);

/// Where roles disagree on the work because of the arguments, they race before they hang. Such a
/// run is no witness, and so must not count as having checked anything. The first run is the
/// deepest.
void dropDisagreeingRuns(std::vector<CheckedRun>& runs, const exec::Inputs& inputs);

using Rerun = llvm::function_ref<RunResult(const exec::Assignment&)>;

/// The hazards that stand, one for each pattern and pair of sites. `rerun` checks other arguments.
std::vector<exec::WitnessedHazard> weighEvidence(const std::vector<CheckedRun>& runs,
                                                 const Session& session, const Code& code,
                                                 Rerun rerun);

} // namespace warplint::ptx
