#include "analyzer/exec/copy_sizes.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::exec {
namespace {

/// The distance from `start` to the next of `starts`, at most `limit`.
std::uint32_t gapAfter(std::uint32_t start, const std::set<std::uint32_t>& starts,
                       std::uint32_t limit) {
  const auto next = starts.upper_bound(start);
  return next == starts.end() ? limit : std::min(limit, *next - start);
}

} // namespace

void CopySizes::noteCopy(sync::SizeId map, sync::Address start, std::uint32_t end) {
  Map& known = maps_[map];
  known.starts.insert(sync::offsetOf(start));
  known.most = std::min(known.most, std::max(end - sync::offsetOf(start), smallestCopy));
}

void CopySizes::notePhase(const sync::PhaseLedger& ledger) {
  Terms terms;
  for (const sync::SizeId map : ledger.copies)
    ++terms[map];
  if (llvm::all_of(terms, [&](const auto& term) { return maps_.contains(term.first); }))
    equations_.try_emplace({ledger.bytes, terms}, Equation{terms, ledger});
}

std::optional<sync::SizeId> CopySizes::mapAround(std::uint64_t address,
                                                 std::uint64_t mapSize) const {
  const auto after = maps_.upper_bound(address);
  if (after == maps_.begin() || address - std::prev(after)->first >= mapSize)
    return std::nullopt;
  return std::prev(after)->first;
}

// Copies through one map, and those of one phase, cannot overlap. Any others may share a buffer at
// different times, so they bound only the guess.
void CopySizes::bound() {
  const auto keepApart = [&](Map& map, const Map& other) {
    for (const std::uint32_t start : map.starts)
      map.most = gapAfter(start, other.starts, map.most);
  };
  for (auto& [id, map] : maps_)
    keepApart(map, map);
  std::set<std::uint32_t> allStarts;
  for (const auto& [id, map] : maps_)
    allStarts.insert(map.starts.begin(), map.starts.end());
  for (const auto& [key, equation] : equations_)
    for (const auto& [first, firstCount] : equation.terms)
      for (const auto& [second, secondCount] : equation.terms)
        keepApart(maps_[first], maps_[second]);
  for (auto& [id, map] : maps_) {
    map.size.room = map.most;
    for (const std::uint32_t start : map.starts)
      map.size.room = gapAfter(start, allStarts, map.size.room);
  }
}

std::int64_t CopySizes::slack(const Equation& equation, std::uint32_t (*of)(const Map&)) const {
  std::int64_t left = equation.ledger.bytes;
  for (const auto& [id, count] : equation.terms) {
    const Map& map = maps_.at(id);
    left -= std::int64_t{count} * map.solved.value_or(of(map));
  }
  return left;
}

bool CopySizes::trySolve(const Equation& equation) {
  llvm::SmallVector<sync::SizeId, 4> open;
  for (const auto& [id, count] : equation.terms)
    if (!maps_[id].solved)
      open.push_back(id);
  if (open.size() == 1) {
    Map& map = maps_[open[0]];
    const std::int64_t count = equation.terms.at(open[0]);
    const std::int64_t total = slack(equation, [](const Map&) { return 0U; });
    if (total <= 0 || total % (count * smallestCopy) || total / count > map.most)
      return false;
    map.solved = total / count;
    return true;
  }
  // Buffers that fill their room exactly are no coincidence.
  using SizeOf = std::uint32_t (*)(const Map&);
  for (const SizeOf of :
       {+[](const Map& map) { return map.most; }, +[](const Map& map) { return map.size.room; }}) {
    if (open.empty() || slack(equation, of) != 0)
      continue;
    for (const sync::SizeId id : open)
      maps_[id].solved = of(maps_[id]);
    return true;
  }
  return false;
}

// Each map must bring what the others cannot, even at their largest.
void CopySizes::estimate(const Equation& equation) {
  const std::int64_t hardSlack = slack(equation, [](const Map& map) { return map.most; });
  const std::int64_t softSlack = slack(equation, [](const Map& map) { return map.size.room; });
  for (const auto& [id, count] : equation.terms) {
    Map& map = maps_[id];
    const auto needed = [&](std::int64_t left, std::uint32_t largest) -> std::uint32_t {
      return std::clamp<std::int64_t>(largest + left / count, smallestCopy,
                                      std::max(largest, smallestCopy));
    };
    if (hardSlack <= 0)
      map.size.certain = std::max(map.size.certain, needed(hardSlack, map.most));
    map.size.likely = std::min(map.size.likely, needed(softSlack, map.size.room));
  }
}

std::optional<sync::Hazard> CopySizes::checkFit(const Equation& equation) const {
  const std::int64_t excess = slack(equation, [](const Map& map) { return map.most; });
  if (excess <= 0 || equation.ledger.expectations == 0)
    return std::nullopt;
  const std::int64_t room = equation.ledger.bytes - excess;
  sync::Hazard hazard{.fault = sync::Fault::Deadlock,
                      .pattern = sync::Pattern::ByteCount,
                      .at = equation.ledger.expecter};
  hazard.extent = {sync::Space::Shared, equation.ledger.barrier, sync::mbarrierBytes};
  hazard.detail = "the phase expects " + std::to_string(equation.ledger.bytes) +
                  " bytes of its tensor copies, which can bring " + std::to_string(room);
  hazard.guesses.emplace_back("the sizes of the copies are inferred from the layout of memory");
  if (equation.ledger.expectations == 1)
    hazard.fittingCount = room;
  return hazard;
}

std::vector<sync::Hazard> CopySizes::solve() {
  bound();
  for (bool progress = true; std::exchange(progress, false);)
    for (const auto& [key, equation] : equations_)
      progress |= trySolve(equation);

  for (auto& [id, map] : maps_)
    map.size.likely = map.size.room;
  std::vector<sync::Hazard> misfits;
  for (const auto& [key, equation] : equations_) {
    estimate(equation);
    if (auto hazard = checkFit(equation))
      misfits.push_back(std::move(*hazard));
  }
  for (auto& [id, map] : maps_) {
    if (map.solved)
      map.size = {*map.solved, *map.solved, *map.solved, true};
    map.size.likely = std::max(map.size.likely, map.size.certain);
  }
  return misfits;
}

CopySize CopySizes::sizeOf(sync::SizeId map) const {
  const auto found = maps_.find(map);
  return found == maps_.end() ? CopySize{} : found->second.size;
}

} // namespace warplint::exec
