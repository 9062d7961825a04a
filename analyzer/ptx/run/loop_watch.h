// Leaps over the trips of a long loop that only repeat earlier ones.
//
// A loop repeats itself if, for some period, each register that it writes changes by a fixed amount
// in each period: by 0 for a ring's slot and parity, by more for a counter. Whole periods are then
// skipped by adding to the counters, up to a margin before the first comparison would turn.
// The trips around that turn are run, and the watch starts again.
//
// Each warp decides alone. If warps skip different stretches, or the run hangs or finds something
// new after a skip, it is made again without any (see `run.cpp`).
#pragma once

#include "analyzer/ptx/lower/code.h"

namespace warplint::ptx {

class LoopWatch {
public:
  LoopWatch(const Kernel& kernel, const Code& code, LoopId loop, std::uint32_t firstTrip);

  /// Call it at the start of each trip, with all the warp's live lanes. After each window of trips
  /// it may move the registers on. Returns by how many trips.
  std::uint32_t observe(exec::Registers& registers, sync::LaneMask lanes, std::uint32_t trip);
  /// No more trips will be skipped.
  bool hasGivenUp() const { return hasGivenUp_; }

private:
  /// A window shows the periods that it holds more than twice. A short one is tried first.
  static constexpr unsigned window = 34;
  static constexpr unsigned shortWindow = 14;

  /// The values of a register in the first lane, trip by trip.
  struct Series {
    Slot slot = zeroSlot;
    bool isData = false;
    std::array<std::uint64_t, window> values{};

    bool repeats(unsigned period, unsigned samples) const;
    std::uint64_t growth(unsigned period) const { return values[period] - values[0]; }
  };
  /// Its operands index `series_`.
  struct Comparison {
    std::size_t left = 0;
    std::size_t right = 0;
    Type type;
  };

  void watch(const Code& code, const Command& command);
  std::size_t seriesOf(Slot slot);
  std::optional<unsigned> findPeriod() const;
  /// Unset if its operands do not draw together.
  std::optional<std::uint64_t> periodsToTurn(const Comparison& comparison, unsigned period) const;
  std::uint32_t tripsToSkip(unsigned period) const;
  /// Skips what the samples so far allow. Returns how many trips.
  std::uint32_t skip(exec::Registers& registers, sync::LaneMask lanes, unsigned period) const;
  void closeWindow(bool repeats);

  /// Warps may be in other loops that must skip alike.
  bool hasRoles_;
  bool hasGivenUp_ = false;
  std::uint32_t nextTrip_;
  /// Of the current window.
  unsigned samples_ = 0;
  unsigned windows_ = 0;
  bool lastWindowRepeated_ = true;

  std::vector<Series> series_;
  llvm::DenseMap<Slot, std::size_t> seriesOfSlot_;
  std::vector<Comparison> comparisons_;
};

} // namespace warplint::ptx
