#include "analyzer/ptx/run/loop_watch.h"

#include "analyzer/ptx/run/lanewise.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warplint::ptx {
namespace {

/// How many trips are left to run before a comparison turns.
constexpr unsigned margin = 8;
/// Roles skip multiples of this, so that those whose loops end a few trips apart skip alike.
constexpr unsigned skipOfRoles = 48;
constexpr unsigned mostWindows = 12;
/// Trips are counted in 32 bits.
constexpr std::uint64_t mostTrips = std::uint64_t{1} << 31;

void addToLanes(exec::Registers& registers, Slot slot, LaneMask lanes, std::uint64_t amount) {
  const Lanes old = registers.read(slot, lanes);
  LaneArray values;
  for (unsigned lane = 0; lane < sync::warpSize; ++lane)
    values[lane] = old[lane] + amount;
  registers.write(slot, lanes, lanes, values, old.taint());
}

} // namespace

LoopWatch::LoopWatch(const Kernel& kernel, const Code& code, LoopId loop, std::uint32_t firstTrip)
    : hasRoles_(kernel.uses(Op::MbarrierWait) || kernel.uses(Op::BarArrive)), nextTrip_(firstTrip) {
  for (const Command& command : code.commands)
    if (kernel.flow.isInLoop(kernel.flow.blockOf(command.site), loop))
      watch(code, command);
}

void LoopWatch::watch(const Code& code, const Command& command) {
  // What a skipped trip would have stored could steer the run later.
  hasGivenUp_ |= command.duties & Stores;
  if (!command.hasResult)
    return;
  for (unsigned part = 0; part < code.argumentOf(command, 0).partCount(); ++part)
    if (const Slot slot = code.slotOf(command, 0, part); slot != discardSlot)
      seriesOf(slot);
  if (command.op == Op::Setp || command.op == Op::Set)
    comparisons_.push_back(
        {seriesOf(command.slots[1]), seriesOf(command.slots[2]), command.opcode->source});
  // A counter that is taken modulo a size wraps when it gets there.
  if ((command.op == Op::And || command.op == Op::Rem) && command.slots[0] != discardSlot)
    comparisons_.push_back(
        {seriesOf(command.slots[0]), seriesOf(command.slots[2]), command.opcode->type});
}

std::size_t LoopWatch::seriesOf(Slot slot) {
  const auto [entry, isNew] = seriesOfSlot_.try_emplace(slot, series_.size());
  if (isNew)
    series_.push_back({slot});
  return entry->second;
}

std::uint32_t LoopWatch::observe(exec::Registers& registers, LaneMask lanes, std::uint32_t trip) {
  hasGivenUp_ |= trip != nextTrip_;
  if (hasGivenUp_)
    return 0;
  for (Series& series : series_) {
    const Lanes value = registers.read(series.slot, lanes);
    series.values[samples_] = value[sync::firstLane(lanes)];
    series.isData |= value.taint() & exec::dataTaint;
  }
  const bool isFull = ++samples_ == window;
  const bool mayDecide = isFull || (samples_ == shortWindow && !hasRoles_);
  const std::optional<unsigned> period = mayDecide ? findPeriod() : std::nullopt;
  const std::uint32_t skipped = period ? skip(registers, lanes, *period) : 0;
  if (isFull || skipped)
    closeWindow(period.has_value());
  nextTrip_ += 1 + skipped;
  return skipped;
}

// One window that does not repeat may just hold a turn.
void LoopWatch::closeWindow(bool repeats) {
  samples_ = 0;
  hasGivenUp_ = ++windows_ == mostWindows || (!repeats && !lastWindowRepeated_);
  lastWindowRepeated_ = repeats;
}

std::uint32_t LoopWatch::skip(exec::Registers& registers, LaneMask lanes, unsigned period) const {
  const std::uint32_t trips = tripsToSkip(period);
  for (const Series& series : series_)
    if (trips && !series.isData && series.growth(period))
      addToLanes(registers, series.slot, lanes, trips / period * series.growth(period));
  return trips;
}

bool LoopWatch::Series::repeats(unsigned period, unsigned samples) const {
  for (unsigned trip = period; !isData && trip < samples; ++trip)
    if (values[trip] - values[trip - period] != growth(period))
      return false;
  return true;
}

std::optional<unsigned> LoopWatch::findPeriod() const {
  for (unsigned period = 1; 2 * period < samples_; ++period)
    if (llvm::all_of(series_,
                     [&](const Series& series) { return series.repeats(period, samples_); }))
      return period;
  return std::nullopt;
}

std::optional<std::uint64_t> LoopWatch::periodsToTurn(const Comparison& comparison,
                                                      unsigned period) const {
  const Series& left = series_[comparison.left];
  const Series& right = series_[comparison.right];
  const Width width(comparison.type);
  const std::uint64_t gap = right.values[samples_ - 1] - left.values[samples_ - 1];
  const std::uint64_t gain = left.growth(period) - right.growth(period);
  const bool isFalling = width.signExtend(gain) < 0;
  const std::int64_t distance = width.signExtend(isFalling ? -gap : gap);
  if (left.isData || right.isData || width.cut(gain) == 0 || distance < 0)
    return std::nullopt;
  return distance / width.cut(isFalling ? -gain : gain);
}

std::uint32_t LoopWatch::tripsToSkip(unsigned period) const {
  std::uint64_t periods = mostTrips;
  for (const Comparison& comparison : comparisons_)
    periods = std::min(periods, periodsToTurn(comparison, period).value_or(mostTrips));
  const std::uint64_t trips = periods * period;
  if (nextTrip_ + trips >= mostTrips || trips < margin)
    return 0;
  // An even number of periods leaves every mbarrier at its parity.
  const unsigned unit = std::lcm(2 * period, hasRoles_ ? skipOfRoles : 1);
  return (trips - margin) / unit * unit;
}

} // namespace warplint::ptx
