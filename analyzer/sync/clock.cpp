#include "analyzer/sync/clock.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {
namespace {

constexpr unsigned slotOf(Order level) {
  return static_cast<unsigned>(level) - 1;
}
constexpr unsigned exactSlot = slotOf(Order::Exact);

} // namespace

void WarpTimes::raise(WarpId warp, Time time) {
  if (warp >= times_.size())
    times_.resize(warp + 1);
  times_[warp] = std::max(times_[warp], time);
}

void WarpTimes::join(const WarpTimes& other) {
  if (other.times_.size() > times_.size())
    times_.resize(other.times_.size());
  for (std::size_t warp = 0; warp < other.times_.size(); ++warp)
    times_[warp] = std::max(times_[warp], other.times_[warp]);
}

LaneMask Knowledge::knownLanes(WarpId warp, Time time, Order least) const {
  if (warp >= warps_.size())
    return 0;
  for (unsigned slot = slotOf(least); slot <= exactSlot; ++slot)
    if (warps_[warp][slot] >= time)
      return allLanes;
  LaneMask known = 0;
  for (const Stamp& stamp : lanes_)
    if (stamp.warp == warp && stamp.time >= time)
      known |= stamp.lanes;
  return known;
}

Time Knowledge::latest(WarpId warp) const {
  return warp < warps_.size() ? *llvm::max_element(warps_[warp]) : 0;
}

Knowledge::Levels& Knowledge::levelsOf(WarpId warp) {
  if (warp >= warps_.size())
    warps_.resize(warp + 1);
  return warps_[warp];
}

void Knowledge::learn(const Stamp& stamp) {
  Time& exact = levelsOf(stamp.warp)[exactSlot];
  if (exact >= stamp.time)
    return;
  LaneMask fresh = stamp.lanes;
  for (Stamp& known : lanes_) {
    if (known.warp != stamp.warp)
      continue;
    if (known.time >= stamp.time)
      fresh &= ~known.lanes;
    else
      known.lanes &= ~stamp.lanes;
  }
  if (stamp.lanes == allLanes)
    exact = stamp.time;
  else if (fresh)
    lanes_.push_back({stamp.warp, fresh, stamp.time});
  llvm::erase_if(lanes_, [](const Stamp& known) { return known.lanes == 0; });
}

void Knowledge::learnLoosely(WarpId warp, Time time, Order level) {
  Time& known = levelsOf(warp)[slotOf(level)];
  known = std::max(known, time);
}

void Knowledge::join(const Knowledge& other) {
  joinExcept(other, 0, 0);
}

void Knowledge::joinExcept(const Knowledge& other, WarpId first, WarpId last) {
  const auto wanted = [&](WarpId warp) { return warp < first || warp >= last; };
  if (other.warps_.size() > warps_.size())
    warps_.resize(other.warps_.size());
  for (WarpId warp = 0; warp < other.warps_.size(); ++warp)
    if (wanted(warp))
      for (unsigned slot = 0; slot <= exactSlot; ++slot)
        warps_[warp][slot] = std::max(warps_[warp][slot], other.warps_[warp][slot]);
  llvm::erase_if(lanes_,
                 [&](const Stamp& known) { return known.time <= warps_[known.warp][exactSlot]; });
  for (const Stamp& stamp : other.lanes_)
    if (wanted(stamp.warp))
      learn(stamp);
}

void Clock::join(const Clock& other) {
  joinUnscoped(other);
  scoped.join(other.scoped);
}

void Clock::joinUnscoped(const Clock& other) {
  seen.join(other.seen);
  fenced.join(other.fenced);
  fencedRemote.join(other.fencedRemote);
  executed.join(other.executed);
}

} // namespace warplint::sync
