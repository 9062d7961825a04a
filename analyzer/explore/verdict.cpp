#include "analyzer/explore/verdict.h"

#include "analyzer/explore/shapes.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {
namespace {

class Verdict {
public:
  Verdict(Target& target, const Launch& launch, exec::KernelAnalysis& analysis)
      : target_(target), analysis_(analysis), launched_(exploreShapes(target, launch)),
        exploration_(*launched_.best.exploration), runs_(exploration_.runs),
        main_(exploration_.mainRun()) {}

  std::map<sync::SiteId, std::uint32_t> run() {
    analysis_.threads = runs_.shapes.threads;
    analysis_.cluster = runs_.shapes.cluster;
    if (!main_) {
      analysis_.status = KernelStatus::Partial;
      analysis_.gap = {exec::GapCode::Assumptions,
                       "no launch was found that satisfies the assumptions", analysis_.range};
      return {};
    }
    for (const PointId event : exploration_.unreached())
      unreached_.push_back(runs_.program[event].site);
    analysis_.hazards = std::move(launched_.best.judgement.hazards);
    analysis_.gap = findGap();
    analysis_.status = analysis_.gap ? KernelStatus::Partial : KernelStatus::Checked;
    addGuesses();
    addAssumptions();
    addRuns();
    std::map<sync::SiteId, std::uint32_t> warps;
    for (const PointId event : runs_.program.events())
      if (const std::uint32_t own = exploration_.coverage().visitsOf(event).warps)
        warps[runs_.program[event].site] |= own;
    return warps;
  }

private:
  exec::Gap gapAt(sync::SiteId site, exec::GapCode code, std::string message) const {
    return {code, std::move(message),
            site == sync::noSite ? analysis_.range : target_.rangeOf(site)};
  }

  std::optional<exec::Gap> findBlindSpot() const {
    for (const Sample* sample : runs_.checks())
      if (sample->run.gap && (sample == main_ || !exploration_.fit.judge(*sample)))
        return sample->run.gap;
    return std::nullopt;
  }

  const Misfit* findMissingCta() const {
    for (const Sample* sample : runs_.checks())
      for (const Misfit& misfit : sample->run.misfits)
        if (misfit.kind == Misfit::Kind::MissingCta && !misfit.taint)
          return &misfit;
    return nullptr;
  }

  std::optional<exec::Gap> findGap() const {
    if (auto spot = findBlindSpot())
      return spot;
    if (launched_.isClusterUnknown)
      return gapAt(
          findMissingCta() ? findMissingCta()->site : main_->run.lastSite,
          exec::GapCode::UnknownCluster,
          "none of the usual cluster shapes lets it run to its end; state it with --cluster");
    if (const auto unfit = exploration_.fit.judge(*main_))
      return gapAt(unfit->site, exec::GapCode::NoFit,
                   "with all the arguments that were tried, " + unfit->why +
                       "; state them with --param or --assume");
    if (main_->run.outcome >= Outcome::CutShort)
      return gapAt(main_->run.lastSite, exec::GapCode::Budget,
                   "the run spent its budget of steps here; if an argument bounds the loop, pin it "
                   "with --param");
    if (!unreached_.empty())
      return describeUnreached();
    if (const auto site = launched_.best.judgement.doubtfulHang)
      return gapAt(*site, exec::GapCode::Deadlock,
                   "the runs that go furthest hang here, perhaps only because their arguments do "
                   "not fit together; state them with --param");
    if (exploration_.unmet().empty())
      return std::nullopt;
    return describeUnmet(exploration_.unmet().front());
  }

  exec::Gap describeUnreached() const {
    const std::size_t others = unreached_.size() - 1;
    const std::string what =
        others ? "this instruction and " + std::to_string(others) + " more" : "this instruction";
    if (main_->run.outcome == Outcome::Hung)
      return gapAt(unreached_.front(), exec::GapCode::Deadlock,
                   "every run hangs before it reaches " + what);
    const std::string flags = launched_.isBlockGuessed ? "--threads or --param" : "--param";
    return gapAt(unreached_.front(), target_.unreachedCode(),
                 "no arguments were found that reach " + what + "; state them with " + flags);
  }

  exec::Gap describeUnmet(const Goal& goal) const {
    if (!goal.isOfLoop())
      return gapAt(runs_.program[goal.subject].site, target_.unreachedCode(),
                   "no arguments were found that turn this branch, which would skip "
                   "synchronisation; state them with --param, or exclude them with --assume");
    const auto& events = runs_.program.events();
    const auto first = llvm::find_if(
        events, [&](PointId event) { return runs_.program.isInLoop(event, goal.subject); });
    return gapAt(runs_.program[*first].site, exec::GapCode::Budget,
                 "the budget was spent before the loop round this made a second trip; state the "
                 "arguments for one with --param");
  }

  /// What could not be settled may be the real cause of any hazard.
  void addGuesses() {
    std::vector<exec::WitnessedHazard>& hazards = analysis_.hazards;
    if (!launched_.isClusterUnknown)
      return;
    // With a CTA missing, nothing that the run did can be trusted. The kernel is partial.
    if (findMissingCta())
      hazards.clear();
    for (exec::WitnessedHazard& found : hazards)
      found.hazard.guesses.push_back("the cluster is " + toText(runs_.shapes.cluster) +
                                     ", which --cluster can confirm");
  }

  void addAssumptions() {
    std::vector<exec::Assumption>& all = analysis_.assumptions;
    if (launched_.isBlockGuessed)
      all.push_back({"block-shape", "the block is " + toText(runs_.shapes.threads) +
                                        " threads, or a shape that suits the kernel as well"});
    if (launched_.isClusterGuessed)
      all.push_back({"cluster-shape", "the cluster is " + toText(runs_.shapes.cluster)});
    for (const Facts::Fact& fact : runs_.facts.all())
      all.push_back({"stated", fact.expression.text()});
    llvm::append_range(all, launched_.best.judgement.assumptions);
    if (main_->run.outcome == Outcome::WaitsOutside)
      all.push_back({"outside-signal", "something outside the cluster ends this wait",
                     target_.rangeOf(main_->run.lastSite)});
  }

  void addRuns() {
    const auto origin = [](bool isGuessed) { return isGuessed ? " (inferred)" : ""; };
    std::string& launch = analysis_.launch;
    if (launch.empty()) {
      launch = toText(runs_.shapes.threads) + " threads" + origin(launched_.isBlockGuessed);
      if (runs_.shapes.cluster.count() > 1)
        launch += ", cluster " + toText(runs_.shapes.cluster) + origin(launched_.isClusterGuessed);
    }
    if (const auto forced =
            llvm::count_if(exploration_.forcedRuns(), [](const auto& run) { return run.isClean; }))
      launch += "; runs with a condition forced, for code that no arguments reached: " +
                std::to_string(forced);
    for (const Sample* sample : runs_.checks()) {
      if (const auto unfit = exploration_.fit.judge(*sample))
        analysis_.setAside.push_back({runs_.argumentsOf(*sample), unfit->why});
      else
        analysis_.runs.push_back(runs_.argumentsOf(*sample));
    }
    for (const sync::SiteId site : unreached_)
      analysis_.unreached.push_back(target_.rangeOf(site));
    analysis_.events = runs_.program.events().size();
    analysis_.eventsRun = llvm::count_if(runs_.program.events(), [&](PointId event) {
      return exploration_.coverage().visitsOf(event).count;
    });
  }

  Target& target_;
  exec::KernelAnalysis& analysis_;
  Launched launched_;
  Exploration& exploration_;
  Runs& runs_;
  const Sample* main_;
  std::vector<sync::SiteId> unreached_;
};

} // namespace

std::map<sync::SiteId, std::uint32_t> check(Target& target, const Launch& launch,
                                            exec::KernelAnalysis& analysis) {
  return Verdict(target, launch, analysis).run();
}

} // namespace warplint::explore
