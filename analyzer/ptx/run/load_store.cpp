// `ld`, `st`, `atom` and `red`, in every space: what they mean for the order of accesses.
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/tracked_values.h"

namespace warplint::ptx {
namespace {

using Bits = std::uint64_t;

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
    sync::vectorised([&hashes, data, width] {
      LaneArray scratch;
      const Bits* values = data.spread(scratch);
      for (unsigned lane = 0; lane < sync::warpSize; ++lane)
        hashes[lane] = exec::scramble(width.cut(values[lane]) + (Bits{hashes[lane]} << 32));
    });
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
      flags.read(step.actor(lanes), address, semantics, scopeOf(step));
    else
      flags.write(step.actor(lanes), address, semantics, scopeOf(step));
  });
}

void recordAccess(const Step& step, SharedOperand operand) {
  const sync::Traits traits{.action = isAtomic(step)              ? sync::Action::Update
                                      : step.command.op == Op::Ld ? sync::Action::Read
                                                                  : sync::Action::Write,
                            .strength = strengthOf(step),
                            .elementBytes = static_cast<std::uint8_t>(step.opcode.type.bytes()),
                            .ctaScope = step.has(Qualifier::CtaScope),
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

void useResolvedAddresses(LaneArray& generic, const AddressArray& resolved, LaneMask lanes) {
  if (!lanes)
    return;
  sync::vectorised([&generic, &resolved, lanes] {
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      generic[lane] =
          lanes & sync::laneBit(lane) ? windowOf(Space::Shared) + resolved[lane] : generic[lane];
  });
}

} // namespace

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
  useResolvedAddresses(addresses, operand.addresses, shared);
  if (step.hasDuty(Acts) && operand.lanes)
    recordAccess(step, operand);
  if (step.hasDuty(Acts) && step.command.op == Op::St)
    noteGlobalStore(step, addresses, step.lanes & ~shared);
  trackValues(step, addresses, step.lanes);
}

} // namespace warplint::ptx
