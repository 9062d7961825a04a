// wgmma, and the tcgen05 instructions with their tensor memory.
#include "analyzer/exec/footprint.h"
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/effects.h"
#include "core/hardware.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using exec::DescriptorFormat;
using exec::MatrixTile;

using sync::Action;
using sync::Unit;

/// One bit for each band of 16 lanes.
using Bands = std::uint8_t;
constexpr Bands allBands = 0xff;
constexpr Bands lowerBandOfEachWarp = 0x55;
constexpr unsigned columnBytes = 4;
constexpr unsigned shiftedColumns = 8;

/// An operation that has been issued, and the CTAs whose memory it works on.
struct Issue {
  const Step& step;
  sync::Actor actor;
  sync::Traits traits;
  sync::CompletionId completion = sync::noCompletion;
  std::uint32_t ctas = 0;
};

const warplint::Target& targetOf(const Step& step) {
  return findTarget(step.world.kernel.module.target);
}

Issue issueTo(const Step& step, Unit unit) {
  const bool byOneThread = unit == Unit::TensorCore;
  const sync::Actor actor = step.actor(byOneThread ? sync::laneBit(step.firstLane()) : step.lanes);
  const unsigned rank = step.warp.cta;
  Issue issue{step,
              actor,
              {.unit = unit, .tensorCopy = step.command.op == Op::Tcgen05Cp},
              step.machine().queues.issue(actor, unit)};
  const bool inPair = byOneThread && step.has(Qualifier::PairOfCtas);
  forEachCta(step, inPair ? 3U << (rank & ~1U) : 1U << rank,
             [&](unsigned cta) { issue.ctas |= 1U << cta; });
  step.point().isReached = true;
  return issue;
}

const std::vector<sync::Range>& cachedFootprint(const Step& step, std::uint64_t descriptor,
                                                const MatrixTile& tile, unsigned cta) {
  const std::uint64_t shape = std::uint64_t{tile.firstRow} << 48 | std::uint64_t{tile.rows} << 32 |
                              tile.rowBytes << 16 | tile.elementBytes << 8 | cta << 1 |
                              tile.transposed;
  const auto [entry, isNew] = step.world.session.footprints.try_emplace({descriptor, shape});
  std::vector<sync::Range>& ranges = entry->second;
  if (isNew) {
    const auto format =
        step.command.op == Op::Wgmma ? DescriptorFormat::Wgmma : DescriptorFormat::Tcgen05;
    ranges = footprintOf(descriptor, format, tile, targetOf(step).descriptorAddressBits)
                 .value_or(ranges);
    for (sync::Range& range : ranges)
      range.address = sync::inCta(cta, range.address);
  }
  return ranges;
}

void readMatrix(const Issue& issue, unsigned index, const MatrixTile& tile) {
  const Step& step = issue.step;
  if (!step.recordsAccesses() || tile.rows == 0)
    return;
  const Lanes descriptor = step.read(index);
  step.point().addressTaint |= descriptor.taint();
  for (const unsigned cta : sync::LanesOf(issue.ctas)) {
    const auto& ranges = cachedFootprint(step, descriptor[step.firstLane()], tile, cta);
    if (ranges.empty())
      return step.world.noteBlindSpot(step.command.site, exec::GapCode::UnknownLayout,
                                      "this matrix descriptor has a layout that is not modelled");
    const sync::Address end = ranges.back().address + ranges.back().size;
    const sync::Range whole{ranges.front().address, end - ranges.front().address};
    if (isInBounds(step, whole, descriptor.taint(), step.firstLane()))
      step.machine().memory.access(
          issue.actor, {.traits = issue.traits, .completion = issue.completion, .ranges = ranges});
  }
}

bool areAllocated(const Step& step, unsigned first, unsigned count, Taint taint) {
  const auto& allocated = step.world.ctas[step.warp.cta].allocatedColumns;
  for (unsigned column = first; column < first + count; ++column) {
    if (column < allocated.size() && allocated[column])
      continue;
    noteOverrun(
        step, {sync::Space::Tensor, sync::inCta(step.warp.cta, column), first + count - column},
        taint, step.firstLane(), std::to_string(allocated.count()) + " columns are allocated");
    return false;
  }
  return true;
}

/// An address in tensor memory.
struct TensorPlace {
  unsigned column = 0;
  /// 0 or 1: the band within each warp's 32 lanes.
  unsigned half = 0;
  Taint taint = 0;
};

TensorPlace tensorPlace(const Step& step, unsigned index) {
  const Lanes base = step.read(index);
  const std::uint32_t address = base[step.firstLane()] + step.argument(index).offset;
  step.point().addressTaint |= base.taint();
  return {address & 0xffff, (address >> 16) / sync::tensorBandLanes % 2, base.taint()};
}

void accessColumns(const Issue& issue, Action action, const TensorPlace& place, unsigned columns,
                   Bands bands) {
  const Step& step = issue.step;
  if (columns == 0 || !areAllocated(step, place.column, columns, place.taint) ||
      !step.recordsAccesses())
    return;
  llvm::SmallVector<sync::Range, 2 * sync::tensorBands> ranges;
  for (const unsigned cta : sync::LanesOf(issue.ctas))
    for (const unsigned band : sync::LanesOf(bands))
      ranges.push_back(sync::tensorRange(cta, band, place.column, columns));
  sync::Traits traits = issue.traits;
  traits.space = sync::Space::Tensor;
  traits.action = action;
  step.machine().lifetimes.judgeAllocated(issue.actor, traits, place.column, columns);
  step.machine().memory.access(
      issue.actor, {.traits = traits, .completion = issue.completion, .ranges = ranges});
}

/// Of a `tcgen05.ld` or `.st`.
unsigned columnsOf(const Opcode& opcode) {
  return opcode.shape.n / 32 * opcode.count * (opcode.has(Qualifier::Packed16) ? 2 : 1);
}

/// The fields of a `tcgen05.mma` instruction descriptor that say which bytes it touches.
struct MmaDescriptor {
  MmaDescriptor(const Opcode& opcode, std::uint32_t bits)
      : transposesA(bits >> 15 & 1), transposesB(bits >> 16 & 1), n((bits >> 17 & 0x3f) * 8),
        m((bits >> 24 & 0x1f) * 16) {
    if (opcode.has(Qualifier::KindMxf4) || opcode.has(Qualifier::KindMxf8))
      m = (bits >> 27 & 3) * 128;
    if (opcode.has(Qualifier::KindMxf4))
      rowBytes = bits >> 3 & 1 ? 64 : bits >> 31 ? 48 : 32;
    else if (opcode.has(Qualifier::KindMxf8) ? bits >> 31
                                             : opcode.has(Qualifier::KindF8) && (bits >> 29 & 1))
      rowBytes = 64;
  }

  bool transposesA;
  bool transposesB;
  unsigned n;
  unsigned m;
  /// Along K.
  unsigned rowBytes = 32;
};

/// A commit may signal the end of the reads of A alone, so in a kernel that has one they finish
/// on their own.
Issue forReadsOfA(Issue issue) {
  const Step& step = issue.step;
  const auto isPartialCommit = [](const Opcode& opcode) {
    return opcode.has(Qualifier::OnlyReadsOfA);
  };
  if (step.recordsAccesses() && llvm::any_of(step.world.kernel.module.opcodes, isPartialCommit)) {
    const sync::CompletionId whole = std::exchange(issue.completion, nextReadsOfA(step));
    step.machine().completions.imply(issue.completion, whole);
  }
  return issue;
}

// Of sparse operands, scale factors and metadata, only the part that is certainly read is entered.
void multiplyInTensorCore(const Issue& issue) {
  const Step& step = issue.step;
  const unsigned descriptorIndex = step.has(Qualifier::Sparse) ? 4 : 3;
  const MmaDescriptor descriptor(step.opcode, step.read(descriptorIndex)[step.firstLane()]);
  const unsigned ctas = step.has(Qualifier::PairOfCtas) ? 2 : 1;
  const unsigned n = descriptor.n;
  const unsigned rows = descriptor.m / ctas;
  const unsigned elementBytes = step.has(Qualifier::KindF16)    ? 2
                                : step.has(Qualifier::KindTf32) ? 4
                                                                : 1;

  // Fewer than 128 rows either use half the lanes, or are folded into fewer columns.
  const TensorPlace accumulator = tensorPlace(step, 0);
  const bool folds = ctas == 2 || step.has(Qualifier::WeightStationary);
  const Bands bands = rows >= 128 || folds ? allBands : lowerBandOfEachWarp << accumulator.half;
  if (step.argument(1).kind == Operand::Kind::Address)
    accessColumns(issue, Action::Read, tensorPlace(step, 1), descriptor.rowBytes / columnBytes,
                  bands);
  else
    readMatrix(forReadsOfA(issue), 1,
               {.rows = rows,
                .rowBytes = descriptor.rowBytes,
                .elementBytes = elementBytes,
                .transposed = descriptor.transposesA});
  readMatrix(issue, 2,
             {.rows = n / ctas,
              .rowBytes = descriptor.rowBytes,
              .elementBytes = elementBytes,
              .transposed = descriptor.transposesB});
  for (unsigned index = 3; index < step.argumentCount(); ++index)
    if (step.argument(index).kind == Operand::Kind::Address)
      accessColumns(issue, Action::Read, tensorPlace(step, index), 1, 1);
  accessColumns(issue, Action::Write, accumulator, folds ? n * std::min(rows, 128U) / 128 : n,
                bands);
}

} // namespace

sync::CompletionId nextReadsOfA(const Step& step) {
  const sync::CompletionId next = step.machine().newCopy();
  const sync::CompletionId last = std::exchange(step.warp.readsOfA, next);
  if (last != sync::noCompletion)
    step.machine().completions.imply(last, next);
  return next;
}

void issueWgmma(const Step& step) {
  const Opcode& opcode = step.opcode;
  if (step.warp.wgmma)
    step.warp.wgmma->issue(step.actor());
  const Issue issue = issueTo(step, Unit::Wgmma);
  const bool canTranspose = opcode.source.bits == 16;
  const auto flag = [&](unsigned fromEnd) {
    return canTranspose && step.read(step.argumentCount() - fromEnd)[step.firstLane()] == 1;
  };
  constexpr unsigned rowsOfWarp = 16;
  const unsigned elementBytes = std::max(opcode.source.bytes(), 1U);
  if (step.argument(1).kind != Operand::Kind::Group)
    readMatrix(issue, 1,
               {.firstRow = step.warp.index % sync::warpsPerWarpgroup * rowsOfWarp,
                .rows = rowsOfWarp,
                .elementBytes = elementBytes,
                .transposed = flag(2)});
  readMatrix(issue, 2,
             {.rows = std::min<unsigned>(opcode.shape.n, 256),
              .elementBytes = elementBytes,
              .transposed = flag(1)});
  if (step.hasDuty(Computes))
    writeThreadData(step);
}

void issueTensorCoreOp(const Step& step) {
  const Issue issue = issueTo(step, Unit::TensorCore);
  const Shape shape = step.opcode.shape;
  if (step.command.op == Op::Tcgen05Mma)
    return multiplyInTensorCore(issue);
  if (step.command.op == Op::Tcgen05Shift)
    return accessColumns(issue, Action::Write, tensorPlace(step, 0), shiftedColumns, allBands);
  readMatrix(issue, 1,
             {.rows = std::min<unsigned>(shape.m, 128), .rowBytes = std::min(shape.n / 8U, 32U)});
  accessColumns(issue, Action::Write, tensorPlace(step, 0), shape.n / 32,
                shape.m < 32 ? 1 : allBands);
}

// A warp reaches only its own quarter of the lanes, whatever the address says.
void accessTensorMemory(const Step& step) {
  const bool loads = step.command.op == Op::Tcgen05Ld;
  const Issue issue = issueTo(step, loads ? Unit::TmemLoad : Unit::TmemStore);
  const Shape shape = step.opcode.shape;
  const unsigned index = loads ? 1 : 0;
  const Action action = loads ? Action::Read : Action::Write;
  TensorPlace place = tensorPlace(step, index);
  const unsigned columns = columnsOf(step.opcode);
  const Bands bands = (shape.m == 32 ? 3 : 1 << place.half)
                      << 2 * (step.warp.index % sync::warpsPerWarpgroup);
  accessColumns(issue, action, place, columns, bands);
  if (const unsigned distance = step.read(index + 1)[step.firstLane()] & 0xffff;
      shape.k == 2 && distance) {
    place.column += distance;
    accessColumns(issue, action, place, columns, bands);
  }
  if (step.hasDuty(Computes))
    writeThreadData(step);
}

std::optional<sync::Range> unwrittenColumns(const Step& step) {
  const TensorPlace place = tensorPlace(step, 1);
  const unsigned columns = columnsOf(step.opcode);
  if (step.opcode.shape.k == 2 || (place.taint & exec::dataTaint) ||
      place.column + columns > sync::tensorColumns)
    return std::nullopt;
  const unsigned firstBand = 2 * (step.warp.index % sync::warpsPerWarpgroup);
  for (const unsigned band : {firstBand, firstBand + 1}) {
    const sync::Range range = sync::tensorRange(step.warp.cta, band, place.column, columns);
    for (unsigned column = 0; column < columns; ++column)
      if (step.machine().memory.lastWrite(sync::Space::Tensor, range.address + column))
        return std::nullopt;
  }
  return sync::Range{sync::inCta(step.warp.cta, place.column), columns};
}

void allocateTensorMemory(const Step& step) {
  Cta& cta = step.world.ctas[step.warp.cta];
  Cta::Columns& allocated = cta.allocatedColumns;
  allocated &= ~std::exchange(cta.freedColumns, {});
  const unsigned capacity = targetOf(step).tensorColumns;
  const unsigned columns = std::clamp<unsigned>(step.scalar(1), 1, sync::tensorColumns);
  const auto wanted = ~Cta::Columns() >> (sync::tensorColumns - columns);
  unsigned first = 0;
  while (first + columns <= capacity && (allocated & wanted << first).any())
    first += columns;
  if (first + columns > capacity) {
    noteOverrun(step, {sync::Space::Tensor, sync::inCta(step.warp.cta, first), columns}, 0,
                step.firstLane(),
                std::to_string(allocated.count()) + " of the " + std::to_string(capacity) +
                    " columns are already allocated");
    first = 0;
  }
  allocated |= wanted << first;
  step.machine().lifetimes.noteAllocation(step.actor(), first, columns,
                                          step.has(Qualifier::PairOfCtas));

  const SharedOperand slot = sharedOperand(step, 0, step.opcode.space, sizeof first, step.lanes);
  if (!slot.lanes)
    return;
  step.world.shared.write(slot.first(), sizeof first, {first});
  const sync::Range bytes{slot.first(), sizeof first};
  if (step.recordsAccesses())
    step.machine().memory.access(
        step.actor(),
        {.traits = {.action = Action::Write, .allocResult = true}, .ranges = {&bytes, 1}});
}

void freeTensorMemory(const Step& step) {
  const TensorPlace place = tensorPlace(step, 0);
  const unsigned columns = std::min<unsigned>(step.scalar(1), sync::tensorColumns);
  step.point().isReached = true;
  accessColumns({step, step.actor(), {}, sync::noCompletion, 1U << step.warp.cta}, Action::Write,
                place, columns, allBands);
  step.world.ctas[step.warp.cta].freedColumns |= ~Cta::Columns() >> (sync::tensorColumns - columns)
                                                                        << place.column;
}

} // namespace warplint::ptx
