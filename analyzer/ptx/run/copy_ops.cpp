// Asynchronous copies and stores.
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/bits.h"
#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/tracked_values.h"

namespace warplint::ptx {
namespace {

using sync::Action;
using sync::Address;
using sync::Unit;

/// Stands for every size that comes from an argument. No tensor map has this address.
constexpr sync::SizeId sizeFromArgument = 0;

/// `try_cancel` answers with the first CTA's index in x, and this bit if it succeeded.
constexpr unsigned cancelledBit = 63;
constexpr std::uint32_t cancelResponseBytes = 16;

/// For the meter: each lane's copy is decoded alone.
constexpr std::uint64_t costOfCopy = 20;

/// One thread's bulk copy, as far as it concerns shared memory.
struct BulkCopy {
  sync::Actor actor;
  std::optional<Address> source;
  /// Each place that it writes, with the mbarrier that it signals there.
  llvm::SmallVector<std::pair<Address, Address>, 2> targets;
  std::optional<std::uint64_t> map;
  /// Unset for a tensor copy whose size nothing states.
  std::optional<std::uint32_t> size;
  bool dependsOnData = false;
};

std::optional<Address> sharedAddress(const Step& step, unsigned index, Space space, unsigned lane,
                                     std::uint32_t size, bool& dependsOnData) {
  const SharedOperand operand = sharedOperand(step, index, space, size, sync::laneBit(lane));
  dependsOnData |= operand.dependsOnData();
  return operand.lanes ? std::optional(operand.first()) : std::nullopt;
}

/// A multicast signals the barrier at the same offset in each target. In a pair of CTAs it signals
/// the member that has the parity of the given barrier's CTA.
void addTargets(const Step& step, BulkCopy& copy, Address start, Address barrier,
                unsigned afterBarrier) {
  if (!step.has(Qualifier::Multicast)) {
    copy.targets.emplace_back(start, barrier);
    return;
  }
  const unsigned maskIndex =
      afterBarrier + (step.argument(afterBarrier).kind == Operand::Kind::Group);
  const Lanes mask = step.read(maskIndex);
  step.world.result.signalTaint |= mask.taint();
  forEachCta(step, mask[sync::firstLane(copy.actor.lanes)], [&](unsigned rank) {
    const unsigned signalled =
        step.has(Qualifier::PairOfCtas) ? (rank & ~1U) | (sync::rankOf(barrier) & 1) : rank;
    copy.targets.emplace_back(sync::inCta(rank, start), sync::inCta(signalled, barrier));
  });
}

BulkCopy decodeBulkCopy(const Step& step, unsigned lane) {
  const Opcode& opcode = step.opcode;
  const bool isTensor = step.command.op == Op::BulkTensor;
  const bool toShared = isShared(opcode.space);
  step.machine().meter.spend(costOfCopy);
  BulkCopy copy{step.actor(sync::laneBit(lane))};
  if (isTensor) {
    copy.map = genericAddresses(step, toShared ? 1 : 0, Space::Generic)[lane];
    copy.size = statedCopySize(step, *copy.map);
  } else {
    copy.size = step.read(2)[lane];
    step.point().addressTaint |= step.read(2).taint();
  }
  const std::uint32_t size = copy.size.value_or(exec::smallestCopy);
  if (isShared(opcode.sourceSpace))
    copy.source = sharedAddress(step, 1, opcode.sourceSpace, lane, size, copy.dependsOnData);
  if (!toShared)
    return copy;
  // The size comes before the mbarrier, and with `.ignore_oob` two more numbers.
  unsigned barrierIndex = 2;
  while (barrierIndex < step.argumentCount() &&
         step.argument(barrierIndex).kind != Operand::Kind::Address)
    ++barrierIndex;
  bool ignored = false;
  const auto start = sharedAddress(step, 0, opcode.space, lane, size, copy.dependsOnData);
  const Space barrierSpace = step.has(Qualifier::PairOfCtas) ? Space::SharedCluster : opcode.space;
  const auto barrier =
      sharedAddress(step, barrierIndex, barrierSpace, lane, mbarrierBytes, ignored);
  if (barrier)
    addTargets(step, copy, start.value_or(0), *barrier, barrierIndex + 1);
  return copy;
}

/// The size of a copy at `start`: what is certain, and what is likely.
exec::CopySize sizeOf(const Step& step, const BulkCopy& copy, Address start, Action action) {
  if (copy.size)
    return {*copy.size, *copy.size, *copy.size, true};
  Session& session = step.world.session;
  exec::CopySize size = session.copySizes.sizeOf(*copy.map);
  if (action != Action::Read || size.isExact)
    return size;
  if (const auto measured = session.storeSizes.find(*copy.map);
      measured != session.storeSizes.end())
    return measured->second;
  const sync::Memory::Staged staged = step.machine().memory.stagedBytes(start, size.room);
  size.certain = std::max(size.certain, staged.byOneInstruction);
  size.likely = std::max(size.certain, staged.inAll);
  if (staged.inAll == size.room)
    session.storeSizes[*copy.map] = size;
  return size;
}

void accessBuffer(const Step& step, const BulkCopy& copy, Address start, Action action,
                  sync::CompletionId completion) {
  World& world = step.world;
  if (sync::offsetOf(start) == 0)
    return;
  if (!world.checks()) {
    const auto barrier = world.barrierOffsets.upper_bound(sync::offsetOf(start));
    const std::uint32_t end = endOfArray(step, start);
    if (copy.map)
      world.session.copyEvidence.noteCopy(
          *copy.map, start, barrier == world.barrierOffsets.end() ? end : std::min(end, *barrier));
    if (action != Action::Read)
      world.shared.forget(start, copy.size.value_or(exec::smallestCopy));
    return;
  }
  const exec::CopySize size = sizeOf(step, copy, start, action);
  const std::uint32_t room = endOfArray(step, start) - sync::offsetOf(start);
  const std::uint32_t certain = std::min(size.certain, room);
  const std::uint32_t likely = std::min(size.likely, room);
  if (action != Action::Read)
    world.shared.forget(start, likely);
  if (!step.recordsAccesses() || certain == 0)
    return;
  sync::Traits traits{.action = action, .unit = Unit::Bulk, .dataDependent = copy.dependsOnData};
  world.machine.memory.access(copy.actor, traits, {start, certain}, completion);
  traits.guessed = true;
  if (likely > certain)
    world.machine.memory.access(copy.actor, traits, {start + certain, likely - certain},
                                completion);
}

void signal(const Step& step, const sync::Actor& actor, sync::Signal signal) {
  if (!signal.unknownBytes && !step.world.code.countsBytes) {
    signal.unknownBytes = sizeFromArgument;
    signal.bytes = 0;
  }
  step.machine().mbarriers.signalLater(actor, signal);
  noteUse(step, signal.barrier, &exec::MbarrierUse::signals);
}

void issueBulkCopy(const Step& step, const BulkCopy& copy) {
  sync::Machine& machine = step.machine();
  const auto useMap = [&](sync::CompletionId completion) {
    if (copy.map && isMapInGlobalMemory(*copy.map))
      machine.tensorMaps.use(copy.actor, *copy.map, completion);
  };
  if (!isShared(step.opcode.space)) {
    const sync::CompletionId completion = machine.queues.issue(copy.actor, Unit::Bulk);
    useMap(completion);
    if (copy.source)
      accessBuffer(step, copy, *copy.source, Action::Read, completion);
    machine.lifetimes.noteBulkRead(copy.actor, completion);
    return;
  }
  const bool reduces = step.opcode.spelling.starts_with("cp.reduce");
  // Each target learns of the end of its own part. Any part's end frees the source and the map.
  const sync::CompletionId whole = machine.newCopy();
  useMap(whole);
  if (copy.source)
    accessBuffer(step, copy, *copy.source, Action::Read, whole);
  for (const auto& [start, barrier] : copy.targets) {
    const sync::CompletionId part = copy.targets.size() == 1 ? whole : machine.newCopy();
    if (part != whole)
      machine.completions.imply(whole, part);
    accessBuffer(step, copy, start, reduces ? Action::Update : Action::Write, part);
    signal(step, copy.actor,
           {.barrier = barrier,
            .completion = part,
            .bytes = copy.size.value_or(0),
            .unknownBytes = copy.size ? std::nullopt : copy.map});
  }
}

/// CuTe lets a whole warp issue each tensor store. The copies all read the same bytes, but each
/// lane must have acquired a map in global memory for itself.
bool isOneStoreByAllLanes(const Step& step) {
  return step.command.op == Op::BulkTensor && !isShared(step.opcode.space) &&
         step.read(0).isUniform() && step.read(1).isUniform() &&
         !isMapInGlobalMemory(step.read(0)[0] + step.argument(0).offset);
}

} // namespace

void copyAsync(const Step& step) {
  const std::uint32_t size = step.read(2)[step.firstLane()];
  const SharedOperand target =
      sharedOperand(step, 0, Space::Shared, std::min(size, 16U), step.lanes);
  const sync::Actor actor = step.actor(target.lanes);
  const sync::CompletionId completion = step.machine().queues.issue(actor, Unit::CpAsync);
  // Copies from the same place store the same.
  AddressArray sources{};
  if (step.hasDuty(Stores)) {
    const LaneArray addresses = genericAddresses(step, 1, Space::Global);
    for (unsigned lane = 0; lane < sync::warpSize; ++lane)
      sources[lane] = exec::scramble(addresses[lane]);
  }
  for (const unsigned lane : sync::LanesOf(step.world.shared.empty() ? 0 : target.lanes))
    step.world.shared.forget(target.addresses[lane], size);
  if (step.recordsAccesses() && size)
    step.machine().memory.access(actor,
                                 {.traits = {.action = Action::Write,
                                             .unit = Unit::CpAsync,
                                             .dataDependent = target.dependsOnData()},
                                  .completion = completion,
                                  .addresses = target.addresses.data(),
                                  .size = std::min(size, 16U),
                                  .values = step.hasDuty(Stores) ? sources.data() : nullptr});
}

void storeAsync(Step& step) {
  if (step.opcode.space == Space::Global || step.argumentCount() < 3)
    return;
  const std::uint32_t size = std::max(step.opcode.type.bytes(), 1U) * step.opcode.count;
  const SharedOperand target = sharedOperand(step, 0, Space::SharedCluster, size, step.lanes);
  const SharedOperand barriers =
      sharedOperand(step, 2, Space::SharedCluster, mbarrierBytes, target.lanes);
  for (const unsigned lane : sync::LanesOf(barriers.lanes))
    if (!awaitInit(step, barriers.addresses[lane]))
      return;
  storeSharedValues(step, target.addresses, barriers.lanes);
  const bool reduces = step.command.op == Op::RedAsync;
  forEachDistinct(barriers.addresses, barriers.lanes, [&](LaneMask lanes, Address barrier) {
    const sync::CompletionId completion = step.machine().newCopy();
    if (step.recordsAccesses())
      step.machine().memory.access(step.actor(lanes),
                                   {.traits = {.action = reduces ? Action::Update : Action::Write,
                                               .unit = Unit::StAsync,
                                               .dataDependent = target.dependsOnData()},
                                    .completion = completion,
                                    .addresses = target.addresses.data(),
                                    .size = size});
    signal(step, step.actor(lanes),
           {.barrier = barrier, .completion = completion, .bytes = size * std::popcount(lanes)});
  });
}

void storeBulk(const Step& step) {
  const std::uint32_t size = step.read(1)[step.firstLane()];
  const SharedOperand target = sharedOperand(step, 0, step.opcode.space, size, step.lanes);
  for (const unsigned lane : sync::LanesOf(target.lanes))
    step.world.shared.forget(target.addresses[lane], size);
  const AddressArray zeros{};
  if (step.recordsAccesses() && size)
    step.machine().memory.access(step.actor(target.lanes), {.traits = {.action = Action::Write},
                                                            .addresses = target.addresses.data(),
                                                            .size = size,
                                                            .values = zeros.data()});
}

void copyBulk(Step& step) {
  if (isOneStoreByAllLanes(step)) {
    BulkCopy copy = decodeBulkCopy(step, step.firstLane());
    copy.actor.lanes = step.lanes;
    return issueBulkCopy(step, copy);
  }
  llvm::SmallVector<BulkCopy, 1> copies;
  for (const unsigned lane : sync::LanesOf(step.lanes))
    for (const auto& [start, barrier] : copies.emplace_back(decodeBulkCopy(step, lane)).targets)
      if (!awaitInit(step, barrier))
        return;
  for (const BulkCopy& copy : copies)
    issueBulkCopy(step, copy);
}

void tryCancel(Step& step) {
  World& world = step.world;
  BulkCopy copy{.actor = step.actor(sync::laneBit(step.firstLane())), .size = cancelResponseBytes};
  const auto start = sharedAddress(step, 0, step.opcode.space, step.firstLane(),
                                   cancelResponseBytes, copy.dependsOnData);
  const auto barrier = sharedAddress(step, 1, step.opcode.space, step.firstLane(), mbarrierBytes,
                                     copy.dependsOnData);
  if (!start || !barrier)
    return;
  const std::uint32_t ranks =
      step.has(Qualifier::Multicast) ? lowBits(world.ctas.size()) : 1U << step.warp.cta;
  for (const unsigned rank : sync::LanesOf(ranks))
    if (!awaitInit(step, sync::inCta(rank, *barrier)))
      return;

  const exec::Value available = world.environment.stolenTiles();
  const std::uint64_t attempt = ++world.ctas[step.warp.cta].cancellations;
  const std::uint64_t answer =
      attempt <= available.bits
          ? std::uint64_t{1} << cancelledBit | attempt * world.session.shapes.cluster.x
          : 0;
  for (const unsigned rank : sync::LanesOf(ranks)) {
    const sync::CompletionId completion = world.machine.newCopy();
    const Address response = sync::inCta(rank, *start);
    accessBuffer(step, copy, response, Action::Write, completion);
    world.shared.write(response, 8, {answer, available.taint});
    world.shared.write(response + 8, 8, {answer >> cancelledBit, available.taint});
    signal(step, copy.actor,
           {.barrier = sync::inCta(rank, *barrier),
            .completion = completion,
            .bytes = cancelResponseBytes});
  }
}

void queryCancel(const Step& step) {
  const bool asksIfCancelled = step.has(Qualifier::IsCanceled);
  const bool asksForX = !step.has(Qualifier::FirstY) && !step.has(Qualifier::FirstZ);
  for (unsigned part = step.partCount(0); part-- > 0;)
    applyToLanes(
        step, part,
        [&](std::uint64_t answer) {
          return asksIfCancelled         ? answer >> cancelledBit
                 : asksForX && part == 0 ? answer & lowBits(32)
                                         : 0;
        },
        step.read(1));
}

} // namespace warplint::ptx
