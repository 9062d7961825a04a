#include "analyzer/ptx/run/tracked_values.h"

#include "analyzer/ptx/run/bits.h"

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;
using exec::Value;

/// The bytes of one element that are tracked.
unsigned valueSize(const Step& step) {
  return std::clamp<unsigned>(step.opcode.type.bytes(), 1, sizeof(Bits));
}

/// Most tracked values are words of shared memory. A loop that knows as much is twice as fast.
bool movesSharedWords(const Step& step) {
  return isShared(step.opcode.space) && valueSize(step) == sizeof(std::uint32_t);
}

/// Reads and writes values at generic addresses, for one instruction.
class ValueAccess {
public:
  explicit ValueAccess(const Step& step)
      : step_(step), world_(step.world), size_(valueSize(step)) {}

  [[gnu::always_inline]] Value read(Bits address, unsigned lane, unsigned element,
                                    bool isUniform) const {
    const Space space = spaceOfGeneric(address);
    if (space != Space::Shared && space != Space::Local)
      return world_.environment.load(address, {step_.command.site, element, size_, isUniform});
    const Bits key = space == Space::Shared ? sync::Address(address) : localKey(address, lane);
    if (const auto known = (space == Space::Shared ? world_.shared : world_.local).read(key, size_))
      return *known;
    world_.result.needsTracking |= space == Space::Shared && world_.code.leavesIntegersUntracked;
    return world_.environment.data(key, size_, key);
  }

  [[gnu::always_inline]] void write(Bits address, unsigned lane, Value value) const {
    const Space space = spaceOfGeneric(address);
    if (space == Space::Local) {
      world_.local.write(localKey(address, lane), size_, value);
    } else if (space == Space::Shared ? world_.shared.write(sync::Address(address), size_, value)
                                      : world_.environment.store(address, size_, value)) {
      ++world_.valueChanges;
      world_.mayWake = true;
    }
  }

  void forget(Bits address, unsigned lane) const {
    const Space space = spaceOfGeneric(address);
    if (space == Space::Shared)
      world_.shared.forget(sync::Address(address), accessSize(step_));
    else if (space == Space::Local)
      for (Bits part = address; part < address + accessSize(step_); part += localPiece)
        world_.local.forget(localKey(part, lane), std::min<Bits>(accessSize(step_), localPiece));
  }

private:
  static constexpr unsigned localPiece = 16;

  /// The lanes' copies of a piece lie side by side, since they are used together.
  Bits localKey(Bits address, unsigned lane) const {
    const Bits piece = Bits{step_.warp.id} << 32 | (address & lowBits(32)) / localPiece;
    return (piece * sync::warpSize + lane) * localPiece + address % localPiece;
  }

  const Step& step_;
  World& world_;
  unsigned size_;
};

Taint taintInheritedAt(const Step& step, Bits address) {
  const Taint addressTaint = step.read(1).taint();
  // Where a pointer argument points says nothing about what is stored there.
  return spaceOfGeneric(address) == Space::Global ? addressTaint & exec::dataTaint : addressTaint;
}

/// Returns the lanes whose words are not known.
LaneMask readKnownWords(const Step& step, const LaneArray& addresses, Bits offset,
                        LaneArray& values, Taint& taint) {
  const exec::ValueMemory& shared = step.world.shared;
  const Width width(step.opcode.type);
  LaneMask missing = 0;
  Taint found = 0;
  for (const unsigned lane : sync::LanesOf(step.lanes)) {
    const auto value = shared.read(sync::Address(addresses[lane] + offset), sizeof(std::uint32_t));
    if (value) {
      values[lane] = width.extend(value->bits);
      found |= value->taint;
    } else {
      missing |= sync::laneBit(lane);
    }
  }
  taint |= found;
  return missing;
}

void writeWords(World& world, const LaneArray& addresses, Bits offset, Lanes data, LaneMask lanes) {
  unsigned changes = 0;
  for (const unsigned lane : sync::LanesOf(lanes))
    changes += world.shared.write(sync::Address(addresses[lane] + offset), sizeof(std::uint32_t),
                                  {data[lane], data.taint()});
  world.valueChanges += changes;
  world.mayWake |= changes > 0;
}

void loadValues(const Step& step, const LaneArray& addresses) {
  const Bits first = addresses[step.firstLane()];
  if (spaceOfGeneric(first) != Space::Local && exec::areEqual(addresses, step.lanes))
    return loadOnce(step, first);
  const ValueAccess memory(step);
  const Width width(step.opcode.type);
  const Taint inherited = taintInheritedAt(step, first);
  for (unsigned element = 0; element < step.partCount(0); ++element) {
    if (step.slotOf(0, element) == discardSlot)
      continue;
    const Bits offset = element * step.opcode.type.bytes();
    LaneArray values{};
    Taint taint = inherited;
    LaneMask missing = step.lanes;
    if (movesSharedWords(step))
      missing = readKnownWords(step, addresses, offset, values, taint);
    for (const unsigned lane : sync::LanesOf(missing)) {
      const Value value = memory.read(addresses[lane] + offset, lane, element, false);
      values[lane] = width.extend(value.bits);
      taint |= value.taint;
    }
    step.write(element, values, taint);
  }
}

void storeValues(const Step& step, const LaneArray& addresses, LaneMask lanes) {
  const ValueAccess memory(step);
  for (unsigned element = 0; element < step.partCount(1); ++element) {
    const Lanes data = step.read(1, element);
    const Bits offset = element * step.opcode.type.bytes();
    if (movesSharedWords(step))
      writeWords(step.world, addresses, offset, data, lanes);
    else
      for (const unsigned lane : sync::LanesOf(lanes))
        memory.write(addresses[lane] + offset, lane, {data[lane], data.taint()});
  }
}

void updateValues(const Step& step, const LaneArray& addresses, LaneMask lanes) {
  const ValueAccess memory(step);
  const unsigned first = addressIndex(step) + 1;
  const Lanes operand = step.read(first);
  const Lanes replacement = step.read(first + 1);
  const bool isUniform = exec::areEqual(addresses, step.lanes);
  // Which elements an indexed update has hit depends on the index.
  Taint taint = operand.taint() | (step.read(first - 1).taint() & exec::dataTaint);
  LaneArray olds{};
  for (const unsigned lane : sync::LanesOf(lanes)) {
    const Value old = memory.read(addresses[lane], lane, 0, isUniform);
    olds[lane] = old.bits;
    taint |= old.taint;
    memory.write(
        addresses[lane], lane,
        {combineAtomically(step.opcode, old.bits, operand[lane], replacement[lane]), taint});
  }
  if (step.hasResult())
    step.write(0, olds, taint);
}

} // namespace

void loadOnce(const Step& step, Bits address) {
  const ValueAccess memory(step);
  const Width width(step.opcode.type);
  const Taint inherited = taintInheritedAt(step, address);
  for (unsigned element = 0; element < step.partCount(0); ++element) {
    if (step.slotOf(0, element) == discardSlot)
      continue;
    const Value value = memory.read(address + element * step.opcode.type.bytes(), 0, element, true);
    step.write(element, width.extend(value.bits), value.taint | inherited);
  }
}

void trackValues(const Step& step, const LaneArray& addresses, LaneMask lanes) {
  // Budgets are in steps, and values are tracked lane by lane.
  constexpr unsigned lanesPerStep = 4;
  if ((step.command.duties & (Computes | Stores)) && !step.read(addressIndex(step)).isUniform())
    step.world.result.steps += std::popcount(lanes) / lanesPerStep * step.opcode.count;
  if (step.command.op == Op::Ld) {
    if (step.hasDuty(Computes))
      loadValues(step, addresses);
  } else if (isAtomic(step) && (step.hasDuty(Stores) || step.hasDuty(Computes))) {
    updateValues(step, addresses, lanes);
  } else if (step.hasDuty(Stores)) {
    storeValues(step, addresses, lanes);
  } else if (step.hasDuty(Clobbers)) {
    const ValueAccess memory(step);
    for (const unsigned lane : sync::LanesOf(lanes))
      memory.forget(addresses[lane], lane);
  }
}

Bits combineAtomically(const Opcode& opcode, Bits old, Bits operand, Bits replacement) {
  const Width width(opcode.type);
  const auto is = [&](Qualifier qualifier) { return opcode.has(qualifier); };
  if (is(Qualifier::Cas))
    return width.cut(old) == width.cut(operand) ? replacement : old;
  if (is(Qualifier::Min) || is(Qualifier::Max))
    return width.less(old, operand) == is(Qualifier::Min) ? old : operand;
  if (is(Qualifier::Inc))
    return width.less(old, operand) ? old + 1 : 0;
  if (is(Qualifier::Dec))
    return width.cut(old) == 0 || width.less(operand, old) ? operand : old - 1;
  return is(Qualifier::And)    ? old & operand
         : is(Qualifier::Or)   ? old | operand
         : is(Qualifier::Xor)  ? old ^ operand
         : is(Qualifier::Exch) ? operand
                               : old + operand;
}

void storeSharedValues(const Step& step, const AddressArray& addresses, LaneMask lanes) {
  LaneArray generic{};
  for (const unsigned lane : sync::LanesOf(lanes))
    generic[lane] = windowOf(Space::Shared) + addresses[lane];
  trackValues(step, generic, lanes);
}

} // namespace warplint::ptx
