#include "analyzer/ptx/run/step.h"

#include "analyzer/sync/vectorised.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {

LaneMask truthOf(const Lanes& predicate, LaneMask active, bool negated) {
  if (predicate.isUniform())
    return (predicate[0] & 1) != negated ? active : 0;
  const LaneMask truth = sync::vectorised([&] {
    LaneArray scratch;
    const std::uint64_t* values = predicate.spread(scratch);
    std::uint64_t bits = 0;
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      bits |= (values[lane] & 1) << lane;
    return bits;
  });

  return (negated ? ~truth : truth) & active;
}

LaneMask Step::truthOf(unsigned index) const {
  return ptx::truthOf(read(index), lanes, argument(index).negated);
}

std::uint32_t Step::scalar(unsigned index) const {
  const Lanes value = read(index);
  world.result.signalTaint |= value.taint();
  return value[firstLane()];
}

bool Step::mayPoll(std::uint64_t subject, bool isExternal) {
  const Poll now{strand.pc, subject ^ exec::scramble(lanes), warp.effects, world.changes()};
  auto* last = llvm::find_if(warp.polls, [&](const Poll& poll) { return poll.pc == now.pc; });
  if (last == warp.polls.end()) {
    warp.polls.push_back(now);
    return true;
  }
  const bool repeats = last->subject == now.subject && last->effects == now.effects;
  if (repeats && last->changes == now.changes && !strand.forced) {
    block(lanes, {.kind = Wait::Kind::Poll, .changes = now.changes, .isExternal = isExternal});
    return false;
  }
  strand.spun |= repeats;
  *last = now;
  return true;
}

} // namespace warplint::ptx
