// Leaps over the trips of a long loop that only repeat earlier ones.
//
// A loop repeats itself if, for some period, each register that it writes changes by a fixed amount
// in each period: by 0 for a ring's slot and parity, by more for a counter. Whole periods are then
// skipped by adding to the counters, up to a margin before the first comparison would turn.
//
// Each warp decides alone. Warps that must skip alike nearly always do, and a run that hangs or
// finds something new after a skip is made again without any (see `run.cpp`).
#pragma once

#include "analyzer/ptx/lower/code.h"

namespace warplint::ptx {

class LoopWatch {
public:
  static constexpr unsigned longestPeriod = 16;
  /// How many trips it must see: two periods and more, so that no wrap goes unseen.
  static constexpr unsigned window = 2 * longestPeriod + 2;
  /// How many trips are left to run before a comparison turns.
  static constexpr unsigned margin = 24;

  LoopWatch(const Kernel& kernel, const Code& code, LoopId loop);

  unsigned samples() const { return samples_; }
  /// Call it at the start of `window` trips in a row, with all the warp's live lanes. The last call
  /// may move the registers on. Returns by how many trips.
  std::uint32_t observe(exec::Registers& registers, sync::LaneMask lanes);

private:
  /// The values of a register in the first lane, trip by trip.
  struct Series {
    Slot slot = zeroSlot;
    bool isData = false;
    std::array<std::uint64_t, window> values{};

    bool repeats(unsigned period) const;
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

  /// What a skipped trip would have stored could steer the run later.
  bool storesValues_ = false;
  unsigned samples_ = 0;
  std::vector<Series> series_;
  llvm::DenseMap<Slot, std::size_t> seriesOfSlot_;
  std::vector<Comparison> comparisons_;
};

} // namespace warplint::ptx
