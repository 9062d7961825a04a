#include "analyzer/ptx/run/loop_watch.h"

#include "analyzer/ptx/run/lanewise.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warplint::ptx {
namespace {

/// Skips are multiples of this, so that roles whose loops end a few trips apart skip alike.
constexpr unsigned coarsestSkip = 48;
/// Trips are counted in 32 bits.
constexpr std::uint64_t longestSkip = std::uint64_t{1} << 31;

void addToLanes(exec::Registers& registers, Slot slot, LaneMask lanes, std::uint64_t amount) {
  const Lanes old = registers.read(slot, lanes);
  LaneArray values;
  for (unsigned lane = 0; lane < sync::warpSize; ++lane)
    values[lane] = old[lane] + amount;
  registers.write(slot, lanes, lanes, values, old.taint());
}

} // namespace

LoopWatch::LoopWatch(const Kernel& kernel, const Code& code, LoopId loop) {
  for (const Command& command : code.commands)
    if (kernel.flow.isInLoop(kernel.flow.blockOf(command.site), loop))
      watch(code, command);
}

void LoopWatch::watch(const Code& code, const Command& command) {
  storesValues_ |= command.duties & Stores;
  if (!command.hasResult)
    return;
  for (unsigned part = 0; part < code.argumentOf(command, 0).partCount(); ++part)
    if (const Slot slot = code.slotOf(command, 0, part); slot != discardSlot)
      seriesOf(slot);
  if (command.op == Op::Setp || command.op == Op::Set)
    comparisons_.push_back(
        {seriesOf(command.slots[1]), seriesOf(command.slots[2]), command.opcode->source});
}

std::size_t LoopWatch::seriesOf(Slot slot) {
  const auto [entry, isNew] = seriesOfSlot_.try_emplace(slot, series_.size());
  if (isNew)
    series_.push_back({slot});
  return entry->second;
}

std::uint32_t LoopWatch::observe(exec::Registers& registers, LaneMask lanes) {
  if (storesValues_)
    return 0;
  for (Series& series : series_) {
    const Lanes value = registers.read(series.slot, lanes);
    series.values[samples_] = value[sync::firstLane(lanes)];
    series.isData |= value.taint() & exec::dataTaint;
  }
  const std::optional<unsigned> period = ++samples_ == window ? findPeriod() : std::nullopt;
  if (!period)
    return 0;
  const std::uint32_t trips = tripsToSkip(*period);
  for (const Series& series : series_)
    if (!series.isData && series.growth(*period))
      addToLanes(registers, series.slot, lanes, trips / *period * series.growth(*period));
  return trips;
}

bool LoopWatch::Series::repeats(unsigned period) const {
  for (unsigned trip = period; !isData && trip < window; ++trip)
    if (values[trip] - values[trip - period] != growth(period))
      return false;
  return true;
}

std::optional<unsigned> LoopWatch::findPeriod() const {
  for (unsigned period = 1; period <= longestPeriod; ++period)
    if (llvm::all_of(series_, [&](const Series& series) { return series.repeats(period); }))
      return period;
  return std::nullopt;
}

std::optional<std::uint64_t> LoopWatch::periodsToTurn(const Comparison& comparison,
                                                      unsigned period) const {
  const Series& left = series_[comparison.left];
  const Series& right = series_[comparison.right];
  const Width width(comparison.type);
  const std::uint64_t gap = right.values.back() - left.values.back();
  const std::uint64_t gain = left.growth(period) - right.growth(period);
  const bool isFalling = width.signExtend(gain) < 0;
  const std::int64_t distance = width.signExtend(isFalling ? -gap : gap);
  if (left.isData || right.isData || width.cut(gain) == 0 || distance < 0)
    return std::nullopt;
  return distance / width.cut(isFalling ? -gain : gain);
}

std::uint32_t LoopWatch::tripsToSkip(unsigned period) const {
  std::uint64_t periods = longestSkip;
  for (const Comparison& comparison : comparisons_)
    periods = std::min(periods, periodsToTurn(comparison, period).value_or(longestSkip));
  const std::uint64_t trips = periods * period;
  if (trips >= longestSkip || trips < margin)
    return 0;
  // An even number of periods leaves every mbarrier at its parity.
  const unsigned unit = std::lcm(2 * period, coarsestSkip);
  return (trips - margin) / unit * unit;
}

} // namespace warplint::ptx
