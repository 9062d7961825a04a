#include "analyzer/exec/registers.h"

namespace warplint::exec {
namespace {

bool areEqual(const LaneArray& values, LaneMask active) {
  const std::uint64_t first = values[sync::firstLane(active)];
  for (const unsigned lane : sync::LanesOf(active))
    if (values[lane] != first)
      return false;
  return true;
}

} // namespace

void Registers::reset(std::size_t count, LaneArena& arena) {
  registers_.assign(count, {});
  arena_ = &arena;
}

LaneArray& Registers::lanesOf(Register& held) {
  if (!held.lanes) {
    held.lanes = &arena_->allocate();
    held.lanes->fill(held.scalar);
  }
  return *held.lanes;
}

void Registers::spill(Register& held, LaneMask lanes) {
  if (held.lanes)
    for (const unsigned lane : sync::LanesOf(lanes))
      (*held.lanes)[lane] = held.scalar;
  else
    lanesOf(held);
  held.uniform &= ~lanes;
}

void Registers::write(Slot slot, LaneMask active, LaneMask live, const LaneArray& values,
                      Taint taint) {
  if (areEqual(values, active))
    return write(slot, active, live, values[sync::firstLane(active)], taint);
  Register& held = registers_[slot];
  if (live & ~active) {
    LaneArray& lanes = lanesOf(held);
    for (const unsigned lane : sync::LanesOf(active))
      lanes[lane] = values[lane];
    held.uniform &= ~active;
    held.taint |= taint;
    return;
  }
  if (!held.lanes)
    held.lanes = &arena_->allocate();
  *held.lanes = values;
  held.uniform = 0;
  held.taint = taint;
}

} // namespace warplint::exec
