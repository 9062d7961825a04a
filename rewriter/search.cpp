#include "rewriter/search.h"

#include "rewriter/batch.h"
#include "rewriter/conflict.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cctype>

namespace warplint::rewriter {
namespace {

constexpr unsigned maxRounds = 4;
constexpr std::size_t longestChain = 12;
/// Once a candidate has done half the job, this share of the effort goes to looking for a better
/// one.
constexpr unsigned effortPerLookahead = 4;
/// Looking for needless fixes costs an analysis for each.
constexpr std::size_t mostFixesToPrune = 8;
/// Findings that have outlived this many fixes are likely to need one each.
constexpr unsigned fixesBeforeBatches = 2;

constexpr std::string_view waitRule = "missing-async-wait";
constexpr std::string_view deadlockRule = "barrier-deadlock";

/// A missing wait shows as races and hangs too, and a fence helps only where order already holds.
int turnOf(const Finding& finding) {
  if (finding.rule == "mbarrier-init" || finding.rule == waitRule)
    return 0;
  if (finding.rule == "missing-proxy-fence")
    return 2;
  return finding.rule == deadlockRule ? 3 : 1;
}

/// Within one turn, first the finding whose repair is the more likely to mend the others: a wide
/// barrier serves for a narrow one, and a wait before a read for the overwrite that comes later.
void sortByTurn(std::vector<std::size_t>& findings, const Version& version) {
  sortByKey(findings, [&](std::size_t index) {
    const Finding& finding = version.report().findings[index];
    std::pair<int, int> narrowness(2, 2);
    for (const Conflict& conflict : conflictsOf(version.diagnosis, index)) {
      const sync::Hazard& hazard = *conflict.hazard;
      const int kind = !hazard.extent ? 2 : hazard.at.action != sync::Action::Read;
      narrowness = std::min(narrowness, {conflict.closeness(), kind});
    }
    const bool isWait = finding.rule == waitRule;
    return std::tuple(finding.severity != Severity::Error, turnOf(finding),
                      isWait ? narrowness.second : narrowness.first);
  });
}

std::size_t countErrors(const Version& version) {
  return std::ranges::count(version.report().findings, Severity::Error, &Finding::severity);
}

std::string joinTitles(const std::vector<std::string>& titles) {
  std::string joined;
  std::set<std::string_view> seen;
  for (const std::string& title : titles) {
    if (!seen.insert(title).second)
      continue;
    if (joined.empty() || title.empty())
      joined += title;
    else
      joined += "; " + std::string(1, static_cast<char>(std::tolower(title[0]))) + title.substr(1);
  }
  return joined;
}

/// Candidates applied one after the other.
struct Chain {
  std::shared_ptr<Version> version;
  std::vector<std::string> titles;
  Safety safety = Safety::Safe;
  /// The findings of `version` that must still go, the next to mend first.
  std::vector<std::size_t> open;
};

struct Limits {
  /// The analyses that may come to nothing, and those that may be made in all.
  unsigned patience = 0;
  unsigned total = 0;
  /// The subject must confirm the chain.
  bool isCareful = false;
};

/// Looks for a chain that mends one finding.
class ChainFinder {
public:
  ChainFinder(const Subject& subject, const Scope& scope, std::shared_ptr<Version> start,
              const Occurrences& target, Safety safety, Limits limits)
      : subject_(subject), scope_(scope), start_(std::move(start)), target_(target),
        safety_(safety), limits_(limits) {}

  std::optional<Chain> find() {
    return extend({start_, {}, Safety::Safe, {*findAgain(*start_, target_)}});
  }
  unsigned analyses() const { return analyses_; }

private:
  std::optional<Chain> extend(const Chain& chain) {
    if (chain.titles.size() == longestChain || analyses_ >= limits_.total)
      return std::nullopt;
    const unsigned lookahead = limits_.patience / effortPerLookahead;
    std::vector<Chain> promising;
    unsigned triesLeft = lookahead;
    for (const Fix& candidate : chain.version->propose(chain.open.front())) {
      if (!admits(chain, candidate))
        continue;
      if (analyses_ >= std::min<std::size_t>(limits_.patience + chain.titles.size(), limits_.total))
        break;
      std::optional<Chain> longer = tryStep(chain, candidate);
      if (longer && longer->open.empty() && countErrors(*longer->version) == 0)
        return longer;
      if (longer)
        promising.push_back(std::move(*longer));
      if (!promising.empty() && triesLeft-- == 0) {
        if (auto finished = finishBest(promising))
          return finished;
        triesLeft = lookahead;
      }
    }
    return finishBest(promising);
  }

  std::optional<Chain> finishBest(std::vector<Chain>& promising) {
    std::vector<Chain> chains = std::exchange(promising, {});
    sortByKey(chains, [](const Chain& chain) {
      return std::pair(chain.open.size(), countErrors(*chain.version));
    });
    for (const Chain& chain : chains)
      if (auto finished = chain.open.empty() ? chain : extend(chain))
        return finished;
    return std::nullopt;
  }

  /// Chains that start with a safe step have had their turn before any unsafe one is tried.
  bool admits(const Chain& chain, const Fix& candidate) const {
    return chain.titles.empty() ? candidate.safety == safety_ : candidate.safety <= safety_;
  }

  /// Nothing if the candidate leaves its finding where it was, or does harm.
  std::optional<Chain> tryStep(const Chain& chain, const Fix& candidate) {
    const std::optional<Patch> step = Patch::of(candidate.edits);
    if (!step || step->edits().empty())
      return std::nullopt;
    ++analyses_;
    Chain longer{subject_.check(chain.version->patch.then(*step), scope_), chain.titles,
                 std::max(chain.safety, candidate.safety)};
    if (!longer.version || !checksNoLess(*start_, *longer.version, scope_))
      return std::nullopt;
    const std::string& aim = chain.version->identities[chain.open.front()].shown;
    const bool startsFromDeadlock = start_->hangs(scope_);
    longer.open = openFindings(*start_, *longer.version, target_);
    for (const std::size_t index : longer.open)
      if (longer.version->identities[index].all.contains(aim) ||
          (!startsFromDeadlock && isDeadlock(longer.version->report().findings[index])))
        return std::nullopt;
    if (longer.open.empty() && limits_.isCareful && !subject_.confirms(*longer.version))
      return std::nullopt;
    sortByTurn(longer.open, *longer.version);
    longer.titles.push_back(candidate.title);
    return longer;
  }

  const Subject& subject_;
  const Scope& scope_;
  std::shared_ptr<Version> start_;
  const Occurrences& target_;
  Safety safety_;
  Limits limits_;
  unsigned analyses_ = 0;
};

class Search {
public:
  Search(const Subject& subject, const std::shared_ptr<Version>& original, const Goal& goal)
      : subject_(subject), original_(*original), goal_(goal), findings_(goal.findings),
        outcome_{{}, original}, analysesLeft_(goal.effort.total) {
    sortByTurn(findings_, original_);
  }

  SearchResult run() {
    const SearchResult start = outcome_;
    runAllRounds();
    if (!outcome_.fixes.empty() && !subject_.confirms(*outcome_.result)) {
      outcome_ = start;
      isCareful_ = true;
      runAllRounds();
    }
    return std::move(outcome_);
  }

private:
  void runAllRounds() {
    runRounds(Safety::Safe);
    if (goal_.allowed == Safety::Unsafe)
      runRounds(Safety::Unsafe);
  }

  bool isLeft(std::size_t finding, const Version& version) const {
    return findAgain(version, original_.identities[finding].all).has_value();
  }

  void runRounds(Safety safety) {
    failedOn_.clear();
    for (unsigned round = 0; round < maxRounds && runRound(safety); ++round)
      prune();
  }

  /// Whether it added a fix.
  bool runRound(Safety safety) {
    const unsigned acceptedBefore = accepted_;
    unsigned wasted = 0;
    for (const std::size_t finding : findings_) {
      if (wasted >= goal_.effort.perRound || analysesLeft_ == 0)
        break;
      if (!isLeft(finding, *outcome_.result) || failedOn_.contains({finding, accepted_}))
        continue;
      const Limits limits{std::min(goal_.effort.perFinding, goal_.effort.perRound - wasted),
                          analysesLeft_, isCareful_};
      ChainFinder finder(subject_, goal_.scope, outcome_.result, original_.identities[finding].all,
                         safety, limits);
      std::optional<Chain> chain = finder.find();
      analysesLeft_ -= finder.analyses();
      if (!chain) {
        wasted += finder.analyses();
        failedOn_.emplace(finding, accepted_);
        continue;
      }
      accept(std::move(*chain));
      if (accepted_ == acceptedBefore + fixesBeforeBatches && !isCareful_)
        analysesLeft_ -= mendInBatches(subject_, original_, goal_.scope, findings_, safety,
                                       std::min(analysesLeft_, goal_.effort.perFinding), outcome_);
    }
    return accepted_ != acceptedBefore;
  }

  /// An earlier fix whose text the chain has changed or touched becomes part of the new one.
  void accept(Chain chain) {
    CheckedFix added{{"", chain.safety, chain.version->patch.edits()}};
    for (const std::size_t finding : findings_)
      if (isLeft(finding, *outcome_.result) && !isLeft(finding, *chain.version))
        added.mended.insert(finding);

    std::vector<Edit>& edits = added.fix.edits;
    std::vector<CheckedFix> fixes;
    std::vector<std::string> titles;
    for (CheckedFix& earlier : outcome_.fixes) {
      const auto survives = [&](const Edit& edit) { return llvm::is_contained(edits, edit); };
      if (llvm::all_of(earlier.fix.edits, survives)) {
        for (const Edit& edit : earlier.fix.edits)
          std::erase(edits, edit);
        fixes.push_back(std::move(earlier));
      } else {
        titles.push_back(earlier.fix.title);
        added.fix.safety = std::max(added.fix.safety, earlier.fix.safety);
        added.mended.merge(earlier.mended);
      }
    }
    llvm::append_range(titles, chain.titles);
    added.fix.title = joinTitles(titles);
    fixes.push_back(std::move(added));
    outcome_ = {std::move(fixes), std::move(chain.version)};
    ++accepted_;
  }

  void prune() {
    if (outcome_.fixes.size() > mostFixesToPrune)
      return;
    for (std::size_t index = outcome_.fixes.size() - 1; index-- > 0 && analysesLeft_ > 0;) {
      std::vector<CheckedFix> fewer = outcome_.fixes;
      // A safe fix stays even if an unsafe one covers it: the user may take only the safe ones.
      if (fewer[index].fix.safety < fewer.back().fix.safety)
        continue;
      const std::set<std::size_t> orphans = std::move(fewer[index].mended);
      fewer.erase(fewer.begin() + index);
      fewer.back().mended.insert(orphans.begin(), orphans.end());
      --analysesLeft_;
      auto result = checkTogether(subject_, original_, fewer, goal_.scope);
      if (result && (!isCareful_ || subject_.confirms(*result)))
        outcome_ = {std::move(fewer), std::move(result)};
    }
  }

  const Subject& subject_;
  Version& original_;
  const Goal& goal_;
  std::vector<std::size_t> findings_;
  SearchResult outcome_;
  unsigned analysesLeft_;
  bool isCareful_ = false;
  unsigned accepted_ = 0;
  /// Findings for which no chain was found, each with the value of `accepted_` at the time.
  std::set<std::pair<std::size_t, unsigned>> failedOn_;
};

} // namespace

SearchResult search(const Subject& subject, const std::shared_ptr<Version>& original,
                    const Goal& goal) {
  return Search(subject, original, goal).run();
}

std::shared_ptr<Version> checkTogether(const Subject& subject, const Version& original,
                                       const std::vector<CheckedFix>& fixes, const Scope& scope) {
  std::vector<Edit> edits;
  Occurrences mended;
  for (const CheckedFix& checked : fixes) {
    llvm::append_range(edits, checked.fix.edits);
    for (const std::size_t finding : checked.mended)
      mended.merge(Occurrences(original.identities[finding].all));
  }
  const std::optional<Patch> patch = Patch::of(edits);
  if (!patch || patch->edits().size() != edits.size())
    return nullptr;
  std::shared_ptr<Version> result = subject.check(*patch, scope);
  if (!result || !checksNoLess(original, *result, scope) ||
      !openFindings(original, *result, mended).empty())
    return nullptr;
  return result;
}

Report withFixes(const Version& original, const std::vector<CheckedFix>& fixes) {
  Report report = original.report();
  for (const CheckedFix& checked : fixes) {
    for (const std::size_t finding : checked.mended)
      report.findings[finding].fixes.push_back(report.fixes.size());
    report.fixes.push_back(checked.fix);
  }
  return report;
}

} // namespace warplint::rewriter
