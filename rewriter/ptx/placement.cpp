#include "rewriter/ptx/placement.h"

#include "rewriter/ptx/insertion.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warplint::rewriter::ptx {
namespace {

/// A point is weighed against this many conflicts on each side, which keeps the cost linear.
constexpr std::ptrdiff_t neighboursToServe = 48;

std::size_t offsetOf(const Conflict& conflict) {
  return conflict.second->range.begin;
}

bool passes(const Route& route, const InsertionPoint& point) {
  return llvm::any_of(route, [&](const Stretch& stretch) { return stretch.holds(point); });
}

/// Whether the instruction can be the wait that ends an operation of `unit`.
bool finishes(const Instruction& instruction, sync::Unit unit) {
  switch (unit) {
  case sync::Unit::CpAsync:
    return instruction.op == Op::CpAsyncWait || instruction.op == Op::CpAsyncWaitAll;
  case sync::Unit::Bulk: return instruction.op == Op::BulkWait;
  case sync::Unit::Wgmma: return instruction.op == Op::WgmmaWait;
  case sync::Unit::TmemLoad: return instruction.op == Op::Tcgen05WaitLd;
  case sync::Unit::TmemStore: return instruction.op == Op::Tcgen05WaitSt;
  default: return false;
  }
}

/// Whether a thread's own access meets the second party only in a later trip of their loop.
bool isInLaterTrip(const Conflict& conflict) {
  if (!conflict.first || conflict.hazard->other->unit != sync::Unit::Thread)
    return false;
  const sync::Trips& first = conflict.hazard->other->trips;
  const sync::Trips& second = conflict.hazard->at.trips;
  return first.depth > 0 && first.depth == second.depth &&
         first.counts[first.depth - 1] < second.counts[first.depth - 1];
}

void addWholeTrip(Route& route, const Code& code, const InsertionPoint& start) {
  for (Stretch& stretch : route)
    stretch.isInNextTrip = true;
  const Route trip = routeBetween(code, start, start);
  route.insert(route.begin(), trip.begin(), trip.end());
}

/// Before the `wgmma.fence` or first wgmma of the batch that `point` would interrupt; else `point`.
/// ptxas keeps the MMAs of a batch in flight together only if little else comes between them.
InsertionPoint outsideWgmmaBatch(InsertionPoint point) {
  const Body& body = *point.body;
  for (InstructionId id = point.index; id-- > body.block(point.block).begin;) {
    if (body[id].op == Op::Wgmma || body[id].op == Op::WgmmaFence)
      point.index = id;
    else if (!isComputation(body[id].op) && !isLaneExchange(body[id].op))
      break;
  }
  return point;
}

/// The best point is at an end of the stretch, or where the route of another conflict has one.
std::set<InstructionId> pointsWorthTrying(const Stretch& stretch,
                                          const std::vector<const Route*>& others) {
  std::set<InstructionId> ends{stretch.first, stretch.last};
  for (const Route* other : others)
    for (const Stretch& theirs : *other)
      if (theirs.body == stretch.body && theirs.block == stretch.block)
        ends.insert({theirs.first, theirs.last});
  std::set<InstructionId> indices;
  for (const InstructionId end : ends) {
    InsertionPoint point{stretch.body, stretch.block, end};
    const int inwards = end == stretch.first ? 1 : -1;
    while (stretch.holds(point) && !acceptsInstruction(point))
      point.index += inwards;
    if (!stretch.holds(point))
      continue;
    indices.insert(point.index);
    if (const InsertionPoint outside = outsideWgmmaBatch(point); stretch.holds(outside))
      indices.insert(outside.index);
  }
  return indices;
}

} // namespace

Placer::Placer(const Code& code, const std::vector<Conflict>& conflicts) : code_(code) {
  for (const Conflict& conflict : conflicts) {
    conflicts_[conflict.kernel].push_back(conflict);
    threads_.emplace(code.pointOf(*conflict.second).body, conflict.kernel->threads);
  }
  for (auto& [kernel, ofKernel] : conflicts_)
    std::ranges::stable_sort(ofKernel, {}, offsetOf);
}

Guards Placer::guardsOf(const InsertionPoint& point) const {
  const auto known = threads_.find(point.body);
  const Dim3 threads = (known == threads_.end() ? threads_.begin() : known)->second;
  return divergence_.try_emplace(point.body, *point.body, threads)
      .first->second.guardsOf(point.block);
}

std::span<const Conflict> Placer::neighboursOf(const Conflict& conflict) const {
  const std::vector<Conflict>& all = conflicts_.at(conflict.kernel);
  const auto middle = std::ranges::lower_bound(all, offsetOf(conflict), {}, offsetOf);
  return {middle - std::min(neighboursToServe, middle - all.begin()),
          middle + std::min(neighboursToServe, all.end() - middle)};
}

InsertionPoint Placer::deadlineOf(const Conflict& conflict, Deadline deadline) const {
  const std::vector<const exec::Site*> releases = conflict.releases();
  if (deadline == Deadline::SecondParty || releases.empty())
    return code_.pointOf(*conflict.second);
  return code_.pointOf(deadline == Deadline::FirstRelease ? *releases.front() : *releases.back());
}

const Route& Placer::routeOf(const Conflict& conflict, Remedy remedy, Deadline deadline) const {
  const auto [entry, isNew] = routes_.try_emplace({conflict.hazard, remedy, deadline});
  Route& route = entry->second;
  if (!isNew)
    return route;
  const InsertionPoint end = deadlineOf(conflict, deadline);
  route = conflict.first ? routeBetween(code_, code_.pointOf(*conflict.first), end)
                         : routeFromEntry(end);
  if (isBarrier(remedy) && route.empty() && conflict.first) {
    const Conflict ordered = inCodeOrder(code_, conflict);
    route = routeBetween(code_, code_.pointOf(*ordered.first), code_.pointOf(*ordered.second));
  }
  if (isBarrier(remedy) && isInLaterTrip(conflict) && !route.empty() && !route.back().isInNextTrip)
    addWholeTrip(route, code_, code_.pointOf(*conflict.first));
  // Barriers and fences publish an asynchronous access only once it has been waited for.
  if (conflict.first && (isBarrier(remedy) || remedy == Remedy::ProxyFence))
    startAfterLast(route, [&](const Instruction& instruction) {
      return finishes(instruction, conflict.hazard->other->unit);
    });
  return route;
}

std::optional<InsertionPoint> Placer::bestPoint(const Route& route,
                                                const std::vector<const Route*>& others,
                                                const Style& style) const {
  using Key = std::tuple<std::size_t, std::ptrdiff_t, unsigned, bool, bool, int>;
  std::optional<InsertionPoint> best;
  Key bestKey;
  int order = 0;
  for (const Stretch& stretch : route) {
    const std::size_t guards = style.converged ? guardsOf({stretch.body, stretch.block}).size() : 0;
    const unsigned loops = style.thrifty ? stretch.body->loopDepthOf(stretch.block) : 0;
    for (const InstructionId index : pointsWorthTrying(stretch, others)) {
      const InsertionPoint point{stretch.body, stretch.block, index};
      const auto isServed = [&](const Route* other) { return passes(*other, point); };
      order += style.lean == Lean::Early ? 1 : -1;
      const Key key{guards,
                    style.thrifty ? -llvm::count_if(others, isServed) : 0,
                    loops,
                    outsideWgmmaBatch(point) != point,
                    style.lean == Lean::EndOfBody && stretch.isInNextTrip,
                    order};
      if (!best || key < bestKey)
        std::tie(best, bestKey) = std::tie(point, key);
    }
  }
  return best;
}

std::vector<InsertionPoint> Placer::place(std::span<const Conflict> conflicts, Remedy remedy,
                                          const Style& style) const {
  std::vector<InsertionPoint> points;
  const auto isServed = [&](const Route& route) {
    return llvm::any_of(points, [&](const InsertionPoint& point) { return passes(route, point); });
  };
  for (const Conflict& conflict : conflicts) {
    const Route& route = routeOf(conflict, remedy, style.deadline);
    if (isServed(route))
      continue;
    std::vector<const Route*> unserved;
    for (const Conflict& other : neighboursOf(conflict))
      if (llvm::is_contained(remediesFor(other), remedy))
        if (const Route& theirs = routeOf(other, remedy, style.deadline); !isServed(theirs))
          unserved.push_back(&theirs);
    const std::optional<InsertionPoint> point = bestPoint(route, unserved, style);
    if (!point && points.empty())
      return {};
    if (point)
      points.push_back(*point);
  }
  return points;
}

std::vector<std::vector<InsertionPoint>> Placer::plans(std::span<const Conflict> conflicts,
                                                       Remedy remedy,
                                                       std::initializer_list<Style> styles) const {
  std::vector<std::vector<InsertionPoint>> plans;
  for (const Style& style : styles) {
    const std::vector<InsertionPoint> points = place(conflicts, remedy, style);
    if (points.empty())
      continue;
    for (const std::vector<InsertionPoint>& plan : {std::vector{points.front()}, points})
      if (!llvm::is_contained(plans, plan))
        plans.push_back(plan);
  }
  return plans;
}

} // namespace warplint::rewriter::ptx
