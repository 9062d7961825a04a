#include "driver/causes.h"

#include "driver/frames.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace warplint::driver {
namespace {

/// A point in a kernel, as files and lines from the kernel's own frame inwards to the user's.
/// Places compare in program order. With no usable line information it is an offset in the input.
using Place = std::vector<std::pair<std::string_view, std::size_t>>;

/// Triton gives a reduction no frame but one in its standard library, which all reductions share.
bool hasOwnLine(const exec::Site& site) {
  return site.frames.size() > 1 || (site.frames.size() == 1 && !isLibraryFile(site.frames[0].file));
}

Place placeOf(const exec::Site& site) {
  if (!hasOwnLine(site))
    return {{"", site.range.begin}};
  Place place;
  const std::size_t user = userFrame(site);
  for (std::size_t index = site.frames.size(); index-- > user;)
    place.emplace_back(site.frames[index].file, site.frames[index].line);
  return place;
}

/// The sites of an occurrence. With one party only, both are the same.
struct Ends {
  const exec::Site* atSite;
  const exec::Site* otherSite;
  Place at;
  Place other;

  explicit Ends(const rules::Draft& draft)
      : atSite(draft.site), otherSite(draft.other ? draft.other->site : draft.site),
        at(placeOf(*atSite)), other(placeOf(*otherSite)) {}
};

/// Pairs of accesses that one missing piece of synchronisation explains.
class CauseGroup {
public:
  CauseGroup(unsigned first, const Ends& ends)
      : first_(first), ats_{ends.at}, others_{ends.other} {}

  unsigned first() const { return first_; }

  /// Adds the pair if it belongs.
  bool admit(const Ends& ends) {
    const bool sameAt = ats_.contains(ends.at);
    const bool sameOther = others_.contains(ends.other);
    if (!sameAt && !sameOther)
      return false;
    const bool meetInOneAccess = (sameAt && ats_.size() == 1) || (sameOther && others_.size() == 1);
    const bool forward = std::max(*others_.rbegin(), ends.other) < std::min(*ats_.begin(), ends.at);
    const bool backward =
        std::max(*ats_.rbegin(), ends.at) < std::min(*others_.begin(), ends.other);
    if (!meetInOneAccess && !forward && !backward)
      return false;
    ats_.insert(ends.at);
    others_.insert(ends.other);
    return true;
  }

private:
  unsigned first_;
  std::set<Place> ats_;
  std::set<Place> others_;
};

std::string spell(Place::const_iterator begin, Place::const_iterator end) {
  std::string text;
  for (; begin != end; ++begin)
    text += std::string(begin->first) + ":" + std::to_string(begin->second) + " ";
  return text;
}

/// Two writes race in either order, and that is one fault.
std::string eitherOrder(const std::string& first, const std::string& second) {
  return std::min(first, second) + " | " + std::max(first, second);
}

/// The callers that both accesses share are left out: a fault inside a function is the same
/// wherever the function is inlined.
std::string sourceLines(const Ends& ends) {
  const auto [at, other] =
      std::mismatch(ends.at.begin(), ends.at.end() - 1, ends.other.begin(), ends.other.end() - 1);
  return eitherOrder(spell(at, ends.at.end()), spell(other, ends.other.end()));
}

bool isHazard(const Occurrence& occurrence) {
  return std::holds_alternative<const exec::WitnessedHazard*>(occurrence.draft.record);
}

/// A reader believes a race between warps sooner than one between lanes, and follows small numbers.
std::pair<bool, double> obscurity(const Occurrence& occurrence) {
  if (!isHazard(occurrence))
    return {};
  const auto& witnessed = *std::get<const exec::WitnessedHazard*>(occurrence.draft.record);
  const sync::Hazard& hazard = witnessed.hazard;
  double size = 0;
  for (const Argument& argument : witnessed.arguments)
    size += std::abs(static_cast<double>(argument.value));
  return {hazard.other && hazard.other->cta == hazard.at.cta &&
              hazard.other->warp == hazard.at.warp,
          size};
}

class Grouping {
public:
  Grouping(std::span<const Occurrence> occurrences, const SourceText& source, Language language)
      : occurrences_(occurrences), source_(source), language_(language),
        classes_(occurrences.size()) {
    for (const Occurrence& occurrence : occurrences) {
      order_.push_back(ends_.size());
      ends_.emplace_back(occurrence.draft);
    }
    std::ranges::stable_sort(order_, {}, [&](unsigned index) {
      const Ends& ends = ends_[index];
      return std::tie(occurrences_[index].kernel, ends.at, ends.other, ends.atSite->range,
                      ends.otherSite->range);
    });
  }

  std::vector<Cause> causes() {
    for (const unsigned index : order_) {
      joinGroup(index);
      for (const std::string& key : copyKeys(index))
        classes_.join(firstCopies_.try_emplace(kind(index) + key, index).first->second, index);
    }
    joinLesserRaces();
    classes_.compress();
    std::vector<Cause> causes(classes_.getNumClasses());
    for (const unsigned index : order_)
      causes[classes_[index]].push_back(&occurrences_[index]);
    for (Cause& cause : causes) {
      std::ranges::stable_sort(cause, std::greater<>(),
                               [](const Occurrence* member) { return member->draft.severity; });
      showClearest(cause);
    }
    std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
      return std::pair(cause.front()->kernel, cause.front()->draft.site->range);
    });
    return causes;
  }

private:
  /// Of the occurrences that would be shown on the same lines, puts the clearest first.
  void showClearest(Cause& cause) const {
    const auto lines = [&](const Occurrence* member) {
      const Ends& ends = ends_[member - occurrences_.data()];
      return std::tie(member->draft.severity, member->kernel, ends.at, ends.other);
    };
    const auto shown = lines(cause.front());
    const auto clearest = std::ranges::min_element(cause, {}, [&](const Occurrence* member) {
      return std::pair(lines(member) != shown, obscurity(*member));
    });
    std::rotate(cause.begin(), clearest, clearest + 1);
  }

  std::string kind(unsigned index) const {
    const Occurrence& occurrence = occurrences_[index];
    return std::string(occurrence.rule->name) + "/" + std::string(occurrence.draft.pattern) + " " +
           occurrence.draft.variant + "\n";
  }

  void joinGroup(unsigned index) {
    if (!isHazard(occurrences_[index]))
      return;
    std::vector<CauseGroup>& groups = groups_[{occurrences_[index].kernel, kind(index)}];
    for (CauseGroup& group : groups)
      if (group.admit(ends_[index])) {
        classes_.join(group.first(), index);
        return;
      }
    groups.emplace_back(index, ends_[index]);
  }

  /// Where two instructions race between warps, that their lanes may race too is no news.
  void joinLesserRaces() {
    const auto keyOf = [&](unsigned index) {
      return std::tuple(occurrences_[index].rule, ends_[index].atSite, ends_[index].otherSite);
    };
    const auto isRace = [&](unsigned index, Severity severity) {
      const rules::Draft& draft = occurrences_[index].draft;
      return draft.severity == severity && draft.other && draft.witness.bytes;
    };
    std::map<decltype(keyOf(0)), unsigned> errors;
    for (const unsigned index : order_)
      if (isRace(index, Severity::Error))
        errors.try_emplace(keyOf(index), index);
    for (const unsigned index : order_)
      if (const auto error = errors.find(keyOf(index));
          error != errors.end() && isRace(index, Severity::Warning))
        classes_.join(error->second, index);
  }

  /// Occurrences of one kind that share a key are copies of each other.
  std::vector<std::string> copyKeys(unsigned index) {
    const Occurrence& occurrence = occurrences_[index];
    const Ends& ends = ends_[index];
    std::vector<std::string> keys{"sites " +
                                  eitherOrder(std::to_string(ends.atSite->range.begin),
                                              std::to_string(ends.otherSite->range.begin))};
    if (hasOwnLine(*ends.atSite) && hasOwnLine(*ends.otherSite)) {
      std::string key = "lines " + occurrence.family + " " + sourceLines(ends);
      // One source line can give several operations, and a schedule can misplace each of them.
      if (!isHazard(occurrence) &&
          !std::holds_alternative<const exec::WideFence*>(occurrence.draft.record))
        key += std::to_string(seenInKernel_[{occurrence.kernel, kind(index) + key}]++);
      keys.push_back(std::move(key));
    } else if (language_ == Language::Ptx && isHazard(occurrence)) {
      addLookAlikeKeys(keys, occurrence, ends);
    }
    return keys;
  }

  /// With no lines to go by, a copy is the same instructions on the same array, with either the
  /// same bytes or the same stretch of code between them.
  void addLookAlikeKeys(std::vector<std::string>& keys, const Occurrence& occurrence,
                        const Ends& ends) const {
    // Any two neighbouring instructions are as far apart as any other two.
    constexpr int shortestTellingStretch = 4;
    const WitnessBytes bytes = occurrence.draft.witness.bytes.value_or(WitnessBytes{});
    const std::string look = "look " + occurrence.family + " " + ends.atSite->operation + " " +
                             ends.otherSite->operation + " " + bytes.buffer;
    const int stretch = static_cast<int>(source_.lineOf(ends.atSite->range.begin)) -
                        static_cast<int>(source_.lineOf(ends.otherSite->range.begin));
    keys.push_back(look + " at " + std::to_string(bytes.offset));
    if (!occurrence.draft.other || std::abs(stretch) >= shortestTellingStretch)
      keys.push_back(look + " over " + std::to_string(stretch));
  }

  using KernelKey = std::pair<std::size_t, std::string>;

  std::span<const Occurrence> occurrences_;
  const SourceText& source_;
  Language language_;
  std::vector<Ends> ends_;
  /// Indices of the occurrences, in program order.
  std::vector<unsigned> order_;
  llvm::IntEqClasses classes_;
  std::map<KernelKey, std::vector<CauseGroup>> groups_;
  std::map<KernelKey, unsigned> seenInKernel_;
  std::map<std::string, unsigned> firstCopies_;
};

} // namespace

std::vector<Cause> groupByCause(std::span<const Occurrence> occurrences, const SourceText& source,
                                Language language) {
  return Grouping(occurrences, source, language).causes();
}

} // namespace warplint::driver
