#include "analyzer/exec/registers.h"

#include "analyzer/exec/value_memory.h"
#include "analyzer/sync/vectorised.h"

namespace warplint::exec {
namespace {

/// All ones if the lane is among `lanes`. Masks, unlike branches, let a loop vectorise.
constexpr std::uint64_t maskOf(LaneMask lanes, unsigned lane) {
  return -(std::uint64_t{lanes} >> lane & 1);
}

} // namespace

bool areEqual(const LaneArray& values, LaneMask lanes) {
  const std::uint64_t first = values[sync::firstLane(lanes)];
  if (first != values[std::bit_width(lanes) - 1])
    return false;
  return sync::vectorised([&] {
    std::uint64_t differences = 0;
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      differences |= (values[lane] ^ first) & maskOf(lanes, lane);
    return differences == 0;
  });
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
    sync::vectorised([&values = *held.lanes, scalar = held.scalar, lanes] {
      for (unsigned lane = 0; lane < sync::warpSize; ++lane)
        values[lane] ^= (values[lane] ^ scalar) & maskOf(lanes, lane);
    });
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
    sync::vectorised([&kept = lanesOf(held), &values, active] {
      for (unsigned lane = 0; lane < sync::warpSize; ++lane)
        kept[lane] ^= (kept[lane] ^ values[lane]) & maskOf(active, lane);
    });
    held.uniform &= ~active;
    held.taint |= taint;
    return;
  }
  if (!held.lanes)
    held.lanes = &arena_->allocate();
  sync::vectorised([&] { *held.lanes = values; });
  held.uniform = 0;
  held.taint = taint;
}

std::uint64_t Registers::digest() const {
  std::uint64_t digest = 0;
  for (const Register& held : registers_) {
    digest = scramble(digest + held.scalar);
    for (const unsigned lane : sync::LanesOf(held.lanes ? ~held.uniform : 0))
      digest = scramble(digest + (*held.lanes)[lane]);
  }
  return digest;
}

} // namespace warplint::exec
