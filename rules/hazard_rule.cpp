#include "rules/hazard_rule.h"

#include "rules/phrases.h"

#include <algorithm>

namespace warplint::rules {
namespace {

/// What only the letter of the ISA forbids is disputed, so it is a warning when it is asked for.
Severity severityOf(sync::Level level) {
  return level == sync::Level::Error ? Severity::Error : Severity::Warning;
}

bool sameEvent(const sync::Party& left, const sync::Party& right) {
  return left.site == right.site && left.action == right.action && left.cta == right.cta &&
         left.warp == right.warp && left.trips.counts == right.trips.counts;
}

/// Turns one hazard into a draft.
class Wording {
public:
  Wording(const exec::KernelAnalysis& kernel, const exec::WitnessedHazard& witnessed)
      : phrases_(kernel), witnessed_(witnessed), hazard_(witnessed.hazard) {}

  Draft draft(const HazardCase& wording) const {
    Draft draft{.record = &witnessed_,
                .pattern = wording.name,
                .severity = severityOf(hazard_.level()),
                .message = message(wording.message),
                .advice = std::string(wording.advice),
                .site = phrases_.site(hazard_.at),
                .witness = witness(),
                .timeline = timeline()};
    if (hazard_.other)
      draft.other = Remark{describe(*hazard_.other), phrases_.site(*hazard_.other)};
    if (hazard_.fittingCount)
      draft.advice += "; a count of " + std::to_string(*hazard_.fittingCount) + " would fit";
    addWeakLink(draft);
    addWaits(draft);
    return draft;
  }

private:
  std::string field(std::string_view name) const {
    const sync::Party& at = hazard_.at;
    const std::optional<sync::Party>& other = hazard_.other;
    if (name == "at")
      return "this " + phrases_.noun(at);
    if (name == "at-verb")
      return std::string(actionVerb(at.action));
    if (name == "other")
      return other ? named(*other) : "an earlier operation";
    if (name == "other-verb")
      return std::string(other ? actionVerb(other->action) : "uses");
    if (name == "who")
      return other ? phrases_.relation(*other, at) : "another thread";
    if (name == "where")
      return phrases_.place(other.value_or(at), at);
    const Phrases::Memory memory =
        hazard_.extent ? phrases_.memory(*hazard_.extent) : Phrases::Memory{"memory"};
    if (name == "is")
      return memory.isPlural ? "are" : "is";
    if (name == "it")
      return memory.isPlural ? "them" : "it";
    return memory.text;
  }

  std::string named(const sync::Party& party) const {
    const std::string place = phrases_.place(party, hazard_.at);
    const bool looksTheSame =
        place == "this line" && phrases_.noun(party) == phrases_.noun(hazard_.at);
    return (looksTheSame ? "another " : "the ") + phrases_.noun(party) + " on " + place;
  }

  /// Synchronisation between the two accesses that would order them, were it not relaxed.
  const sync::Party* weakLink() const {
    if (hazard_.pattern != sync::Pattern::Unordered || !hazard_.other)
      return nullptr;
    const sync::Party* link = nullptr;
    unsigned partiesSeen = 0;
    for (const sync::Party& event : hazard_.timeline) {
      const exec::Site* site = phrases_.site(event);
      if (sameEvent(event, hazard_.at) || sameEvent(event, *hazard_.other))
        ++partiesSeen;
      else if (partiesSeen == 1 && !link && site &&
               site->operation.find(".relaxed") != std::string::npos)
        link = &event;
    }
    return link;
  }

  void addWeakLink(Draft& draft) const {
    const sync::Party* link = weakLink();
    if (!link)
      return;
    draft.advice = "make " + named(*link) + " release and acquire, or put a fence beside it";
    draft.remarks.push_back({"this is relaxed, and so orders no memory", phrases_.site(*link)});
  }

  std::string message(std::string_view form) const {
    std::string text;
    for (auto open = form.find('{'); open != std::string_view::npos; open = form.find('{')) {
      const std::size_t close = form.find('}', open);
      text += form.substr(0, open);
      text += field(form.substr(open + 1, close - open - 1));
      form.remove_prefix(close + 1);
    }
    text += form;
    if (const sync::Party* link = weakLink())
      text += ": " + named(*link) + " is relaxed";
    if (!hazard_.detail.empty())
      text += ": " + phrases_.withMbarrierName(hazard_.detail);
    // A condition on the launch reads as a clause of its own.
    for (const std::string& guess : hazard_.guesses)
      text += (&guess == &hazard_.guesses.front() ? " (" : "; ") +
              (guess.starts_with("when ") ? guess : "a guess: " + guess);
    return hazard_.guesses.empty() ? text : text + ")";
  }

  std::string describe(const sync::Party& party) const {
    return "the other side: the " + phrases_.noun(party) + " by " + phrases_.thread(party);
  }

  WitnessAccess access(const sync::Party& party) const {
    const auto& trips = party.trips.counts;
    return {.action = std::string(actionName(party.action)),
            .operation = phrases_.operation(party),
            .agent = phrases_.agent(party),
            .unit = std::string(unitName(party.unit)),
            .trips = {trips.begin(), trips.begin() + party.trips.depth}};
  }

  Witness witness() const {
    Witness witness{
        .arguments = witnessed_.arguments, .guesses = hazard_.guesses, .assume = witnessed_.assume};
    if (hazard_.other)
      witness.accesses.push_back(access(*hazard_.other));
    witness.accesses.push_back(access(hazard_.at));
    if (hazard_.extent)
      witness.bytes = phrases_.locate(*hazard_.extent);
    return witness;
  }

  TimelineEntry step(const sync::Party& party, bool conflicting) const {
    std::string lane = phrases_.warp(party);
    if (party.unit != sync::Unit::Thread)
      lane = std::string(unitName(party.unit)) + " for " + lane;
    return {lane, phrases_.party(party), conflicting, phrases_.site(party)};
  }

  /// Both parties are always on it, whatever the machine remembered of the run.
  std::vector<TimelineEntry> timeline() const {
    const auto remembered = [&](const sync::Party& party) {
      return std::ranges::any_of(hazard_.timeline,
                                 [&](const sync::Party& event) { return sameEvent(event, party); });
    };
    std::vector<TimelineEntry> steps;
    if (hazard_.other && !remembered(*hazard_.other))
      steps.push_back(step(*hazard_.other, true));
    for (const sync::Party& event : hazard_.timeline)
      steps.push_back(step(event, sameEvent(event, hazard_.at) ||
                                      (hazard_.other && sameEvent(event, *hazard_.other))));
    if (!remembered(hazard_.at))
      steps.push_back(step(hazard_.at, true));
    return steps;
  }

  /// Warps that are stuck in the same way share an edge and a remark.
  void addWaits(Draft& draft) const {
    std::vector<std::vector<const sync::StuckWait*>> crowds;
    for (const sync::StuckWait& wait : hazard_.waits) {
      const auto crowd = std::ranges::find_if(crowds, [&](const auto& members) {
        return members[0]->waiter.site == wait.waiter.site && members[0]->object == wait.object &&
               members[0]->waiter.cta == wait.waiter.cta;
      });
      (crowd == crowds.end() ? crowds.emplace_back() : *crowd).push_back(&wait);
    }
    for (const auto& crowd : crowds) {
      const sync::StuckWait& first = *crowd.front();
      const std::string waiters = crowdName(crowd);
      const std::string object = phrases_.withMbarrierName(first.object);
      draft.witness.edges.push_back({waiters, object, first.state});
      draft.remarks.push_back({waiters + " cannot get past " + object + ": " + first.state,
                               phrases_.site(first.waiter)});
    }
  }

  std::string crowdName(const std::vector<const sync::StuckWait*>& crowd) const {
    const std::string first = phrases_.warp(crowd.front()->waiter);
    const auto others = std::ranges::count_if(
        crowd, [&](const sync::StuckWait* wait) { return phrases_.warp(wait->waiter) != first; });
    return others == 0 ? first : first + " and " + std::to_string(others) + " more";
  }

  Phrases phrases_;
  const exec::WitnessedHazard& witnessed_;
  const sync::Hazard& hazard_;
};

} // namespace

std::vector<PatternInfo> patternsOf(std::span<const HazardCase> cases) {
  std::vector<PatternInfo> patterns;
  for (const HazardCase& entry : cases) {
    const sync::Level level = sync::levelOf(entry.pattern);
    patterns.push_back(
        {entry.name, severityOf(level), level == sync::Level::Strict, entry.summary});
  }
  return patterns;
}

std::vector<Draft> draftHazards(const exec::KernelAnalysis& kernel, sync::Fault fault,
                                std::span<const HazardCase> cases) {
  std::vector<Draft> drafts;
  for (const exec::WitnessedHazard& witnessed : kernel.hazards) {
    if (witnessed.hazard.fault != fault)
      continue;
    const auto own = std::ranges::find(cases, witnessed.hazard.pattern, &HazardCase::pattern);
    drafts.push_back(Wording(kernel, witnessed).draft(own == cases.end() ? cases.front() : *own));
  }
  return drafts;
}

} // namespace warplint::rules
