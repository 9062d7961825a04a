// Checks a kernel at one launch shape: searches for arguments, runs the chosen ones with the race
// check on, and weighs what they find.
#pragma once

#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

/// The slices of a kernel, built when first needed and kept from shape to shape.
class CodeCache {
public:
  explicit CodeCache(const Kernel& kernel) : kernel_(kernel) {}
  const Code& get(Purpose purpose, Tracking tracking);
  /// With the least tracking that has proved enough to steer a run.
  const Code& get(Purpose purpose) { return get(purpose, trackingOf(purpose)); }
  /// A run for `purpose` has read an integer that was not tracked. A check reads all that a trial
  /// does.
  void trackIntegers(Purpose purpose);

private:
  Tracking trackingOf(Purpose purpose) const {
    return purpose == Purpose::Check ? checkTracking_ : trialTracking_;
  }

  const Kernel& kernel_;
  Tracking trialTracking_ = Tracking::Constants;
  Tracking checkTracking_ = Tracking::Constants;
  std::map<std::pair<Purpose, Tracking>, Code> codes_;
};

struct Explored {
  std::vector<exec::WitnessedHazard> hazards;
  std::vector<std::vector<warplint::Argument>> runs;
  std::vector<InstructionId> unreached;
  unsigned reached = 0;
  /// Runs that reached code only by forcing its condition.
  unsigned forcedRuns = 0;
  std::uint64_t steps = 0;
  std::optional<BlindSpot> blindSpot;
  /// Of the deepest run.
  exec::Assignment assignment;
  exec::Outcome outcome = exec::Outcome::Finished;
  InstructionId lastSite = 0;
  /// From `findDoubtfulHang`.
  std::optional<InstructionId> doubtfulHang;
  /// An instruction names a CTA that the cluster lacks.
  std::optional<InstructionId> missingCta;
  std::map<InstructionId, std::uint32_t> warpsOfSites;
  std::vector<exec::MbarrierUse> mbarriers;
};

/// What one trial with the initial inputs says of a shape.
struct Probe {
  bool finishes = false;
  bool lacksCta = false;
  unsigned reached = 0;
};

Probe probe(Session& session, CodeCache& codes);
Explored explore(Session& session, CodeCache& codes);

} // namespace warplint::ptx
