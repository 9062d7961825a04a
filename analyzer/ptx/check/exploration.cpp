#include "analyzer/ptx/check/exploration.h"

#include "analyzer/ptx/check/coverage.h"
#include "analyzer/ptx/check/evidence.h"
#include "analyzer/ptx/check/trial.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

/// A loop that the inputs steer is cut short at this many trips, or at twice those that it makes
/// with the initial inputs, which may be many.
constexpr std::uint32_t usualTripLimit = 48;
constexpr std::uint32_t firstTripLimit = 4096;

/// Thrown when a run needs values that its slice does not track.
struct NeedsTracking {};

bool isOpenStoreConflict(const sync::Hazard& hazard) {
  return hazard.fault == sync::Fault::WawRace &&
         (hazard.pattern == sync::Pattern::Unordered ||
          hazard.pattern == sync::Pattern::MaybeSameValueStores);
}

class Explorer {
public:
  Explorer(Session& session, CodeCache& codes)
      : session_(session), codes_(codes), trialCode_(codes.get(Purpose::Explore, codes.tracking)),
        checkCode_(&codes.get(Purpose::Check, codes.tracking)) {}

  Explored run() {
    session_.tripLimits.assign(trialCode_.loops.size(), firstTripLimit);
    const std::vector<exec::ChosenTrial> chosen = exec::searchArguments(
        {session_.inputs, [&](const exec::Assignment& assignment) { return runTrial(assignment); },
         trialCode_.goals, static_cast<unsigned>(session_.shapes.cluster.count())});
    const std::vector<sync::Hazard> misfits = session_.copySizes.solve();

    std::vector<CheckedRun> runs = checkAll(chosen);
    // Two stores of the same value are no race, and telling takes every stored value.
    const auto hasOpenConflict = [](const CheckedRun& run) {
      return llvm::any_of(run.result.hazards, isOpenStoreConflict);
    };
    if (llvm::any_of(runs, hasOpenConflict)) {
      checkCode_ = &codes_.get(Purpose::Check, Tracking::Everything);
      runs = checkAll(chosen);
    }
    llvm::append_range(runs.front().result.hazards, misfits);
    return sumUp(runs);
  }

private:
  RunResult runCode(const Code& code, const exec::Assignment& assignment,
                    std::span<const std::uint32_t> knownTrips = {}) {
    RunResult result = ptx::run(session_, code, assignment, knownTrips);
    if (result.needsTracking)
      throw NeedsTracking();
    return result;
  }

  exec::Trial runTrial(const exec::Assignment& assignment) {
    const RunResult result = runCode(trialCode_, assignment);
    if (trialTrips_.empty())
      for (LoopId loop = 0; loop < result.trips.size(); ++loop)
        session_.tripLimits[loop] = result.outcome == exec::Outcome::CutShort
                                        ? usualTripLimit
                                        : std::max(usualTripLimit, 2 * result.trips[loop]);
    trialTrips_.push_back(result.trips);
    return summarise(trialCode_, result);
  }

  std::vector<CheckedRun> checkAll(const std::vector<exec::ChosenTrial>& chosen) {
    std::vector<CheckedRun> runs;
    for (const exec::ChosenTrial& choice : chosen)
      runs.push_back({choice.trial.assignment, choice.trial.steering, choice.trial.outcome,
                      choice.hang,
                      runCode(*checkCode_, choice.trial.assignment, trialTrips_[choice.number])});
    return runs;
  }

  Explored sumUp(const std::vector<CheckedRun>& runs) {
    const RunResult& deepest = runs.front().result;
    Explored explored{.outcome = deepest.outcome, .lastSite = deepest.lastSite};
    Coverage coverage(*checkCode_);
    explored.hazards =
        weighEvidence(runs, session_, *checkCode_, [&](const exec::Assignment& assignment) {
          RunResult result = runCode(*checkCode_, assignment);
          coverage.add(result);
          return result;
        });
    for (const CheckedRun& run : runs) {
      coverage.add(run.result);
      explored.runs.push_back(session_.inputs.describe(run.steering, run.assignment));
      if (!explored.blindSpot)
        explored.blindSpot = run.result.blindSpot;
      for (const auto& [site, overrun] : run.result.overruns)
        if (overrun.missingCta && !overrun.taint && !explored.missingCta)
          explored.missingCta = site;
    }
    explored.unreached = coverage.unreached();
    explored.reached = coverage.reachedCount();
    explored.warpsOfSites = coverage.warpsOfSites();
    llvm::append_range(explored.mbarriers, llvm::make_second_range(session_.mbarriers));
    return explored;
  }

  Session& session_;
  CodeCache& codes_;
  const Code& trialCode_;
  const Code* checkCode_;
  std::vector<std::vector<std::uint32_t>> trialTrips_;
};

} // namespace

const Code& CodeCache::get(Purpose purpose, Tracking level) {
  const auto [entry, isNew] = codes_.try_emplace({purpose, level});
  if (isNew)
    entry->second = buildCode(kernel_, purpose, level);
  return entry->second;
}

Explored explore(Session& session, CodeCache& codes) {
  try {
    return Explorer(session, codes).run();
  } catch (const NeedsTracking&) {
    codes.tracking = Tracking::Integers;
    session.copySizes = {};
    return Explorer(session, codes).run();
  }
}

} // namespace warplint::ptx
