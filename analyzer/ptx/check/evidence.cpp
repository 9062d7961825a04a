#include "analyzer/ptx/check/evidence.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using sync::Hazard;
using sync::Pattern;

/// Sizes that a host might pass where an argument lays out shared memory. The block size is tried
/// before them.
constexpr std::int64_t plausibleSizes[] = {32, 128, 1024, 16};
constexpr std::size_t mostReruns = 10;

bool names(const Hazard& hazard, sync::SiteId site) {
  return hazard.at.site == site || (hazard.other && hazard.other->site == site);
}

bool endsRun(const Hazard& hazard) {
  return hazard.pattern == Pattern::Hang || hazard.pattern == Pattern::NeverInitialised ||
         (hazard.pattern == Pattern::ByteCount && hazard.guesses.empty()) ||
         hazard.pattern == Pattern::TooManyArrivals || hazard.pattern == Pattern::BarrierMisuse;
}

/// A scheduler such as stream-K takes a dozen numbers that the host works out together. If several
/// are chosen freely, its roles may no longer agree on the work.
bool mayDisagree(const CheckedRun& run, const exec::Inputs& inputs, std::ptrdiff_t freeSizes) {
  constexpr std::ptrdiff_t manySizes = 8;
  const auto isSize = [&](exec::InputId input) {
    return inputs[input].kind == exec::Input::Kind::Size;
  };
  return llvm::count_if(llvm::make_first_range(run.assignment), isSize) > freeSizes &&
         llvm::count_if(inputs.freeIn(run.steering), isSize) >= manySizes;
}

/// How many of those may be chosen in the witness of a hang, and of a race on the way to one: the
/// depth of a tile, and the number of tiles.
constexpr std::ptrdiff_t freeSizesOfHang = 1;
constexpr std::ptrdiff_t freeSizesOfRace = 2;

class Weigher {
public:
  Weigher(const std::vector<CheckedRun>& runs, const Session& session, const Code& code,
          Rerun rerun)
      : runs_(runs), session_(session), code_(code), rerun_(rerun) {}

  std::vector<exec::WitnessedHazard> run() {
    for (const CheckedRun& run : runs_) {
      llvm::SmallVector<sync::SiteId> strays;
      for (const auto& [site, overrun] : run.result.overruns)
        if (!weighOverrun(run, site, overrun))
          strays.push_back(site);
      for (const Hazard& hazard : run.result.hazards)
        if (llvm::none_of(strays, [&](sync::SiteId site) { return names(hazard, site); }))
          weigh(run, hazard);
    }

    return std::move(standing_);
  }

private:
  Point pointOf(const RunResult& result, sync::SiteId site) const {
    const Pc pc = code_.pcOfSite[site];
    return pc == noIndex ? Point() : result.points[pc];
  }

  /// Returns whether the other hazards of this site in this run can still be trusted.
  bool weighOverrun(const CheckedRun& run, InstructionId site, const Overrun& overrun) {
    // Data is taken to be in range, and the lanes whose data is not were left out.
    if (overrun.taint & exec::dataTaint)
      return true;
    // A stride that starts from an argument and shrinks also comes back inside.
    const sync::Trips& trips = overrun.hazard.at.trips;
    const bool inRing =
        overrun.wrapped && !(overrun.taint && trips == sync::Trips{.depth = trips.depth});
    if (!inRing && (overrun.taint || !isUnavoidable(run, site, overrun)))
      return false;
    add(run, overrun.hazard);
    return true;
  }

  /// Whether the overrun needs no argument that bounds the index to be large.
  bool isUnavoidable(const CheckedRun& run, InstructionId site, const Overrun& overrun) {
    // What is compared with the block's index is a size of the whole problem, and may be any.
    exec::Assignment modest = run.assignment;
    std::erase_if(modest, [&](const auto& entry) {
      return !(run.result.gridBounds & exec::taintOf(entry.first));
    });
    const RunResult* other = modest == run.assignment ? &run.result : resultFor(modest);
    if (other && pointOf(*other, site).executions)
      return other->overruns.contains(site);
    const sync::Trips& trips = overrun.hazard.at.trips;
    return trips == sync::Trips{.depth = trips.depth} &&
           !isBoundedByArgument(session_.kernel, site);
  }

  void weigh(const CheckedRun& run, Hazard hazard) {
    if (known_.contains(keyOf(hazard)) && standing_[known_[keyOf(hazard)]].hazard.guesses.empty())
      return;
    // A negative size reaches the code that rejects it, and is no witness of anything.
    if (llvm::any_of(run.assignment, [](const auto& entry) { return entry.second < 0; }))
      return;
    if (hazard.fault == sync::Fault::Deadlock && mayDisagree(run, session_.inputs, freeSizesOfHang))
      return;
    if (endsRun(hazard) && run.trialOutcome == exec::Outcome::Hung) {
      if (run.hang == exec::HangVerdict::Excused)
        return;
      if (run.hang == exec::HangVerdict::DependsOnArguments &&
          hazard.pattern != Pattern::NeverInitialised)
        hazard.guesses.emplace_back(
            "a host may pass these arguments, though others run to the end");
    }
    const bool onlyByData =
        run.assignment.contains(exec::dataBase) || run.assignment.contains(exec::dataSpread);
    const exec::Taint taint = addressTaintOf(run.result, hazard);
    if ((onlyByData && (taint & exec::dataTaint)) ||
        isRefuted(run, hazard, taint & ~exec::dataTaint))
      return;
    add(run, hazard);
  }

  exec::Taint addressTaintOf(const RunResult& result, const Hazard& hazard) const {
    const exec::Taint counts = endsRun(hazard) ? result.signalTaint : 0;
    return counts | pointOf(result, hazard.at.site).addressTaint |
           (hazard.other ? pointOf(result, hazard.other->site).addressTaint : 0);
  }

  /// Where arguments place the bytes, two buffers may overlap only because the search chose sizes
  /// that are too small. Such a hazard falls if plausible sizes run both accesses as often without
  /// it.
  bool isRefuted(const CheckedRun& run, const Hazard& hazard, exec::Taint taint) {
    std::vector<exec::InputId> sizes = session_.inputs.freeIn(taint);
    llvm::erase_if(sizes, [&](exec::InputId input) {
      return session_.inputs[input].kind != exec::Input::Kind::Size;
    });
    if (sizes.empty())
      return false;
    const auto refutedAt = [&](std::int64_t size) {
      exec::Assignment assignment = run.assignment;
      for (const exec::InputId input : sizes)
        assignment[input] = size;
      const RunResult* other = resultFor(assignment);
      return other && refutes(*other, run.result, hazard);
    };
    return refutedAt(session_.shapes.threads.count()) || llvm::any_of(plausibleSizes, refutedAt);
  }

  bool refutes(const RunResult& other, const RunResult& original, const Hazard& hazard) const {
    const auto isAlike = [&](const Hazard& found) {
      return found.fault == hazard.fault || names(found, hazard.at.site) ||
             (hazard.other && names(found, hazard.other->site));
    };
    const auto ranAsOften = [&](const sync::Party& party) {
      return !other.overruns.contains(party.site) &&
             executionsLike(other, party.site) >= executionsLike(original, party.site);
    };
    return other.outcome != exec::Outcome::Hung && llvm::none_of(other.hazards, isAlike) &&
           ranAsOften(hazard.at) && (!hazard.other || ranAsOften(*hazard.other));
  }

  /// Other sizes may run another unrolled copy of the instruction, so all of its kind count.
  std::uint64_t executionsLike(const RunResult& result, sync::SiteId site) const {
    const Op op = session_.kernel.at(site).op;
    std::uint64_t executions = 0;
    for (Pc pc = 0; pc < code_.commands.size(); ++pc)
      if (code_.commands[pc].isGoal && code_.commands[pc].op == op)
        executions += result.points[pc].executions;
    return executions;
  }

  const RunResult* resultFor(const exec::Assignment& assignment) {
    if (!reruns_.contains(assignment) && reruns_.size() < mostReruns)
      reruns_.emplace(assignment, rerun_(assignment));
    const auto found = reruns_.find(assignment);
    return found == reruns_.end() ? nullptr : &found->second;
  }

  void add(const CheckedRun& run, const Hazard& hazard) {
    const exec::Taint relevant = run.steering | addressTaintOf(run.result, hazard);
    exec::WitnessedHazard witnessed{hazard, session_.inputs.describe(relevant, run.assignment)};
    const auto [entry, isNew] = known_.try_emplace(keyOf(hazard), standing_.size());
    if (isNew)
      standing_.push_back(std::move(witnessed));
    else if (hazard.guesses.empty() && !standing_[entry->second].hazard.guesses.empty())
      standing_[entry->second] = std::move(witnessed);
  }

  const std::vector<CheckedRun>& runs_;
  const Session& session_;
  const Code& code_;
  Rerun rerun_;
  std::map<exec::Assignment, RunResult> reruns_;
  std::map<HazardKey, std::size_t> known_;
  std::vector<exec::WitnessedHazard> standing_;
};

} // namespace

HazardKey keyOf(const Hazard& hazard) {
  return {hazard.fault, hazard.pattern, hazard.at.site,
          hazard.other ? hazard.other->site : sync::noSite};
}

std::optional<InstructionId> findDoubtfulHang(const std::vector<CheckedRun>& runs,
                                              const exec::Inputs& inputs) {
  for (const CheckedRun& run : runs)
    if (run.hang == exec::HangVerdict::Certain && run.result.outcome == exec::Outcome::Hung &&
        mayDisagree(run, inputs, freeSizesOfHang))
      return run.result.lastSite;
  return std::nullopt;
}

void dropDisagreeingRuns(std::vector<CheckedRun>& runs, const exec::Inputs& inputs) {
  const auto racesOnTheWayToHang = [&](const CheckedRun& run) {
    return run.result.outcome == exec::Outcome::Hung && mayDisagree(run, inputs, freeSizesOfRace) &&
           !llvm::all_of(run.result.hazards, endsRun);
  };
  if (runs.front().result.outcome == exec::Outcome::Finished)
    llvm::erase_if(runs, racesOnTheWayToHang);
}

std::vector<exec::WitnessedHazard> weighEvidence(const std::vector<CheckedRun>& runs,
                                                 const Session& session, const Code& code,
                                                 Rerun rerun) {
  return Weigher(runs, session, code, rerun).run();
}

} // namespace warplint::ptx
