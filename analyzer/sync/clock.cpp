#include "analyzer/sync/clock.h"

#include "analyzer/sync/vectorised.h"

#include <llvm/ADT/STLExtras.h>

#include <span>

namespace warplint::sync {
namespace {

constexpr unsigned slotOf(Order level) {
  return static_cast<unsigned>(level) - 1;
}
constexpr unsigned exactSlot = slotOf(Order::Exact);

template <typename Times> Times laterOf(Times a, Times b) {
  for (std::size_t index = 0; index < a.size(); ++index)
    a[index] = std::max(a[index], b[index]);
  return a;
}

void raiseAll(Time* times, const Time* others, std::size_t count) {
  vectorised([=] {
    for (std::size_t index = 0; index < count; ++index)
      times[index] = std::max(times[index], others[index]);
  });
}

} // namespace

void WarpTimes::raise(WarpId warp, Time time) {
  if (warp >= times_.size())
    times_.resize(warp + 1);
  times_[warp] = std::max(times_[warp], time);
}

void WarpTimes::join(const WarpTimes& other) {
  if (other.times_.size() > times_.size())
    times_.resize(other.times_.size());
  raiseAll(times_.data(), other.times_.data(), other.times_.size());
}

LaneMask Knowledge::knownLanes(WarpId warp, Time time, Order least) const {
  if (warp >= warps_.size())
    return 0;
  for (unsigned slot = slotOf(least); slot <= exactSlot; ++slot)
    if (warps_[warp][slot] >= time)
      return allLanes;
  LaneMask known = 0;
  const auto isBefore = [&](const Stamp& stamp) { return stamp.warp < warp; };
  for (const Stamp* stamp = llvm::partition_point(lanes_, isBefore);
       stamp != lanes_.end() && stamp->warp == warp; ++stamp)
    known |= stamp->time >= time ? stamp->lanes : 0;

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
  if (stamp.lanes != allLanes) {
    learnLanes(stamp, 0);
    return;
  }
  exact = stamp.time;
  dropSupersededStamps();
}

void Knowledge::dropSupersededStamps() {
  llvm::erase_if(lanes_,
                 [&](const Stamp& known) { return known.time <= warps_[known.warp][exactSlot]; });
}

std::size_t Knowledge::learnLanes(const Stamp& stamp, std::size_t from) {
  while (from < lanes_.size() && lanes_[from].warp < stamp.warp)
    ++from;
  LaneMask fresh = stamp.lanes;
  std::size_t index = from;
  while (fresh && index < lanes_.size() && lanes_[index].warp == stamp.warp) {
    Stamp& known = lanes_[index];
    if (known.time >= stamp.time) {
      fresh &= ~known.lanes;
    } else if (known.lanes == fresh) {
      known.time = stamp.time;
      return from;
    } else {
      known.lanes &= ~stamp.lanes;
    }
    if (known.lanes)
      ++index;
    else
      lanes_.erase(&known);
  }
  if (fresh)
    lanes_.insert(lanes_.begin() + index, {stamp.warp, fresh, stamp.time});
  return from;
}

void Knowledge::learnLoosely(WarpId warp, Time time, Order level) {
  Time& known = levelsOf(warp)[slotOf(level)];
  known = std::max(known, time);
}

void Knowledge::join(const Knowledge& other) {
  joinExcept(other, 0, 0);
}

void Knowledge::joinExcept(const Knowledge& other, WarpId first, WarpId last) {
  if (other.warps_.empty())
    return;
  if (other.warps_.size() > warps_.size())
    warps_.resize(other.warps_.size());
  vectorised([=, own = warps_.data(), theirs = std::span(other.warps_)] {
    for (WarpId warp = 0; warp < theirs.size(); ++warp)
      if (warp < first || warp >= last)
        own[warp] = laterOf(own[warp], theirs[warp]);
  });
  if (!lanes_.empty())
    dropSupersededStamps();
  std::size_t position = 0;
  for (const Stamp& stamp : other.lanes_)
    if ((stamp.warp < first || stamp.warp >= last) && stamp.time > warps_[stamp.warp][exactSlot])
      position = learnLanes(stamp, position);
}

void Clock::join(const Clock& other) {
  joinUnpromised(other);
  promised.join(other.promised);
}

void Clock::joinUnpromised(const Clock& other) {
  seen.join(other.seen);
  fenced.join(other.fenced);
  fencedRemote.join(other.fencedRemote);
  executed.join(other.executed);
}

} // namespace warplint::sync
