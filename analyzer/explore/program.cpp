#include "analyzer/explore/program.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {

Program::Program(std::vector<Point> points, std::vector<Loop> loops, FindChoices findChoices)
    : points_(std::move(points)), loops_(std::move(loops)), synchronisesIn_(loops_.size()),
      findChoices_(std::move(findChoices)) {
  for (const auto [id, point] : llvm::enumerate(points_)) {
    if (!point.isEvent())
      continue;
    events_.push_back(id);
    eventOfSite_.try_emplace(point.site, id);
    if (point.kind == Point::Kind::Synchronisation)
      for (LoopId loop = point.loop; loop != noLoop; loop = loops_[loop].parent)
        synchronisesIn_[loop] = true;
  }
}

const Region& Program::regionOf(PointId branch, bool way) const {
  const auto [entry, isNew] = regions_.try_emplace({branch, way});
  Region& region = entry->second;
  if (!isNew)
    return region;
  region.points.resize(points_.size());
  for (std::vector<PointId> work{points_[branch].next[way]}; !work.empty();) {
    const PointId id = work.back();
    work.pop_back();
    if (id == noPoint || id == points_[branch].join || region.points[id])
      continue;
    region.points.set(id);
    const Point& point = points_[id];
    if (point.isEvent())
      region.events.push_back(id);
    region.synchronises |= point.kind == Point::Kind::Synchronisation;
    if (id != branch)
      llvm::append_range(work, point.next);
  }
  return region;
}

const std::vector<PointId>& Program::chosenBy(PointId branch) const {
  const auto [entry, isNew] = choices_.try_emplace(branch);
  if (isNew && findChoices_)
    entry->second = findChoices_(*this, branch);
  return entry->second;
}

bool Program::isInLoop(PointId point, LoopId loop) const {
  LoopId inner = point == noPoint ? noLoop : points_[point].loop;
  while (inner != noLoop && inner != loop)
    inner = loops_[inner].parent;
  return inner == loop;
}

std::optional<bool> Program::wayThatStays(PointId branch) const {
  const Point& point = points_[branch];
  if (point.loop == noLoop)
    return std::nullopt;
  const bool staysIfTrue = isInLoop(point.next[1], point.loop);
  if (staysIfTrue == isInLoop(point.next[0], point.loop))
    return std::nullopt;
  return staysIfTrue;
}

} // namespace warplint::explore
