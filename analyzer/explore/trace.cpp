#include "analyzer/explore/trace.h"

namespace warplint::explore {
namespace {

/// Enough for a first, a second and a later entry under each of two levels of loops.
constexpr unsigned mostEntries = 9;
/// Past the deepest ring that any loop is asked to go round.
constexpr std::uint32_t mostTrips = 64;
/// Assertions in a loop repeat with its counter, and the first ones bound the inputs.
constexpr std::size_t mostRequirements = 256;

} // namespace

void Trace::enterLoop(sync::WarpId warp, LoopId loop) {
  const LoopId outer = program_->loops()[loop].parent;
  const Place parent = outer == noLoop ? Place() : places_.lookup({warp, outer});
  Place& place = places_[{warp, loop}];
  place.trip = 0;
  place.entry = ++place.entries <= mostEntries ? entries_.size() : noEntry;
  if (place.entry != noEntry)
    entries_.push_back({loop, warp, 1, parent.entry, parent.trip});
}

void Trace::startTrip(sync::WarpId warp, LoopId loop, std::uint32_t trip) {
  Place& place = places_[{warp, loop}];
  place.trip = trip;
  if (place.entry != noEntry)
    entries_[place.entry].trips = std::max(entries_[place.entry].trips, trip + 1);
}

void Trace::decide(sync::WarpId warp, PointId branch, TermId condition, sync::LaneMask lanes,
                   sync::LaneMask holding) {
  const LoopId loop = (*program_)[branch].loop;
  const Place place = loop == noLoop ? Place() : places_.lookup({warp, loop});
  if (loop == noLoop || (place.entry != noEntry && place.trip < mostTrips))
    decisions_.push_back(
        {branch, warp, condition, {lanes & ~holding, lanes & holding}, place.entry, place.trip});
}

void Trace::require(Requirement requirement) {
  if (requirements_.size() < mostRequirements)
    requirements_.push_back(requirement);
}

void Trace::wish(Requirement wish) {
  if (wishes_.size() < mostEntries)
    wishes_.push_back(wish);
}

} // namespace warplint::explore
