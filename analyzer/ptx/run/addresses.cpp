#include "analyzer/ptx/run/addresses.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/ptx/run/lanewise.h"

namespace warplint::ptx {
namespace {

/// Whether the bytes lie in the array, in a CTA that exists.
bool holds(const Step& step, const Placement* array, sync::Range range) {
  const std::uint64_t offset = sync::offsetOf(range.address);
  return array && offset >= array->begin && offset + range.size <= array->end &&
         sync::rankOf(range.address) < step.world.ctas.size();
}

const Placement* arrayAt(const Step& step, sync::Address address) {
  return step.world.kernel.layout.find(Space::Shared, sync::offsetOf(address));
}

std::string describeOverrun(const Step& step, sync::Address address) {
  const std::size_t ctas = step.world.ctas.size();
  const Kernel& kernel = step.world.kernel;
  if (sync::rankOf(address) >= ctas && arrayAt(step, address))
    return "it names CTA " + std::to_string(sync::rankOf(address)) + " in a cluster of " +
           std::to_string(ctas);
  const Placement* nearest = nullptr;
  const auto distance = [offset = std::int64_t{sync::offsetOf(address)}](const Placement& array) {
    return std::max<std::int64_t>(array.begin - offset, offset - array.end);
  };
  for (const Placement& array : kernel.layout.placements(Space::Shared))
    if (!nearest || distance(array) < distance(*nearest))
      nearest = &array;
  if (!nearest)
    return "the kernel has no shared variable";
  return "the nearest array, '" +
         exec::readableName(kernel.module.variables[nearest->variable].name) + "', has " +
         std::to_string(nearest->end - nearest->begin) + " bytes";
}

void noteFirstOverrun(const Step& step, sync::Range range, Taint taint, unsigned lane) {
  if (!step.world.result.overruns.contains(step.command.site))
    noteOverrun(step, {sync::Space::Shared, range.address, range.size}, taint, lane,
                describeOverrun(step, range.address));
}

/// An index that comes back inside on a later trip belongs to a ring.
void noteReturnToBounds(const Step& step, sync::Address address) {
  const auto found = step.world.result.overruns.find(step.command.site);
  if (found == step.world.result.overruns.end())
    return;
  // One that goes on rising has only run into the next array.
  const auto& extent = found->second.hazard.extent;
  if (found->second.wasInside && extent && address > extent->address)
    return;
  const sync::Party& first = found->second.hazard.at;
  const sync::Trips now = step.actor().trips;
  found->second.wrapped |= now.depth > 0 && first.warp == step.warp.index &&
                           now.counts[now.depth - 1] > first.trips.counts[now.depth - 1];
}

struct Bounds {
  sync::Address lowest = 0;
  sync::Address highest = 0;
};

/// Fills in the operand's addresses. Lanes that take no part get that of the first that does.
Bounds resolveAddresses(const Lanes& base, sync::Address offset, sync::Address ownRank,
                        SharedOperand& operand) {
  const auto resolve = [=](std::uint64_t value) {
    const sync::Address address = value + offset;
    return sync::rankOf(address) == 0 ? address | ownRank : address;
  };
  const sync::Address first = resolve(base[sync::firstLane(operand.lanes)]);
  if (base.isUniform() || std::has_single_bit(operand.lanes)) {
    operand.addresses.fill(first);
    return {first, first};
  }
  return sync::vectorised([=, lanes = operand.lanes, &addresses = operand.addresses] {
    LaneArray scratch;
    const std::uint64_t* values = base.spread(scratch);
    Bounds bounds{first, first};
    for (unsigned lane = 0; lane < sync::warpSize; ++lane) {
      const sync::Address own = resolve(values[lane]);
      const sync::Address address = addresses[lane] = lanes >> lane & 1 ? own : first;
      bounds = {std::min(bounds.lowest, address), std::max(bounds.highest, address)};
    }
    return bounds;
  });
}

void dropLanesOutOfBounds(const Step& step, SharedOperand& operand, std::uint32_t size) {
  LaneMask outside = 0;
  const Placement* array = nullptr;
  for (const unsigned lane : sync::LanesOf(operand.lanes)) {
    const sync::Address offset = sync::offsetOf(operand.addresses[lane]);
    if (!array || offset < array->begin || offset >= array->end)
      array = arrayAt(step, offset);
    outside |= LaneMask{!holds(step, array, {operand.addresses[lane], size})} << lane;
  }
  operand.lanes &= ~outside;
  if (!outside)
    return;
  const unsigned lane = sync::firstLane(outside);
  noteFirstOverrun(step, {operand.addresses[lane], size}, operand.taint, lane);
}

} // namespace

LaneArray genericAddresses(const Step& step, unsigned index, Space space) {
  const Lanes base = step.read(index);
  const std::uint64_t offset = step.argument(index).offset;
  const std::uint64_t window = windowOf(space);
  const std::uint64_t mask = window ? 0xffffffff : ~std::uint64_t{0};
  return sync::vectorised([=] {
    LaneArray scratch;
    return mapLanes([=](std::uint64_t value) { return window + ((value + offset) & mask); },
                    base.spread(scratch));
  });
}

void noteOverrun(const Step& step, sync::Extent extent, Taint taint, unsigned lane,
                 std::string detail) {
  const sync::Machine& machine = step.machine();
  const bool isShared = extent.space == sync::Space::Shared;
  const auto action = step.hasResult() ? sync::Action::Read : sync::Action::Write;
  Overrun overrun{{.fault = sync::Fault::OutOfBounds,
                   .pattern = isShared ? sync::Pattern::OutsideSharedMemory
                                       : sync::Pattern::OutsideTensorMemory,
                   .at = machine.log.party(step.actor(sync::laneBit(lane)), action),
                   .extent = extent,
                   .detail = std::move(detail)},
                  taint};
  overrun.wasInside = step.point().isReached || step.lanes != sync::laneBit(lane);
  overrun.missingCta = isShared && sync::rankOf(extent.address) >= step.world.ctas.size() &&
                       arrayAt(step, extent.address);
  step.world.result.overruns.try_emplace(step.command.site, std::move(overrun));
}

bool isInBounds(const Step& step, sync::Range range, Taint taint, unsigned lane) {
  if (holds(step, arrayAt(step, range.address), range))
    return true;
  noteFirstOverrun(step, range, taint, lane);
  return false;
}

SharedOperand sharedOperand(const Step& step, unsigned index, Space space, std::uint32_t size,
                            LaneMask lanes) {
  const Lanes base = step.read(index);
  const auto offset = static_cast<sync::Address>(step.argument(index).offset);
  SharedOperand operand;
  operand.lanes = lanes;
  operand.taint = base.taint();
  step.point().addressTaint |= base.taint();
  if (!lanes)
    return operand;

  // An address of CTA scope may have lost its rank, as one that has been through a descriptor has.
  const sync::Address ownRank = space == Space::Shared ? sync::inCta(step.warp.cta, 0) : 0;
  const auto [lowest, highest] = resolveAddresses(base, offset, ownRank, operand);
  const bool together = sync::rankOf(lowest) == sync::rankOf(highest);

  if (together && holds(step, arrayAt(step, lowest), {lowest, highest - lowest + size})) {
    if (!step.world.result.overruns.empty())
      noteReturnToBounds(step, lowest);
  } else {
    dropLanesOutOfBounds(step, operand, size);
  }
  if (operand.lanes)
    step.point().isReached = true;
  return operand;
}

std::uint32_t endOfArray(const Step& step, sync::Address address) {
  const Placement* array = arrayAt(step, address);
  return array ? array->end : sync::offsetOf(address);
}

void forEachCta(const Step& step, std::uint32_t mask, llvm::function_ref<void(unsigned)> visit) {
  for (const unsigned rank : sync::LanesOf(mask & 0xffff)) {
    const auto& arrays = step.world.kernel.layout.placements(Space::Shared);
    if (rank < step.world.ctas.size())
      visit(rank);
    else if (!arrays.empty())
      isInBounds(step, {sync::inCta(rank, arrays[0].begin), 1}, 0, step.firstLane());
  }
}

bool awaitInit(Step& step, sync::Address barrier) {
  if (step.machine().mbarriers.exists(barrier))
    return true;
  step.block(step.lanes, {.kind = Wait::Kind::Mbarrier, .address = barrier});
  return false;
}

void noteUse(const Step& step, sync::Address barrier,
             std::vector<sync::SiteId> exec::MbarrierUse::* role) {
  if (!step.world.checks())
    return;
  std::vector<sync::SiteId>& sites = step.world.session.mbarriers[sync::offsetOf(barrier)].*role;
  const auto place = std::lower_bound(sites.begin(), sites.end(), step.command.site);
  if (place == sites.end() || *place != step.command.site)
    sites.insert(place, step.command.site);
}

} // namespace warplint::ptx
