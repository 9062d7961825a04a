// One command, run by some lanes of one warp: the view that each instruction's effect works with.
#pragma once

#include "analyzer/ptx/run/world.h"

namespace warplint::ptx {

using exec::LaneArray;
using exec::Lanes;
using exec::Taint;

class Step {
public:
  Step(World& state, Warp& runner, Strand& position, const Command& what, LaneMask active)
      : world(state), warp(runner), strand(position), command(what), opcode(*what.opcode),
        lanes(active) {}

  unsigned argumentCount() const { return command.argumentCount; }
  /// Past the last one, an argument is the constant 0.
  const Argument& argument(unsigned index) const {
    static constexpr Argument missing;
    return index < command.argumentCount ? world.code.arguments[command.firstArgument + index]
                                         : missing;
  }
  /// How many parts a group has; any other argument is its own only part.
  unsigned partCount(unsigned index) const {
    const Argument& group = argument(index);
    return group.kind == Operand::Kind::Group ? group.count : 1;
  }
  Slot slotOf(unsigned index, unsigned part = 0) const {
    const Argument& group = argument(index);
    if (part >= partCount(index))
      return index == 0 && hasResult() ? discardSlot : zeroSlot;
    return group.kind == Operand::Kind::Group ? world.code.groups[group.slot + part] : group.slot;
  }

  Lanes read(unsigned index, unsigned part = 0) const {
    return warp.registers.read(slotOf(index, part), lanes);
  }
  /// The lanes whose predicate is true.
  LaneMask truthOf(unsigned index) const;
  /// An operand of a signal, in the first lane, cut to 32 bits.
  std::uint32_t scalar(unsigned index) const;

  void write(unsigned part, std::uint64_t value, Taint taint) const {
    warp.registers.write(slotOf(0, part), lanes, warp.live, value, taint | controlTaint());
  }
  void write(unsigned part, const LaneArray& values, Taint taint) const {
    warp.registers.write(slotOf(0, part), lanes, warp.live, values, taint | controlTaint());
  }

  Taint controlTaint() const { return strand.pc < strand.steeredByDataUntil ? exec::dataTaint : 0; }

  bool has(Qualifier qualifier) const { return opcode.has(qualifier); }
  bool hasDuty(Duty duty) const { return command.duties & duty; }
  bool hasResult() const { return world.kernel.at(command.site).hasResult; }
  /// Whether accesses are handed to the sync machine now.
  bool recordsAccesses() const {
    return world.checks() && !(strand.coasting & ((1U << command.depth) - 1));
  }
  unsigned firstLane() const { return sync::firstLane(lanes); }
  Point& point() const { return world.result.points[strand.pc]; }
  sync::Machine& machine() const { return world.machine; }
  sync::Actor actor() const;
  sync::Actor actor(LaneMask subset) const { return actor().withLanes(subset); }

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
  return std::equal(values.begin() + 1, values.end(), values.begin());
}

/// Calls `visit(subset, value)` for each distinct value among `lanes`.
template <typename Values, typename Visit>
void forEachDistinct(const Values& values, LaneMask lanes, Visit visit) {
  if (lanes == sync::allLanes && areAllEqual(values))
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

sync::Actor actorOf(const Warp& warp, const Strand& strand, const Command& command);

} // namespace warplint::ptx
