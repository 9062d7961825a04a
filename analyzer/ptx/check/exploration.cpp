#include "analyzer/ptx/check/exploration.h"

#include "analyzer/exec/trials.h"
#include "analyzer/ptx/check/forcing.h"
#include "analyzer/ptx/check/trial.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

/// A loop that the inputs steer is cut short at this many trips, or at twice those that it makes
/// with the initial inputs, which may be many.
constexpr std::uint32_t usualTripLimit = 48;
constexpr std::uint32_t firstTripLimit = 256;

/// Thrown when a run needs values that its slice does not track.
struct NeedsTracking {};

bool isOpenStoreConflict(const sync::Hazard& hazard) {
  return hazard.fault == sync::Fault::WawRace &&
         (hazard.pattern == sync::Pattern::Unordered ||
          hazard.pattern == sync::Pattern::MaybeSameValueStores);
}

std::optional<InstructionId> findMissingCta(const RunResult& result) {
  for (const auto& [site, overrun] : result.overruns)
    if (overrun.missingCta && !overrun.taint)
      return site;
  return std::nullopt;
}

bool isLighter(const exec::Trial& a, const exec::Trial& b) {
  return a.reached > b.reached || (a.reached == b.reached && a.steps < b.steps);
}

class Explorer {
public:
  Explorer(Session& session, CodeCache& codes)
      : session_(session), codes_(codes), trialCode_(codes.get(Purpose::Explore)) {
    session.tripLimits.assign(trialCode_.loops.size(), firstTripLimit);
  }

  Probe probe() {
    const exec::SearchProblem posed = problem();
    exec::Trials trials(posed);
    const exec::Trial& trial = trials.start();
    return {trial.outcome != exec::Outcome::Hung, lackedCta_, trial.reached};
  }

  Explored run() {
    const std::vector<exec::ChosenTrial> chosen = exec::searchArguments(problem());

    misfits_ = session_.copySizes.solve();
    try {
      return check(chosen);
    } catch (const NeedsTracking&) {
      codes_.trackIntegers(Purpose::Check);
      return check(chosen);
    }
  }

private:
  Explored check(const std::vector<exec::ChosenTrial>& chosen) {
    checkCode_ = &codes_.get(Purpose::Check);
    std::vector<CheckedRun> runs = checkAll(chosen);
    // Two stores of the same value are no race, and telling takes every stored value.
    const auto hasOpenConflict = [](const CheckedRun& run) {
      return llvm::any_of(run.result.hazards, isOpenStoreConflict);
    };
    if (llvm::any_of(runs, hasOpenConflict)) {
      checkCode_ = &codes_.get(Purpose::Check, Tracking::Everything);
      runs = checkAll(chosen);
    }
    llvm::append_range(runs.front().result.hazards, misfits_);
    return sumUp(runs);
  }

  /// The budget grows with the kernel, as the compiler's time does.
  exec::SearchProblem problem() {
    constexpr std::uint64_t leastSteps = 1'000'000;
    constexpr std::uint64_t stepsPerInstruction = 300;
    return {session_.inputs,
            [this](const exec::Assignment& assignment) { return runTrial(assignment); },
            trialCode_.goals, static_cast<unsigned>(session_.shapes.cluster.count()),
            leastSteps + stepsPerInstruction * session_.kernel.function.instructions.size()};
  }

  RunResult runCode(const Code& code, const exec::Assignment& assignment,
                    std::span<const std::uint32_t> knownTrips = {}) {
    RunResult result = ptx::run(session_, code, {assignment, knownTrips});
    steps_ += result.steps;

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
    lackedCta_ = findMissingCta(result).has_value();
    exec::Trial trial = summarise(trialCode_, result);
    trial.assignment = assignment;
    if (trial.outcome == exec::Outcome::Finished && (!lightest_ || isLighter(trial, *lightest_)))
      lightest_ = trial;
    return trial;
  }

  std::vector<CheckedRun> checkAll(const std::vector<exec::ChosenTrial>& chosen) {
    std::vector<CheckedRun> runs;
    runs.reserve(chosen.size());
    for (const exec::ChosenTrial& choice : chosen)
      runs.push_back({choice.trial.assignment, choice.trial.steering, choice.trial.outcome,
                      choice.hang,
                      runCode(*checkCode_, choice.trial.assignment, trialTrips_[choice.number])});
    doubtfulHang_ = findDoubtfulHang(runs, session_.inputs);
    dropDisagreeingRuns(runs, session_.inputs);
    return runs;
  }

  Explored sumUp(const std::vector<CheckedRun>& runs) {
    const RunResult& deepest = runs.front().result;
    Explored explored{.assignment = runs.front().assignment,
                      .outcome = deepest.outcome,
                      .lastSite = deepest.lastSite,
                      .doubtfulHang = doubtfulHang_};
    Coverage coverage(session_.kernel, *checkCode_);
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
      if (!explored.missingCta)
        explored.missingCta = findMissingCta(run.result);
    }
    const exec::Assignment& broadest = lightest_ ? lightest_->assignment : runs.front().assignment;
    explored.forcedRuns = forceUnreachedCode(session_, *checkCode_, runs, broadest, coverage);
    explored.steps = steps_;

    explored.unreached = coverage.unreached();
    explored.reached = coverage.reachedCount();
    explored.warpsOfSites = coverage.warpsOfSites();
    llvm::append_range(explored.mbarriers, llvm::make_second_range(session_.mbarriers));
    return explored;
  }

  Session& session_;
  CodeCache& codes_;
  const Code& trialCode_;
  const Code* checkCode_ = nullptr;
  /// Byte counts that no sizes of the tensor copies satisfy.
  std::vector<sync::Hazard> misfits_;
  /// Of the trials that finish and reach the most, the one with the fewest steps.
  std::optional<exec::Trial> lightest_;
  std::vector<std::vector<std::uint32_t>> trialTrips_;
  std::optional<InstructionId> doubtfulHang_;
  /// Of the last trial.
  bool lackedCta_ = false;
  std::uint64_t steps_ = 0;
};

template <typename Result>
Result withEnoughTracking(Session& session, CodeCache& codes, Result (Explorer::*task)()) {
  try {
    return (Explorer(session, codes).*task)();
  } catch (const NeedsTracking&) {
    codes.trackIntegers(Purpose::Explore);
    session.copySizes = {};
    return (Explorer(session, codes).*task)();
  }
}

} // namespace

const Code& CodeCache::get(Purpose purpose, Tracking level) {
  const auto [entry, isNew] = codes_.try_emplace({purpose, level});
  if (isNew)
    entry->second = buildCode(kernel_, purpose, level);
  return entry->second;
}

void CodeCache::trackIntegers(Purpose purpose) {
  checkTracking_ = Tracking::Integers;
  if (purpose == Purpose::Explore)
    trialTracking_ = Tracking::Integers;
}

Probe probe(Session& session, CodeCache& codes) {
  return withEnoughTracking(session, codes, &Explorer::probe);
}

Explored explore(Session& session, CodeCache& codes) {
  return withEnoughTracking(session, codes, &Explorer::run);
}

} // namespace warplint::ptx
