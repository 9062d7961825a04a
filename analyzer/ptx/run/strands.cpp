#include "analyzer/ptx/run/strands.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

bool canJoin(const Strand& a, const Strand& b) {
  const auto isFree = [](const Strand& strand) {
    return (!strand.isBlocked() || strand.wait.kind == Wait::Kind::Lanes) && !strand.wait.ticket;
  };
  return a.pc == b.pc && isFree(a) && isFree(b);
}

void joinStrands(Warp& warp) {
  auto& strands = warp.strands;
  for (std::size_t first = 0; first < strands.size(); ++first) {
    for (std::size_t second = strands.size() - 1; second > first; --second) {
      if (!canJoin(strands[first], strands[second]))
        continue;
      Strand& joined = strands[first];
      joined.lanes |= strands[second].lanes;
      joined.trips = std::max(joined.trips, strands[second].trips);
      joined.detached = false;
      joined.wait = {};
      strands.erase(strands.begin() + second);
    }
  }
}

bool isOver(const World& world, const Wait& wait) {
  const sync::Mbarriers& mbarriers = world.machine.mbarriers;
  switch (wait.kind) {
  case Wait::Kind::Barrier: return wait.ticket->released;
  case Wait::Kind::Mbarrier:
    return wait.parity ? mbarriers.hasEnded(wait.address, *wait.parity)
                       : mbarriers.exists(wait.address);
  case Wait::Kind::Poll: return world.changes() != wait.changes;
  default: return false;
  }
}

} // namespace

Position positionOf(const World& world, const Strand& strand) {
  const Command& command = world.code.commands[strand.pc];
  const auto& loops = world.kernel.flow.loops();
  Position position{};
  const bool isEntering = command.kind == Command::Kind::EnterLoop;
  const LoopId innermost = isEntering ? loops[command.loop].parent : command.loop;
  const unsigned depth = std::min<unsigned>(command.depth - isEntering, sync::Trips::maxDepth);
  position[2 * depth] = strand.pc;
  for (LoopId loop = innermost; loop != noIndex; loop = loops[loop].parent) {
    if (const unsigned level = loops[loop].depth; level < depth) {
      position[2 * level] = world.code.loops[loop].entry;
      position[2 * level + 1] = strand.trips[level];
    }
  }
  return position;
}

Strand* pickStrand(const World& world, Warp& warp) {
  auto& strands = warp.strands;
  if (strands.size() > 1)
    joinStrands(warp);
  if (strands.size() > 1)
    llvm::sort(strands, [&](const Strand& a, const Strand& b) {
      return std::pair(positionOf(world, a), a.lanes) < std::pair(positionOf(world, b), b.lanes);
    });
  bool held = false;
  for (Strand& strand : strands) {
    if (!strand.isBlocked() && (!held || strand.detached))
      return &strand;
    held |= strand.wait.kind == Wait::Kind::Mbarrier || strand.wait.kind == Wait::Kind::Poll;
  }
  return nullptr;
}

bool wakeStrands(const World& world, Warp& warp) {
  bool woke = false;
  for (Strand& strand : warp.strands) {
    if (isOver(world, strand.wait)) {
      strand.wait.kind = Wait::Kind::None;
      woke = true;
    }
  }
  return woke;
}

} // namespace warplint::ptx
