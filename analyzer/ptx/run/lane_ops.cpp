// Instructions at which the lanes of a warp meet.
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/lanewise.h"
#include "analyzer/ptx/run/tracked_values.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;

/// Each lane's member mask: the last operand, or for the old forms without one, the active lanes.
LaneArray membersOf(const Step& step) {
  LaneArray members;
  members.fill(step.lanes);
  if (step.has(Qualifier::Sync) || step.command.op == Op::BarWarp) {
    const Lanes masks = step.read(step.argumentCount() - 1);
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      members[lane] = static_cast<LaneMask>(masks[lane]);
  }
  return members;
}

LaneMask unionOf(const LaneArray& members, LaneMask lanes) {
  LaneMask all = 0;
  for (const unsigned lane : sync::LanesOf(lanes))
    all |= members[lane];
  return all;
}

void shuffle(const Step& step) {
  const Lanes source = step.read(1);
  const Lanes distance = step.read(2);
  const Lanes limits = step.read(3);
  const Taint taint = source.taint() | distance.taint();
  const bool up = step.has(Qualifier::Up);
  LaneArray values{};
  LaneArray inRange{};
  for (const unsigned lane : sync::LanesOf(step.lanes)) {
    const int self = lane;
    const int offset = distance[lane] & 31;
    const int segment = limits[lane] >> 8 & 31;
    const int bound = (self & segment) | (limits[lane] & 31 & ~segment);
    const int wanted = up                          ? self - offset
                       : step.has(Qualifier::Down) ? self + offset
                       : step.has(Qualifier::Bfly) ? self ^ offset
                                                   : (self & segment) | (offset & ~segment);
    inRange[lane] = up ? wanted >= bound : wanted <= bound;
    const bool present = inRange[lane] && (step.lanes & sync::laneBit(wanted));
    values[lane] = static_cast<std::uint32_t>(source[present ? wanted : self]);
  }
  step.write(0, values, taint);
  step.write(1, inRange, distance.taint());
}

Bits vote(const Step& step, LaneMask voters) {
  const LaneMask ayes = step.truthOf(1) & voters;
  if (step.has(Qualifier::Ballot))
    return ayes;
  if (step.has(Qualifier::Any))
    return ayes != 0;
  return ayes == voters || (step.has(Qualifier::Uni) && ayes == 0);
}

Bits reduce(const Step& step, LaneMask members) {
  const Width width(step.opcode.type);
  const Lanes source = step.read(1);
  Bits total = source[sync::firstLane(members)];
  for (const unsigned lane : sync::LanesOf(members & (members - 1)))
    total = combineAtomically(step.opcode, total, source[lane], 0);
  return width.cut(total);
}

void match(const Step& step, LaneMask members, LaneArray& first, LaneArray& second) {
  forEachDistinct(step.read(1), members, [&](LaneMask alike, Bits) {
    for (const unsigned lane : sync::LanesOf(alike)) {
      second[lane] = alike == members;
      first[lane] = step.has(Qualifier::Any) || alike == members ? alike : 0;
    }
  });
}

/// The instructions that give all the members of a mask one answer.
void poll(const Step& step, const LaneArray& members) {
  LaneArray first{};
  LaneArray second{};
  const Op op = step.command.op;
  forEachDistinct(members, step.lanes, [&](LaneMask askers, Bits mask) {
    const LaneMask present = (mask & step.lanes) | askers;
    if (op == Op::Match)
      return match(step, present, first, second);
    const Bits answer = op == Op::Vote    ? vote(step, present)
                        : op == Op::Redux ? reduce(step, present)
                                          : sync::firstLane(present);
    for (const unsigned lane : sync::LanesOf(askers)) {
      first[lane] = answer;
      second[lane] = lane == answer;
    }
  });
  const Taint taint = op == Op::Elect ? 0 : step.read(1).taint();
  step.write(0, first, taint);
  step.write(1, second, taint);
}

/// The common cases, in which a whole warp elects a lane or broadcasts what all of it knows.
bool exchangeInWholeWarp(const Step& step) {
  const Lanes mask = step.read(step.argumentCount() - 1);
  if (step.lanes != sync::allLanes || !mask.isUniform() || LaneMask(mask[0]) != sync::allLanes)
    return false;
  const Lanes source = step.read(1);
  if (step.command.op == Op::Elect) {
    static constexpr LaneArray onlyFirst{1};
    step.write(0, 0, 0);
    step.write(1, onlyFirst, 0);
  } else if (step.command.op == Op::Shfl && source.isUniform() &&
             step.slotOf(0, 1) == discardSlot) {
    step.write(0, static_cast<std::uint32_t>(source[0]), source.taint());
  } else {
    return false;
  }
  step.machine().threads.meet(step.warp.id);
  return true;
}

bool waitsForLanes(const Strand& strand) {
  return strand.wait.kind == Wait::Kind::Lanes;
}

} // namespace

// Strands that wait at this command are merged by the scheduler before it runs again.
bool gatherLanes(Step& step, LaneMask mask) {
  if (!(mask & step.warp.live & ~step.strand.lanes) || step.strand.forced)
    return true;
  step.block(step.strand.lanes, {.kind = Wait::Kind::Lanes, .mask = mask});
  return false;
}

void exchangeLanes(Step& step) {
  if (step.command.op == Op::Activemask)
    return step.write(0, step.lanes, 0);
  if (exchangeInWholeWarp(step))
    return;
  const LaneArray members = membersOf(step);
  if (!gatherLanes(step, unionOf(members, step.lanes)))
    return;
  if (step.lanes == step.warp.live)
    step.machine().threads.meet(step.warp.id);
  if (step.command.op == Op::Shfl)
    shuffle(step);
  else
    poll(step, members);
}

// Unlike the other instructions here, lanes may reach this one at different places in the program.
void syncWarp(Step& step) {
  const auto& commands = step.world.code.commands;
  forEachDistinct(membersOf(step), step.lanes, [&](LaneMask lanes, Bits stated) {
    const LaneMask mask = stated;
    const auto isPartner = [&](const Strand& other) {
      return waitsForLanes(other) && other.wait.mask == mask &&
             commands[other.pc].op == Op::BarWarp;
    };
    LaneMask present = step.strand.lanes;
    for (const Strand& other : step.warp.strands)
      present |= isPartner(other) ? other.lanes : 0;
    if (mask & step.warp.live & ~present)
      return step.block(lanes, {.kind = Wait::Kind::Lanes, .mask = mask});
    step.machine().threads.syncLanes(step.actor((present & mask) | lanes));
    for (Strand& other : step.warp.strands) {
      if (isPartner(other)) {
        other.wait = {};
        ++other.pc;
      }
    }
  });
}

} // namespace warplint::ptx
