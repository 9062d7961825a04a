// The loads and stores that a whole warp makes of a matrix tile.
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"

namespace warplint::ptx {
namespace {

constexpr std::uint32_t rowBytes = 16;

using RangeList = llvm::SmallVector<sync::Range, sync::warpSize>;

void accessTile(const Step& step, const RangeList& ranges, bool dependsOnData,
                const AddressArray* contents = nullptr) {
  const bool reads = step.hasResult();
  if (step.recordsAccesses() && !ranges.empty())
    step.machine().memory.access(
        step.actor(), {.traits = {.action = reads ? sync::Action::Read : sync::Action::Write,
                                  .dataDependent = dependsOnData,
                                  .storesData = true},
                       .values = contents ? contents->data() : nullptr,
                       .ranges = ranges});
  for (const sync::Range range : ranges)
    if (!reads)
      step.world.shared.forget(range.address, range.size);
}

/// Lanes that get the same bytes get the same data, in whichever warp they are.
void writeRowData(const Step& step, const SharedOperand& rows) {
  for (unsigned part = 0; part < step.partCount(0); ++part) {
    LaneArray values{};
    for (unsigned lane = 0; lane < sync::warpSize; ++lane) {
      const sync::Address word =
          rows.addresses[(8 * part + lane / 4) % sync::warpSize] + lane % 4 * 4;
      values[lane] = exec::scramble(word) & lowBits(32);
    }
    step.write(part, values, exec::dataTaint);
  }
}

} // namespace

// Warpgroups that work on the same operands get the same results, as in a replicated layout.
void writeThreadData(const Step& step) {
  const std::uint64_t operands =
      exec::scramble(step.read(1)[step.firstLane()] + step.argument(1).offset) +
      step.read(2)[step.firstLane()];
  const unsigned firstThread = step.warp.index % sync::warpsPerWarpgroup * sync::warpSize;
  for (unsigned part = 0; part < step.partCount(0); ++part) {
    const std::uint64_t seed = exec::scramble(operands + part) + firstThread;
    LaneArray values{};
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      values[lane] = exec::scramble(seed + lane) & lowBits(32);
    step.write(part, values, exec::dataTaint);
  }
}

void accessMatrixRows(const Step& step) {
  const unsigned rowsEach = step.opcode.shape.m == 16 && step.hasResult() ? 16 : 8;
  const LaneMask givers = lowBits(rowsEach * step.opcode.count) & step.lanes;
  const Space space = step.opcode.space;
  const SharedOperand rows = sharedOperand(step, step.hasResult() ? 1 : 0, space, rowBytes, givers);
  RangeList ranges;
  for (const unsigned lane : sync::LanesOf(rows.lanes))
    ranges.push_back({rows.addresses[lane], rowBytes});
  AddressArray contents = rows.addresses;
  for (unsigned part = 0; step.hasDuty(Stores) && part < step.partCount(1); ++part) {
    const Lanes data = step.read(1, part);
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      contents[lane] =
          exec::scramble(std::uint64_t{contents[lane]} << 32 | (data[lane] & lowBits(32)));
  }
  accessTile(step, ranges, rows.dependsOnData(), step.hasDuty(Stores) ? &contents : nullptr);
  if (step.hasDuty(Computes) && givers)
    writeRowData(step, rows);
}

void accessWmmaTile(const Step& step) {
  if (step.hasDuty(Computes))
    writeThreadData(step);
  const Opcode& opcode = step.opcode;
  const unsigned index = step.hasResult() ? 1 : 0;
  const std::uint64_t generic = genericAddresses(step, index, opcode.space)[step.firstLane()];
  if (spaceOfGeneric(generic) != Space::Shared)
    return;
  unsigned lines = step.has(Qualifier::OperandB) ? opcode.shape.k : opcode.shape.m;
  unsigned length = step.has(Qualifier::OperandA) ? opcode.shape.k : opcode.shape.n;
  if (step.has(Qualifier::ColumnMajor))
    std::swap(lines, length);
  const bool statesStride = step.argumentCount() > 2;
  const std::uint32_t stride = statesStride ? step.read(2)[step.firstLane()] : length;
  const Taint taint = step.read(index).taint() | step.read(2).taint();
  step.point().addressTaint |= taint;

  RangeList ranges;
  const unsigned bits = opcode.type.bits;
  for (unsigned line = 0; line < lines; ++line) {
    const sync::Range range{static_cast<sync::Address>(generic) + line * stride * bits / 8,
                            length * bits / 8};
    if (isInBounds(step, range, taint, step.firstLane()))
      ranges.push_back(range);
  }
  if (!ranges.empty())
    step.point().isReached = true;
  accessTile(step, ranges, taint & exec::dataTaint);
}

} // namespace warplint::ptx
