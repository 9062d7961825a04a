// One command, run by some lanes of one warp: the view that each instruction's effect works with.
#pragma once

#include "analyzer/ptx/run/world.h"

namespace warplint::ptx {

using exec::LaneArray;
using exec::Lanes;
using exec::Taint;

inline sync::Actor actorOf(const Warp& warp, const Strand& strand, const Command& command) {
  sync::Actor actor{warp.id, strand.lanes, command.site};
  // The loop round a wait is of no interest to a reader.
  const unsigned depth = command.depth - (command.polls && command.op == Op::MbarrierWait);
  actor.trips.depth = std::min(depth, sync::Trips::maxDepth);
  for (unsigned level = 0; level < sync::Trips::maxDepth; ++level)
    actor.trips.counts[level] = level < depth ? strand.trips[level] : 0;
  return actor;
}

class Step {
public:
  Step(World& state, Warp& runner, Strand& position, const Command& what, LaneMask active)
      : world(state), warp(runner), strand(position), command(what), opcode(*what.opcode),
        lanes(active) {}

  unsigned argumentCount() const { return command.argumentCount; }
  const Argument& argument(unsigned index) const { return world.code.argumentOf(command, index); }
  unsigned partCount(unsigned index) const { return argument(index).partCount(); }
  Slot slotOf(unsigned index, unsigned part = 0) const {
    return part == 0 && index < command.slots.size() ? command.slots[index]
                                                     : world.code.slotOf(command, index, part);
  }

  [[gnu::always_inline]] Lanes read(unsigned index, unsigned part = 0) const {
    return warp.registers.read(slotOf(index, part), lanes);
  }

  /// The lanes whose predicate is true.
  LaneMask truthOf(unsigned index) const;
  /// An operand of a signal, in the first lane, cut to 32 bits.
  std::uint32_t scalar(unsigned index) const;

  [[gnu::always_inline]] void write(unsigned part, std::uint64_t value, Taint taint) const {
    warp.registers.write(slotOf(0, part), lanes, warp.live, value, taint | controlTaint());
  }
  void write(unsigned part, const LaneArray& values, Taint taint) const {
    if (const Slot slot = slotOf(0, part); slot != discardSlot)
      warp.registers.write(slot, lanes, warp.live, values, taint | controlTaint());
  }

  Taint controlTaint() const { return strand.pc < strand.steeredByDataUntil ? exec::dataTaint : 0; }

  bool has(Qualifier qualifier) const { return opcode.has(qualifier); }
  bool hasDuty(Duty duty) const { return command.duties & duty; }
  bool hasResult() const { return command.hasResult; }
  /// Whether accesses are handed to the sync machine now.
  bool recordsAccesses() const { return world.checks() && !strand.isFastForwarding(command.depth); }
  unsigned firstLane() const { return sync::firstLane(lanes); }
  CommandVisits& point() const { return world.result.points[strand.pc]; }
  sync::Machine& machine() const { return world.machine; }
  sync::Actor actor() const { return actor(lanes); }
  sync::Actor actor(LaneMask subset) const {
    return actorOf(warp, strand, command).withLanes(subset);
  }

  /// These lanes stay at this command, and run it again when `wait` is over.
  void block(LaneMask stuck, Wait until) {
    blocked |= stuck;
    wait = std::move(until);
  }
  /// Blocks, and returns false, if the warp polls `subject` again with nothing changed.
  bool mayPoll(std::uint64_t subject, bool isExternal);

  World& world;
  Warp& warp;
  Strand& strand;
  const Command& command;
  const Opcode& opcode;
  /// Those of the strand whose guard holds.
  LaneMask lanes;

  LaneMask blocked = 0;
  Wait wait;
};

inline bool areAllEqual(const Lanes& values) {
  return values.isUniform();
}
template <typename Value> bool areAllEqual(const std::array<Value, sync::warpSize>& values) {
  Value differences = 0;
  for (const Value value : values)
    differences |= value ^ values[0];
  return differences == 0;
}

/// Calls `visit(subset, value)` for each distinct value among `lanes`.
template <typename Values, typename Visit>
void forEachDistinct(const Values& values, LaneMask lanes, Visit visit) {
  if (lanes && areAllEqual(values))
    return visit(lanes, values[0]);
  while (lanes) {
    const auto value = values[sync::firstLane(lanes)];
    LaneMask subset = 0;
    for (const unsigned lane : sync::LanesOf(lanes))
      subset |= LaneMask{values[lane] == value} << lane;
    lanes &= ~subset;
    visit(subset, value);
  }
}

/// The lanes among `active` in which the predicate is true.
LaneMask truthOf(const Lanes& predicate, LaneMask active, bool negated);

} // namespace warplint::ptx
