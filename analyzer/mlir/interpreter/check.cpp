#include "analyzer/mlir/interpreter/check.h"

#include "analyzer/mlir/interpreter/coverage.h"
#include "analyzer/mlir/interpreter/trials.h"

#include <set>

namespace warplint::ir {
namespace {

constexpr unsigned mostForcedRuns = 12;

/// What makes two hazards one finding.
using HazardKey = std::tuple<sync::Fault, sync::Pattern, sync::SiteId, sync::SiteId, sync::Level>;

HazardKey keyOf(const sync::Hazard& hazard) {
  return {hazard.fault, hazard.pattern, hazard.at.site,
          hazard.other ? hazard.other->site : sync::noSite, hazard.level()};
}

bool isAboutHanging(const sync::Hazard& hazard) {
  return hazard.fault == sync::Fault::Deadlock || hazard.pattern == sync::Pattern::NeverInitialised;
}

class KernelCheck {
public:
  KernelCheck(Semantics& semantics, bool strict, exec::KernelAnalysis& analysis)
      : semantics_(semantics), analysis_(analysis), program_(compile(semantics)),
        config_(semantics.machineShape()), coverage_(program_) {
    config_.strict = strict;
    config_.isPinned = [&flow = semantics.flow](sync::SiteId load, sync::SiteId release) {
      // Triton's arrival has a barrier before it, and the two together outlast any load.
      return flow.kindOf(flow.operations()[release]) == OpKind::Arrive ||
             flow.isUsedBefore(load, release);
    };
  }

  void run() {
    semantics_.describe(analysis_);
    if (llvm::none_of(program_.instructions, std::mem_fn(&Instruction::acts)))
      return;
    const std::vector<exec::ChosenTrial> trials = chooseTrials(program_, semantics_, inputs_);
    for (const exec::ChosenTrial& chosen : trials)
      check(chosen);
    if (!analysis_.gap && !explainsUnreached_)
      forceCopies(trials);
    judgeCoverage();
    if (!analysis_.hazards.empty())
      describeSites();
  }

private:
  void check(const exec::ChosenTrial& chosen) {
    Run run(program_, semantics_, inputs_, chosen.trial.assignment, config_);
    run.execute({mostSteps});
    const Trace& trace = run.trace;
    if (trace.ending == Ending::Rejected)
      return;
    coverage_.add(trace);
    longestRun_ = std::max(longestRun_, trace.steps);
    if (!analysis_.gap)
      analysis_.gap = trace.gap;
    const std::vector<Argument> arguments = argumentsOf(run);
    analysis_.runs.push_back(arguments);
    for (const auto& [offset, use] : run.mbarrierUses)
      addMbarrierUse(offset, use);

    for (sync::Hazard& hazard : hazardsOf(run, chosen)) {
      explainsUnreached_ |= isAboutHanging(hazard) && trace.ending == Ending::Hung;
      if (known_.insert(keyOf(hazard)).second)
        analysis_.hazards.push_back({std::move(hazard), arguments});
    }
  }

  std::vector<Argument> argumentsOf(const Run& run) const {
    exec::Assignment shown = run.valuesRead;
    std::erase_if(shown, [&](const auto& entry) {
      return !(exec::taintOf(entry.first) & run.trace.steering.taint);
    });
    for (const exec::InputId data : {exec::dataBase, exec::dataSpread})
      if (run.assignment.contains(data))
        shown[data] = run.assignment.at(data);
    return inputs_.describe(0, shown);
  }

  std::vector<sync::Hazard> hazardsOf(const Run& run, const exec::ChosenTrial& chosen) const {
    const Trace& trace = run.trace;
    // Several inputs may have to agree in a way that only the host knows.
    const bool mayDisagree = chosen.hang == exec::HangVerdict::DependsOnArguments &&
                             !run.assignment.empty() &&
                             inputs_.freeIn(trace.steering.taint).size() > 1;
    std::vector<sync::Hazard> hazards = run.machine.log.hazards();
    for (auto [index, hazard] : llvm::enumerate(hazards)) {
      if (index >= run.firstDoubtfulHazard)
        hazard.guesses.emplace_back("that an operation which is not known does not synchronise");
      if (isAboutHanging(hazard) && trace.steering.fromData)
        hazard.guesses.emplace_back("that the data differs between threads");
      else if (hazard.fault == sync::Fault::Deadlock && mayDisagree)
        hazard.guesses.emplace_back("that a host passes these arguments");
    }
    semantics_.review(hazards);
    // What was passed over may be just what a hang lacks.
    const bool isExcused =
        trace.ending == Ending::Hung && (trace.gap || chosen.hang == exec::HangVerdict::Excused);
    llvm::erase_if(hazards,
                   [&](const sync::Hazard& hazard) { return isExcused && isAboutHanging(hazard); });
    return hazards;
  }

  void addMbarrierUse(std::uint32_t offset, const exec::MbarrierUse& use) {
    exec::MbarrierUse& total = mbarriers_[offset];
    total.offset = offset;
    total.init = std::min(total.init, use.init);
    for (const auto member : {&exec::MbarrierUse::signals, &exec::MbarrierUse::waits}) {
      llvm::append_range(total.*member, use.*member);
      llvm::sort(total.*member);
      (total.*member).erase(llvm::unique(total.*member), (total.*member).end());
    }
  }

  exec::Site siteAt(sync::SiteId site) const {
    return semantics_.module.siteOf(semantics_.flow.operations()[site]);
  }

  /// Whether an event is one of the copies that a compiler made of an operation, and another ran.
  /// Pipelining and loop flattening leave such copies where no arguments can reach them.
  bool isCopyOfReached(sync::SiteId site) const {
    const llvm::ArrayRef<mlir::Operation*> operations = semantics_.flow.operations();
    mlir::Operation* op = operations[site];
    return !mlir::isa<mlir::UnknownLoc>(op->getLoc()) &&
           llvm::any_of(
               llvm::zip(program_.instructions, coverage_.visits()), [&](const auto& entry) {
                 const auto& [instruction, visits] = entry;
                 mlir::Operation* other = operations[instruction.site];
                 return instruction.isEvent() && visits.count > 0 &&
                        other->getName() == op->getName() && other->getLoc() == op->getLoc();
               });
  }

  /// Runs such copies by forcing the conditions in their way. If that shows nothing new, they are
  /// right whether or not they can be reached. If it does, it is no witness, and they stay
  /// unreached.
  void forceCopies(llvm::ArrayRef<exec::ChosenTrial> trials) {
    const std::vector<sync::SiteId> unreached = coverage_.unreachedEvents();
    if (unreached.empty() ||
        !llvm::all_of(unreached, [&](sync::SiteId site) { return isCopyOfReached(site); }))
      return;
    unsigned attempts = 0;
    for (const exec::ChosenTrial& base : trials) {
      // A forced run may come to further obstacles.
      std::vector<Obstacle> forced;
      for (bool goesOn = base.trial.outcome == exec::Outcome::Finished; goesOn;) {
        const std::vector<Obstacle> more = coverage_.obstacles();
        if (more.empty() || ++attempts > mostForcedRuns)
          return;
        llvm::append_range(forced, more);
        goesOn =
            coverIfClean(withoutObstacles(program_, forced), base) && coverage_.obstacles() != more;
      }
    }
  }

  bool coverIfClean(const Program& program, const exec::ChosenTrial& base) {
    // A forced condition may keep a loop from ending.
    constexpr std::uint64_t spareSteps = 40'000;
    Run run(program, semantics_, inputs_, base.trial.assignment, config_);
    run.execute({std::min(4 * longestRun_ + spareSteps, mostSteps)});
    const auto isKnown = [&](const sync::Hazard& hazard) { return known_.contains(keyOf(hazard)); };
    if (run.trace.ending != Ending::Finished || run.trace.gap ||
        !llvm::all_of(hazardsOf(run, base), isKnown))
      return false;
    coverage_.add(run.trace);
    return true;
  }

  void judgeCoverage() {
    for (const sync::SiteId site : coverage_.unreachedEvents()) {
      const exec::Site unreached = siteAt(site);
      analysis_.unreached.push_back(unreached.range);
      if (!analysis_.gap && !explainsUnreached_)
        analysis_.gap = {"unreached",
                         "no arguments were found that reach this '" + unreached.operation +
                             "'; pin them with --param NAME=VALUE",
                         unreached.range};
    }
    if (analysis_.gap)
      analysis_.status = KernelStatus::Partial;
  }

  void describeSites() {
    for (const auto [instruction, visits] : llvm::zip(program_.instructions, coverage_.visits())) {
      if (!instruction.acts() && instruction.kind < Instruction::Kind::Fork)
        continue;
      const auto [entry, isNew] = analysis_.sites.try_emplace(instruction.site);
      if (isNew)
        entry->second = siteAt(instruction.site);
      entry->second.warps |= visits.agents;
    }
    for (const Allocation& allocation : semantics_.views.allocations())
      if (allocation.space == sync::Space::Shared)
        analysis_.buffers.push_back({allocation.name, allocation.address, allocation.size});
    for (auto& [offset, use] : mbarriers_)
      analysis_.mbarriers.push_back(std::move(use));
  }

  Semantics& semantics_;
  exec::KernelAnalysis& analysis_;
  const Program program_;
  sync::Config config_;
  exec::Inputs inputs_;
  Coverage coverage_;
  /// In steps.
  std::uint64_t longestRun_ = 0;
  std::map<std::uint32_t, exec::MbarrierUse> mbarriers_;
  std::set<HazardKey> known_;
  /// A hang has been reported, and what lies behind it cannot be reached.
  bool explainsUnreached_ = false;
};

} // namespace

void checkKernel(Semantics& semantics, bool strict, exec::KernelAnalysis& analysis) {
  KernelCheck(semantics, strict, analysis).run();
}

} // namespace warplint::ir
