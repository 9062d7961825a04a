#include "analyzer/ptx/run/uninitialized.h"

#include "analyzer/exec/inputs.h"
#include "analyzer/ptx/lower/layout.h"
#include "analyzer/ptx/module.h"
#include "analyzer/ptx/opcode.h"
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/step.h"
#include "analyzer/ptx/run/world.h"
#include "analyzer/sync/access.h"
#include "analyzer/sync/hazard.h"
#include "analyzer/sync/types.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace warplint::ptx {
namespace {

using sync::Address;

constexpr unsigned wordBytes = 4;
/// In a matrix fragment, four lanes in a row hold one row or column.
constexpr unsigned lanesPerRow = 4;
constexpr LaneMask firstOfEachRow = 0x11111111;

std::span<const Operand> operandsOf(const Step& step) {
  return step.world.kernel.operandsAt(step.command.site);
}

std::span<const Operand> partsOf(const Step& step, unsigned index) {
  return step.world.kernel.function.partsOf(operandsOf(step)[index]);
}

bool isReserved(const Kernel& kernel, Address address) {
  const Placement* array = kernel.layout.find(Space::Shared, sync::offsetOf(address));
  return array && kernel.module.variables[array->variable].isReserved;
}

/// Such an instruction may take none of its result's bits from one of its operands.
bool mergesBits(const Step& step) {
  switch (step.command.op) {
  case Op::And:
  case Op::Or:
  case Op::Lop3:
  case Op::Shf:
  case Op::Bfi:
  case Op::Prmt:
  case Op::Pack:
  case Op::Cvt:
  case Op::Slct:
  case Op::Mov: return true;
  default: return false;
  }
}

/// All the lanes of each row in which there is one of `lanes`.
LaneMask wholeRows(LaneMask lanes) {
  return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & firstOfEachRow) * lowBits(lanesPerRow);
}

} // namespace

bool readsUninitialized(const World& world) {
  const auto isRace = [](const sync::Hazard& hazard) {
    return hazard.extent && hazard.level() != sync::Level::Strict;
  };
  const auto isSteeredByData = [](const CommandVisits& point) {
    return (point.taint & exec::dataTaint) != 0;
  };
  // Writes are missing from a run that passed over trips, and a read that races is another fault.
  if (world.findingsBeforeSkip || world.hasFastForwarded || world.result.blindSpot ||
      !world.result.overruns.empty() || llvm::any_of(world.machine.log.hazards(), isRace) ||
      llvm::any_of(world.result.points, isSteeredByData))
    return false;
  bool reads = false;
  const sync::AccessHistory& history = world.machine.memory.history();
  for (const sync::AccessRecord& record : history.records) {
    const sync::Traits& traits = record.traits;
    if (record.writes() && traits.dataDependent && traits.action != sync::Action::Update)
      return false;
    reads |= record.readUnwritten &&
             (traits.unit == sync::Unit::Thread || traits.unit == sync::Unit::TmemLoad);
  }
  return reads;
}

UninitializedValues::Garbage UninitializedValues::garbageIn(const Step& step,
                                                            const Operand& operand) const {
  Garbage all;
  step.world.kernel.function.forRegistersIn(
      operand, [&](RegisterId id) { all = all | registers_.lookup({step.warp.id, id}); });
  return all;
}

void UninitializedValues::assign(const Step& step, const Operand& result, Garbage garbage) {
  step.world.kernel.function.forRegistersIn(result, [&](RegisterId id) {
    const std::pair key{step.warp.id, id};
    if (!(garbage.lanes & step.lanes) && !registers_.contains(key))
      return;
    Garbage& held = registers_[key];
    held = garbage.within(step.lanes) | held.within(~step.lanes);
  });
}

void UninitializedValues::judgeUse(const Step& step, Garbage garbage, const char* role) const {
  if (!garbage.lanes)
    return;
  const Read& read = reads_[garbage.read];
  const bool isOwn = read.actor.warp == step.warp.id && (garbage.lanes & read.actor.lanes);
  const unsigned reader =
      sync::firstLane(read.actor.lanes & (isOwn ? garbage.lanes : sync::allLanes));
  const unsigned user = isOwn ? reader : sync::firstLane(garbage.lanes);
  sync::HazardLog& log = step.machine().log;
  // One finding for each read, whatever the number of its uses.
  if (!log.claim(sync::Fault::UninitializedRead, sync::Pattern::UninitializedValue,
                 read.actor.site))
    return;
  sync::Hazard& hazard =
      log.add(sync::Fault::UninitializedRead, sync::Pattern::UninitializedValue,
              log.party(read.actor.withLanes(sync::laneBit(reader)), sync::Action::Read));
  const bool writes = isEvent(step.command.op) && step.command.op != Op::Ld;
  hazard.other =
      log.party(step.actor(sync::laneBit(user)), writes ? sync::Action::Write : sync::Action::Read);
  hazard.extent = {read.space, read.addresses[reader], read.size};
  hazard.detail = role;
  hazard.timeline = {hazard.at, *hazard.other};
}

UninitializedValues::Garbage UninitializedValues::compute(const Step& step) const {
  const std::span<const Operand> sources = operandsOf(step).subspan(1);
  const Op op = step.command.op;
  if (op == Op::Selp) {
    const Garbage choice = garbageIn(step, sources[2]);
    const Garbage first = garbageIn(step, sources[0]);
    const Garbage second = garbageIn(step, sources[1]);
    if (step.read(3).taint() & exec::dataTaint)
      return choice | first.within(second.lanes);
    const LaneMask takesFirst = step.truthOf(3);
    return choice | first.within(takesFirst) | second.within(~takesFirst);
  }
  if (op == Op::Opaque || (op == Op::Setp && sources.size() > 2))
    return {};
  Garbage any;
  LaneMask all = sync::allLanes;
  for (const Operand& source : sources) {
    for (const Operand& part : step.world.kernel.function.partsOf(source)) {
      const Garbage garbage = garbageIn(step, part);
      any = any | garbage;
      all &= part.kind == Operand::Kind::Register ? garbage.lanes : sync::allLanes;
    }
  }
  return mergesBits(step) ? any.within(all) : any;
}

UninitializedValues::Garbage UninitializedValues::shuffle(const Step& step) const {
  const Garbage source = garbageIn(step, operandsOf(step)[1]);
  Garbage result{0, source.read};
  for (const unsigned lane : sync::LanesOf(source.lanes ? step.lanes : 0))
    result.lanes |= (source.lanes >> shuffledLane(step, lane).value_or(lane) & 1) << lane;
  return step.read(2).taint() & exec::dataTaint ? Garbage() : result;
}

// `mma.m16n8`: the even registers of A hold rows 0 to 7, and so does the first half of D. Column n
// of B lies in row n of the lanes; of D, in lane n / 2 of each row.
void UninitializedValues::multiplyMatrices(const Step& step) {
  const std::span<const Operand> results = partsOf(step, 0);
  const std::span<const Operand> addends = partsOf(step, 3);
  std::array<Garbage, 2> rows;
  for (const auto [index, part] : llvm::enumerate(partsOf(step, 1)))
    rows[index % 2] = rows[index % 2] | garbageIn(step, part);
  const Garbage b = garbageIn(step, operandsOf(step)[2]);
  std::array<LaneMask, 2> columns{};
  for (const unsigned lane : sync::LanesOf(b.lanes))
    columns[lane / lanesPerRow % 2] |= firstOfEachRow << lane / lanesPerRow / 2;
  // Half-precision results share a register with the next column.
  const unsigned perRow = results.size() / 2;
  for (const auto [index, result, addend] : llvm::enumerate(results, addends)) {
    const Garbage& row = rows[index / perRow];
    const LaneMask column = perRow == 1 ? columns[0] & columns[1] : columns[index % 2];
    assign(step, result,
           garbageIn(step, addend) | Garbage{wholeRows(row.lanes), row.read} |
               Garbage{column, b.read});
  }
}

UninitializedValues::Garbage UninitializedValues::load(const Step& step, const Read& read) {
  Garbage unwritten{0, static_cast<std::uint32_t>(reads_.size())};
  Garbage copied;
  for (const unsigned lane : sync::LanesOf(read.actor.lanes)) {
    const Address start = read.addresses[lane];
    bool isUnwritten = !isReserved(step.world.kernel, start);
    bool isCopy = true;
    std::uint32_t origin = 0;
    for (Address word = start - start % wordBytes; word < start + read.size; word += wordBytes) {
      const auto write = step.machine().memory.lastWrite(sync::Space::Shared, word);
      const auto copy = copies_.find(word);
      const bool isKnown = copy != copies_.end();
      isUnwritten &= !write && !isKnown;
      isCopy &= isKnown && copy->second.write == write && copy->second.read != noIndex;
      origin = isKnown ? copy->second.read : origin;
    }
    unwritten.lanes |= LaneMask{isUnwritten} << lane;
    copied = copied | Garbage{LaneMask{isCopy} << lane, origin};
  }
  if (unwritten.lanes)
    reads_.emplace_back(read).actor.lanes = unwritten.lanes;
  return unwritten | copied;
}

void UninitializedValues::accessMemory(const Step& step) {
  const Op op = step.command.op;
  const Kernel& kernel = step.world.kernel;
  const Instruction& instruction = kernel.at(step.command.site);
  const unsigned index = step.hasResult() ? 1 : 0;
  const std::span<const Operand> values = partsOf(step, op == Op::Ld ? 0 : index + 1);
  if (!kernel.facts.mayTouch(instruction, Space::Shared)) {
    if (op != Op::Ld && !kernel.facts.mayTouch(instruction, Space::Local))
      judgeUse(step, garbageIn(step, operandsOf(step)[index + 1]).within(step.lanes), "");
    if (step.hasResult())
      assign(step, operandsOf(step)[0], {});
    return;
  }
  const LaneArray generic = genericAddresses(step, index, step.opcode.space);
  LaneMask lanes = 0;
  for (const unsigned lane : sync::LanesOf(step.lanes))
    lanes |= LaneMask{spaceOfGeneric(generic[lane]) == Space::Shared} << lane;
  const std::uint32_t size = std::max(step.opcode.type.bytes(), 1U);
  const SharedOperand operand =
      sharedOperand(step, index, step.opcode.space, size * step.opcode.count, lanes);
  Read read{step.actor(operand.dependsOnData() ? 0 : operand.lanes), sync::Space::Shared,
            operand.addresses, size};
  // These atomics can give a word a value of its own, bit by bit or at once.
  const bool replaces = step.has(Qualifier::Exch) || step.has(Qualifier::Cas) ||
                        step.has(Qualifier::And) || step.has(Qualifier::Or);
  for (const Operand& value : values) {
    if (op == Op::Ld) {
      assign(step, value, load(step, read));
    } else if (op == Op::St && size >= wordBytes) {
      const Garbage garbage = garbageIn(step, value);
      for (const unsigned lane : sync::LanesOf(garbage.lanes & operand.lanes))
        for (unsigned offset = 0; offset < size; offset += wordBytes)
          copies_[read.addresses[lane] + offset] = {
              static_cast<sync::AccessId>(step.machine().memory.accessCount()), garbage.read};
    } else if (replaces) {
      for (const unsigned lane : sync::LanesOf(operand.lanes))
        copies_[read.addresses[lane] & ~(wordBytes - 1)] = {0, noIndex};
    } else if (op == Op::Atom) {
      assign(step, operandsOf(step)[0], load(step, read));
    }
    for (Address& address : read.addresses)
      address += size;
  }
  if (op == Op::Atom && replaces)
    assign(step, operandsOf(step)[0], {});
}

// Lane 8i + r gives the address of row r of matrix i. Transposed, a register holds two rows.
void UninitializedValues::loadMatrices(const Step& step) {
  constexpr unsigned rowBytes = 16;
  constexpr unsigned rowsOfMatrix = 8;
  const LaneMask givers = lowBits(rowsOfMatrix * step.opcode.count) & step.lanes;
  const SharedOperand operand = sharedOperand(step, 1, step.opcode.space, rowBytes, givers);
  const bool isPlain = step.opcode.type.bits == 16 && !operand.dependsOnData();
  const Garbage rows = load(step, {step.actor(isPlain ? operand.lanes : 0), sync::Space::Shared,
                                   operand.addresses, rowBytes});
  for (const auto [matrix, result] : llvm::enumerate(partsOf(step, 0))) {
    const LaneMask own = rows.lanes >> rowsOfMatrix * matrix % sync::warpSize;
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < sync::warpSize; ++lane) {
      const LaneMask needed = step.has(Qualifier::Transposed) ? 3U << 2 * (lane % lanesPerRow)
                                                              : 1U << lane / lanesPerRow;
      lanes |= LaneMask{(own & needed) == needed} << lane;
    }
    assign(step, result, {lanes, rows.read});
  }
}

void UninitializedValues::loadTensorMemory(const Step& step) {
  const auto columns = unwrittenColumns(step);
  assign(step, operandsOf(step)[0],
         {columns ? step.lanes : 0, static_cast<std::uint32_t>(reads_.size())});
  if (columns)
    reads_.emplace_back(Read{step.actor(), sync::Space::Tensor, {}, columns->size})
        .addresses.fill(columns->address);
}

void UninitializedValues::follow(const Step& step) {
  const Op op = step.command.op;
  const Instruction& instruction = step.world.kernel.at(step.command.site);
  const std::span<const Operand> operands = operandsOf(step);
  if (instruction.guard != noIndex && !isComputation(op) && op != Op::Ld)
    judgeUse(step, registers_.lookup({step.warp.id, instruction.guard}).within(step.strand.lanes),
             "it decides a branch");
  for (const Operand& operand : operands)
    // `sinf` and its like index a local table by their operand, whatever that is.
    if (operand.kind == Operand::Kind::Address && step.opcode.space != Space::Local)
      judgeUse(step, garbageIn(step, operand).within(step.lanes), "it is used as an address");
  if (!step.lanes)
    return;

  const bool isMma = op == Op::Opaque && step.opcode.spelling.starts_with("mma.sync") &&
                     step.opcode.shape.m == 16 && operands.size() == 4 &&
                     step.opcode.type.bits <= 32 &&
                     partsOf(step, 0).size() == partsOf(step, 3).size() &&
                     (partsOf(step, 0).size() == 2 || partsOf(step, 0).size() == 4);
  if (isMma)
    multiplyMatrices(step);
  else if (isComputation(op))
    assign(step, operands[0], compute(step));
  else if (isPlainMemory(op))
    accessMemory(step);
  else if (op == Op::Ldmatrix)
    loadMatrices(step);
  else if (op == Op::Tcgen05Ld)
    loadTensorMemory(step);
  else if (op == Op::Shfl)
    assign(step, partsOf(step, 0)[0], shuffle(step));
  else if (step.hasResult())
    assign(step, operands[0], {});
}

} // namespace warplint::ptx
