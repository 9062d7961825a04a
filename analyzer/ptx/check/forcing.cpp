#include "analyzer/ptx/check/forcing.h"

#include "analyzer/ptx/check/trial.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

constexpr unsigned mostForcedRuns = 10;
/// A forced run takes loops only as deep as its arguments happen to. That will not do for a main
/// loop, so where a loop is unreached, at most one in this many checked instructions may be.
constexpr unsigned largestForcedShare = 3;

class Forcer {
public:
  Forcer(Session& session, const Code& code, const std::vector<CheckedRun>& runs,
         Coverage& coverage)
      : session_(session), code_(code), runs_(runs), coverage_(coverage) {}

  unsigned run(const exec::Assignment& broadest) {
    const auto isWait = [&](InstructionId site) {
      return session_.kernel.at(site).op == Op::MbarrierWait;
    };
    if (llvm::any_of(coverage_.unreached(), isWait))
      runIfClean({.assignment = broadest, .peeksFail = true});
    // The cheapest runs come last.
    for (const CheckedRun& base : llvm::reverse(runs_))
      if (base.result.outcome == exec::Outcome::Finished && !isDone())
        extend(base, base.result, {});
    return accepted_;
  }

private:
  bool isDone() const { return attempts_ >= mostForcedRuns || coverage_.unreached().empty(); }

  /// For each guard that `result` met and that hides new code: the comparisons that stand in the
  /// way.
  std::vector<ForcedOutcomes> findWays(const RunResult& result) const {
    std::vector<ForcedOutcomes> ways;
    for (Pc pc = 0; pc < result.points.size(); ++pc) {
      const Command& command = code_.commands[pc];
      if (!result.points[pc].taint || command.kind == Command::Kind::Compute)
        continue;
      const auto outcome = unexploredOutcome(code_, coverage_.points(), pc);
      if (!outcome)
        continue;
      ForcedOutcomes way;
      for (const Clause& clause : code_.conditions.at(command.guard).clauses) {
        const Pc comparison = code_.pcOfSite[clause.comparison];
        if (comparison != noIndex && result.points[comparison].taint)
          way[comparison] = clause.supportsWhen == *outcome;
      }
      if (!way.empty() && !llvm::is_contained(ways, way))
        ways.push_back(std::move(way));
    }
    return ways;
  }

  /// Roles that share a decision each have their own branch for it, so all are tried at once first.
  void extend(const CheckedRun& base, const RunResult& from, const ForcedOutcomes& forced) {
    const std::vector<ForcedOutcomes> ways = findWays(from);
    ForcedOutcomes together;
    for (const ForcedOutcomes& way : ways)
      together.insert(way.begin(), way.end());
    if (ways.empty() || attempt(base, forced, together) || ways.size() == 1)
      return;
    for (const ForcedOutcomes& way : ways)
      attempt(base, forced, way);
  }

  bool attempt(const CheckedRun& base, ForcedOutcomes forced, const ForcedOutcomes& more) {
    const std::size_t before = forced.size();
    forced.insert(more.begin(), more.end());
    if (forced.size() == before || isDone())
      return false;
    const auto result = runIfClean(
        {.assignment = base.assignment, .knownTrips = base.result.trips, .forced = forced});
    if (result)
      extend(base, *result, forced);
    return result.has_value();
  }

  /// Whether it has a hazard or an overrun at an instruction that no unforced run has.
  bool findsMore(const RunResult& forced) const {
    const auto isKnownHazard = [&](const sync::Hazard& hazard) {
      return llvm::any_of(runs_, [&](const CheckedRun& run) {
        return llvm::any_of(run.result.hazards, [&](const sync::Hazard& known) {
          return keyOf(known) == keyOf(hazard);
        });
      });
    };
    // As in any run, data is taken to be in range.
    const auto isKnownOverrun = [&](const std::pair<const InstructionId, Overrun>& entry) {
      return (entry.second.taint & exec::dataTaint) ||
             llvm::any_of(runs_, [&](const CheckedRun& run) {
               return run.result.overruns.contains(entry.first);
             });
    };
    return !llvm::all_of(forced.hazards, isKnownHazard) ||
           !llvm::all_of(forced.overruns, isKnownOverrun);
  }

  std::optional<RunResult> runIfClean(const RunPlan& plan) {
    ++attempts_;
    RunResult result = ptx::run(session_, code_, plan);
    if (result.outcome != exec::Outcome::Finished || result.blindSpot || findsMore(result))
      return std::nullopt;
    coverage_.add(result);
    ++accepted_;
    return result;
  }

  Session& session_;
  const Code& code_;
  const std::vector<CheckedRun>& runs_;
  Coverage& coverage_;
  unsigned attempts_ = 0;
  unsigned accepted_ = 0;
};

} // namespace

unsigned forceUnreachedCode(Session& session, const Code& code, const std::vector<CheckedRun>& runs,
                            const exec::Assignment& broadest, Coverage& coverage) {
  const std::size_t missed = coverage.unreached().size();
  const auto isUnentered = [&](const LoopCode& loop) {
    return loop.wantedTrips &&
           llvm::none_of(loop.exits, [&](Pc exit) { return coverage.points()[exit].executions; });
  };
  if (missed == 0 ||
      (missed * largestForcedShare > code.goals && llvm::any_of(code.loops, isUnentered)))
    return 0;
  return Forcer(session, code, runs, coverage).run(broadest);
}

} // namespace warplint::ptx
