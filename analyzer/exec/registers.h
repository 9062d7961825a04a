// The registers of one warp. Most hold one value for all the lanes that use them, and an operation
// on such registers is done once.
#pragma once

#include "analyzer/exec/inputs.h"
#include "analyzer/sync/types.h"

#include <memory>
#include <vector>

namespace warplint::exec {

using sync::LaneMask;
using LaneArray = std::array<std::uint64_t, sync::warpSize>;

/// Whether `lanes`, of which there is at least one, all have the same value.
bool areEqual(const LaneArray& values, LaneMask lanes);

/// A register as an instruction reads it.
class Lanes {
public:
  Lanes() = default;
  Lanes(const std::uint64_t* values, bool uniform, Taint taint)
      : values_(values), indexMask_(uniform ? 0 : sync::warpSize - 1), taint_(taint) {}

  std::uint64_t operator[](unsigned lane) const { return values_[lane & indexMask_]; }
  bool isUniform() const { return indexMask_ == 0; }
  Taint taint() const { return taint_; }
  /// One value for each lane in a row, as vector instructions need them. They may be in `scratch`.
  const std::uint64_t* spread(LaneArray& scratch) const {
    if (!isUniform())
      return values_;
    scratch.fill(*values_);
    return scratch.data();
  }

private:
  const std::uint64_t* values_ = nullptr;
  unsigned indexMask_ = 0;
  Taint taint_ = 0;
};

/// Storage for registers whose lanes differ. It is kept from run to run.
class LaneArena {
public:
  LaneArray& allocate() {
    if (used_ == blocks_.size() * Block::size)
      blocks_.push_back(std::make_unique_for_overwrite<Block>());
    const std::size_t index = used_++;
    return blocks_[index / Block::size]->arrays[index % Block::size];
  }
  void reset() { used_ = 0; }

private:
  struct alignas(64) Block {
    static constexpr std::size_t size = 128;
    std::array<LaneArray, size> arrays;
  };

  std::vector<std::unique_ptr<Block>> blocks_;
  std::size_t used_ = 0;
};

using Slot = std::uint32_t;

/// A copy shares the storage of registers whose lanes differ, so copy only before there are any.
class Registers {
public:
  Registers() = default;
  Registers(std::size_t count, LaneArena& arena) : registers_(count), arena_(&arena) {}

  [[gnu::always_inline]] Lanes read(Slot slot, LaneMask active) {
    Register& held = registers_[slot];
    if (!held.lanes || !(active & ~held.uniform))
      return {&held.scalar, true, held.taint};
    if (held.uniform)
      spill(held, held.uniform);
    return {held.lanes->data(), false, held.taint};
  }

  /// Lanes outside `active` keep their values, unless they are outside `live` too.
  [[gnu::always_inline]] void write(Slot slot, LaneMask active, LaneMask live, std::uint64_t value,
                                    Taint taint) {
    Register& held = registers_[slot];
    const LaneMask others = live & ~active;
    if (others & held.uniform) {
      if (held.scalar == value)
        active |= held.uniform;
      else
        spill(held, others & held.uniform);
    }
    held.scalar = value;
    held.uniform = active;
    held.taint = others ? held.taint | taint : taint;
  }

  void write(Slot slot, LaneMask active, LaneMask live, const LaneArray& values, Taint taint);

  /// Changes when a value does.
  std::uint64_t digest() const;

private:
  struct Register {
    /// The value of the lanes in `uniform`. The others are in `lanes`, or have never been written.
    std::uint64_t scalar = 0;
    Taint taint = 0;
    LaneArray* lanes = nullptr;
    LaneMask uniform = 0;
  };

  LaneArray& lanesOf(Register& held);
  void spill(Register& held, LaneMask lanes);

  std::vector<Register> registers_;
  LaneArena* arena_ = nullptr;
};

} // namespace warplint::exec
