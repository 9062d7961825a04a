// `ld`, `st`, `atom` and `red`, in every space.
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;
using exec::Value;

bool isAtomic(const Step& step) {
  return step.command.op == Op::Atom || step.command.op == Op::Red ||
         step.command.op == Op::RedAsync;
}

unsigned addressIndex(const Step& step) {
  return step.hasResult() ? 1 : 0;
}

/// The bytes of one element that are tracked.
unsigned valueSize(const Step& step) {
  return std::clamp<unsigned>(step.opcode.type.bytes(), 1, sizeof(Bits));
}

std::uint32_t accessSize(const Step& step) {
  return std::max(step.opcode.type.bytes(), 1U) * step.opcode.count;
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
    return world_.environment.data(key, size_, key / size_);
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

/// All the lanes read the same address, which is not local.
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
    for (const unsigned lane : sync::LanesOf(step.lanes)) {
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

sync::Strength strengthOf(const Step& step) {
  if (isAtomic(step) || step.command.polls || step.has(Qualifier::Relaxed) ||
      step.has(Qualifier::Acquire) || step.has(Qualifier::Release))
    return sync::Strength::Strong;
  return step.has(Qualifier::Volatile) ? sync::Strength::Volatile : sync::Strength::Weak;
}

/// A hash of what each lane stores, if all of it is computed.
std::optional<AddressArray> storedValues(const Step& step) {
  if (step.command.op != Op::St)
    return std::nullopt;
  const auto parts =
      step.world.kernel.function.partsOf(step.world.kernel.operandsAt(step.command.site)[1]);
  AddressArray hashes{};
  const Width width(step.opcode.type);
  for (unsigned element = 0; element < parts.size(); ++element) {
    if (!step.hasDuty(Stores) && parts[element].kind == Operand::Kind::Register)
      return std::nullopt;
    const Lanes data = step.read(1, element);
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      hashes[lane] = exec::scramble(width.cut(data[lane]) + (Bits{hashes[lane]} << 32));
  }
  return hashes;
}

bool holdsData(const Step& step, unsigned index) {
  Taint taint = 0;
  for (unsigned part = 0; part < step.partCount(index); ++part)
    taint |= step.read(index, part).taint();
  return taint & exec::dataTaint;
}

/// In `if (value == best) winner = id`, the data says how many threads store.
bool isChosenByData(const Step& step) {
  return step.command.op == Op::St &&
         ((step.controlTaint() | step.point().taint) & exec::dataTaint);
}

/// The elements of a vector load that are used. The compiler widens a load over bytes that the
/// source never reads.
sync::Range usedBytes(const Step& step) {
  const Kernel& kernel = step.world.kernel;
  if (step.command.op != Op::Ld || step.opcode.count == 1)
    return {0, accessSize(step)};
  const auto parts = kernel.function.partsOf(kernel.operandsAt(step.command.site)[0]);
  const auto isUsed = [&](const Operand& part) {
    return part.kind == Operand::Kind::Register && !kernel.facts.usesOf(part.id).empty();
  };
  const auto first = std::find_if(parts.begin(), parts.end(), isUsed);
  const auto last = std::find_if(parts.rbegin(), parts.rend(), isUsed).base();
  if (first >= last || parts.size() != step.opcode.count)
    return {0, accessSize(step)};
  const unsigned each = accessSize(step) / step.opcode.count;
  return {static_cast<sync::Address>((first - parts.begin()) * each),
          static_cast<std::uint32_t>((last - first) * each)};
}

void passOrderThroughFlags(const Step& step, const SharedOperand& operand, bool reads) {
  sync::Flags& flags = step.machine().flags;
  const bool ordered =
      step.has(Qualifier::AcqRel) || step.has(reads ? Qualifier::Acquire : Qualifier::Release);
  const auto semantics = ordered ? sync::Semantics::Ordered : sync::Semantics::Relaxed;
  if (reads ? flags.empty() : !flags.publishes(step.actor(), semantics))
    return;
  forEachDistinct(operand.addresses, operand.lanes, [&](LaneMask lanes, sync::Address address) {
    if (reads)
      flags.read(step.actor(lanes), address, semantics);
    else
      flags.write(step.actor(lanes), address, semantics);
  });
}

void recordAccess(const Step& step, SharedOperand operand) {
  const sync::Traits traits{.action = isAtomic(step)              ? sync::Action::Update
                                      : step.command.op == Op::Ld ? sync::Action::Read
                                                                  : sync::Action::Write,
                            .strength = strengthOf(step),
                            .dataDependent = operand.dependsOnData() || isChosenByData(step),
                            .storesData = step.command.op == Op::St && holdsData(step, 1)};
  const bool isFlag = traits.strength != sync::Strength::Weak;
  if (isFlag && step.hasResult())
    passOrderThroughFlags(step, operand, true);
  if (step.recordsAccesses()) {
    const sync::Range used = usedBytes(step);
    for (sync::Address& address : operand.addresses)
      address += used.address;
    const auto values = storedValues(step);
    step.machine().memory.access(step.actor(operand.lanes),
                                 {.traits = traits,
                                  .addresses = operand.addresses.data(),
                                  .size = used.size,
                                  .values = values ? values->data() : nullptr});
  }
  if (isFlag && step.command.op != Op::Ld)
    passOrderThroughFlags(step, operand, false);
}

LaneMask lanesInShared(const LaneArray& addresses, LaneMask lanes) {
  LaneMask shared = 0;
  for (const unsigned lane : sync::LanesOf(lanes))
    shared |= LaneMask{spaceOfGeneric(addresses[lane]) == Space::Shared} << lane;
  return shared;
}

} // namespace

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

void loadOrStore(Step& step) {
  const Space space = step.opcode.space;
  const unsigned index = addressIndex(step);
  const bool tracksValues = step.command.duties & (Computes | Stores | Clobbers);
  if (isShared(space) && !tracksValues) {
    const SharedOperand operand = sharedOperand(step, index, space, accessSize(step), step.lanes);
    return recordAccess(step, operand);
  }

  const bool readsArgument = space == Space::Param && step.command.op == Op::Ld;
  if (const Lanes base = step.read(index); readsArgument && base.isUniform() && !step.command.polls)
    return loadOnce(step,
                    windowOf(space) + ((base[0] + step.argument(index).offset) & lowBits(32)));

  LaneArray addresses = genericAddresses(step, index, space);
  const LaneMask shared = isShared(space)           ? step.lanes
                          : space == Space::Generic ? lanesInShared(addresses, step.lanes)
                                                    : 0;
  if (step.command.polls && !step.mayPoll(addresses[step.firstLane()], !shared))
    return;
  const SharedOperand operand = sharedOperand(step, index, space, accessSize(step), shared);
  for (const unsigned lane : sync::LanesOf(shared))
    addresses[lane] = windowOf(Space::Shared) + operand.addresses[lane];
  if (step.hasDuty(Acts) && operand.lanes)
    recordAccess(step, operand);
  if (step.hasDuty(Acts) && step.command.op == Op::St)
    noteGlobalStore(step, addresses, step.lanes & ~shared);
  trackValues(step, addresses, step.lanes);
}

} // namespace warplint::ptx
