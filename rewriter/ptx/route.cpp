#include "rewriter/ptx/route.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

/// A shortest path of at least one edge, without `from` and with `to`. Empty if there is none.
std::vector<BlockId> shortestPath(const FlowGraph& flow, BlockId from, BlockId to) {
  std::vector<BlockId> cameFrom(flow.blocks().size(), noIndex);
  std::vector<BlockId> queue{from};
  for (std::size_t next = 0; next < queue.size() && cameFrom[to] == noIndex; ++next)
    for (const BlockId successor : flow.blocks()[queue[next]].successors)
      if (cameFrom[successor] == noIndex) {
        cameFrom[successor] = queue[next];
        queue.push_back(successor);
      }
  if (cameFrom[to] == noIndex)
    return {};
  std::vector<BlockId> path{to};
  while (cameFrom[path.back()] != from)
    path.push_back(cameFrom[path.back()]);
  std::reverse(path.begin(), path.end());
  return path;
}

/// Whether each block of `path` lies on every path from `from` to its end. It does if no detour
/// from an earlier block rejoins the path beyond it.
std::vector<bool> findUnavoidable(const FlowGraph& flow, BlockId from,
                                  const std::vector<BlockId>& path) {
  std::vector<std::uint32_t> placeOnPath(flow.blocks().size(), noIndex);
  for (const auto [place, block] : llvm::enumerate(path))
    placeOnPath[block] = place;
  std::vector<bool> visited(flow.blocks().size());
  std::vector<bool> unavoidable;
  std::uint32_t farthest = 0;
  for (std::uint32_t place = 0; place < path.size(); ++place) {
    std::vector<BlockId> pending{place == 0 ? from : path[place - 1]};
    while (!pending.empty()) {
      const Block& block = flow.blocks()[pending.back()];
      pending.pop_back();
      for (const BlockId successor : block.successors) {
        if (placeOnPath[successor] != noIndex)
          farthest = std::max(farthest, placeOnPath[successor]);
        else if (!visited[successor])
          pending.push_back(successor);
        visited[successor] = true;
      }
    }
    unavoidable.push_back(farthest == place);
  }
  return unavoidable;
}

/// A block that ends in a jump has no point after it.
InstructionId lastPointOf(const Body& body, BlockId id) {
  const Block& block = body.block(id);
  const bool jumps =
      block.end > block.begin &&
      llvm::is_contained({Op::Bra, Op::Brx, Op::Ret, Op::Exit, Op::Trap}, body[block.end - 1].op);
  return block.end - jumps;
}

Route routeWithin(const InsertionPoint& from, const InsertionPoint& to) {
  const Body& body = *from.body;
  if (from.block == to.block && from.index <= to.index)
    return {{&body, from.block, from.index, to.index}};
  const std::vector<BlockId> path = shortestPath(body.flow, from.block, to.block);
  if (path.empty())
    return {};
  const std::vector<bool> unavoidable = findUnavoidable(body.flow, from.block, path);
  Route route{{&body, from.block, from.index, lastPointOf(body, from.block)}};
  bool isInNextTrip = false;
  BlockId previous = from.block;
  for (const auto [place, block] : llvm::enumerate(path)) {
    isInNextTrip |= body.block(block).position <= body.block(previous).position;
    previous = block;
    const InstructionId last = place + 1 == path.size() ? to.index : lastPointOf(body, block);
    if (unavoidable[place] && body.block(block).begin < body.block(block).end)
      route.push_back({&body, block, body.block(block).begin, last, isInNextTrip});
  }
  return route;
}

InsertionPoint justAfter(const InsertionPoint& point) {
  return InsertionPoint::after(*point.body, point.index);
}

Route routeToReturn(const InsertionPoint& from) {
  return routeWithin(justAfter(from), InsertionPoint::before(*from.body, from.body->size()));
}

/// `point`, then the calls that lead to its function, and the calls that lead to those.
std::vector<InsertionPoint> withCallers(const Code& code, const InsertionPoint& point) {
  constexpr std::size_t mostCalls = 32;
  std::vector<InsertionPoint> points{point};
  for (std::size_t next = 0; next < points.size() && points.size() < mostCalls; ++next)
    for (const InsertionPoint& call : code.callsOf(*points[next].body))
      if (!llvm::is_contained(points, call))
        points.push_back(call);
  return points;
}

/// In the caller of one of them, or of both, which then stands at the call.
Route routeInCaller(const Code& code, const InsertionPoint& from, const InsertionPoint& to) {
  const std::vector<InsertionPoint> ends = withCallers(code, to);
  for (const InsertionPoint& start : withCallers(code, from))
    for (const InsertionPoint& end : ends)
      if (start.body == end.body)
        if (Route route = routeWithin(justAfter(start), end); !route.empty())
          return route;
  return {};
}

} // namespace

Route routeBetween(const Code& code, const InsertionPoint& from, const InsertionPoint& to) {
  if (from.body == to.body) {
    Route route = routeWithin(justAfter(from), to);
    if (!route.empty() || from.body->function.isKernel)
      return route;
  }
  const Route inCaller = routeInCaller(code, from, to);
  if (inCaller.empty())
    return {};
  // If both are in one function, only a point in it serves every pair of its calls.
  Route route = inCaller.front().body == from.body ? Route() : routeToReturn(from);
  if (from.body != to.body)
    llvm::append_range(route, inCaller);
  if (inCaller.front().body != to.body)
    llvm::append_range(route, routeFromEntry(to));
  return route;
}

Conflict inCodeOrder(const Code& code, Conflict conflict) {
  if (!conflict.first)
    return conflict;
  const InsertionPoint first = code.pointOf(*conflict.first);
  const InsertionPoint second = code.pointOf(*conflict.second);
  if (routeBetween(code, first, second).empty() && !routeBetween(code, second, first).empty())
    std::swap(conflict.first, conflict.second);
  return conflict;
}

Route routeFromEntry(const InsertionPoint& to) {
  return routeWithin({to.body, 0, 0}, to);
}

void startAfterLast(Route& route, llvm::function_ref<bool(const Instruction&)> matches) {
  for (std::size_t place = route.size(); place-- > 0;) {
    Stretch& stretch = route[place];
    for (InstructionId id = stretch.last; id-- > stretch.first;) {
      if (!matches((*stretch.body)[id]))
        continue;
      stretch.first = id + 1;
      route.erase(route.begin(), route.begin() + place);
      return;
    }
  }
}

std::vector<InstructionId> nearest(const InsertionPoint& start, Direction direction,
                                   llvm::function_ref<bool(InstructionId)> matches) {
  const Body& body = *start.body;
  const bool forward = direction == Direction::Forward;
  std::vector<InstructionId> found;
  const auto scan = [&](InstructionId begin, InstructionId end) {
    for (InstructionId step = 0; begin + step < end; ++step)
      if (const InstructionId id = forward ? begin + step : end - 1 - step;
          matches(id) && !llvm::is_contained(found, id))
        found.push_back(id);
  };
  scan(forward ? start.index : body.block(start.block).begin,
       forward ? body.block(start.block).end : start.index);
  std::vector<bool> visited(body.flow.blocks().size());
  std::vector<BlockId> queue{start.block};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Block& block = body.block(queue[next]);
    for (const BlockId neighbour : forward ? block.successors : block.predecessors) {
      if (visited[neighbour])
        continue;
      visited[neighbour] = true;
      queue.push_back(neighbour);
      scan(body.block(neighbour).begin, body.block(neighbour).end);
    }
  }
  return found;
}

} // namespace warplint::rewriter::ptx
