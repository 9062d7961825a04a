#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {

const Scalar& Context::operator[](mlir::Value value) const {
  const auto& needs = instruction_.behaviour->needs;
  return agent.registers[instruction_.operands[llvm::find(needs, value) - needs.begin()]];
}

std::int64_t Context::control(mlir::Value value, std::int64_t fallback) {
  if (!value)
    return fallback;
  steer((*this)[value]);
  return (*this)[value].bits;
}

Flow Context::set(unsigned result, const Scalar& value) {
  if (result < instruction_.results.size() && instruction_.results[result] != noSlot)
    agent.registers[instruction_.results[result]] = value;
  return Flow::Next;
}

Flow Context::pass(const sync::BarrierTicket& ticket) {
  if (machine.barriers.pass(actor(), ticket))
    return Flow::Next;
  agent.blocked = {.actor = actor(), .ticket = ticket};
  return Flow::Blocked;
}

Flow Context::awaitMbarrier(sync::Address address) {
  agent.blocked = {.actor = actor(), .mbarrier = address};
  agent.blockedAt = machine.mbarriers.changes();
  return Flow::Blocked;
}

Flow Context::passOver(exec::GapCode code, std::string message) {
  run.noteGap(site(), code, std::move(message));
  run.firstDoubtfulHazard = std::min(run.firstDoubtfulHazard, machine.log.hazards().size());
  for (unsigned result = 0; result < instruction_.results.size(); ++result)
    set(result, {0, Origins::ofData()});
  return Flow::Next;
}

Flow Context::giveUp(exec::GapCode code, std::string message) {
  run.noteGap(site(), code, std::move(message));

  return Flow::EndRun;
}

Flow Context::rejectArguments(explore::Misfit::Kind why, const Origins& origins) {
  run.result.misfits.push_back({why, site(), origins.taint});
  run.result.outcome = explore::Outcome::Abandoned;
  run.result.lastSite = site();
  return Flow::EndRun;
}

Flow Context::require(bool holds, explore::TermId condition, const Origins& origins) {
  if (condition)
    run.result.trace.require({{condition}, sync::laneBit(0)});
  return holds ? Flow::Next : rejectArguments(explore::Misfit::Kind::Assertion, origins);
}

bool Context::isInBounds(const Scalar& place, std::int64_t size) const {
  const Allocation& allocation = views.allocationOf(place.view);
  const std::int64_t rank = place.bits >> sync::rankShift;
  const std::int64_t offset = std::int64_t{sync::offsetOf(place.bits)} - allocation.address;
  return rank >= 0 && rank < machine.config.ctas && offset >= 0 && offset + size <= allocation.size;
}

Flow Context::leaveBounds(const Scalar& place, std::int64_t size, const sync::Traits& traits) {
  steer(place);
  if (place.origins.fromInput)
    return rejectArguments(explore::Misfit::Kind::OutOfBounds, place.origins);
  if (place.origins.fromData)
    return passOver(exec::GapCode::UnknownAddress,
                    "an address that comes from data is outside its buffer");
  const Allocation& allocation = views.allocationOf(place.view);
  const bool isShared = allocation.space == sync::Space::Shared;
  const sync::Party party = machine.log.party(actor(), traits.action, traits.unit);
  const auto pattern =
      isShared ? sync::Pattern::OutsideSharedMemory : sync::Pattern::OutsideTensorMemory;
  if (sync::Hazard* hazard = machine.log.report(sync::Fault::OutOfBounds, pattern, party)) {
    const std::int64_t start = place.bits - sync::inCta(cta(), allocation.address);
    const std::string units = isShared ? "bytes" : "columns";
    const std::int64_t wrap = isShared ? std::int64_t{allocation.size} + 1 : sync::tensorColumns;
    hazard->detail = "it starts at offset " + std::to_string(start) + " of '" + allocation.name +
                     "' and spans " + std::to_string(isShared ? size : (size - 1) % wrap + 1) +
                     " " + units + ", but the buffer has " +
                     std::to_string((std::int64_t{allocation.size} - 1) % wrap + 1);
  }
  return Flow::Next;
}

std::int64_t Context::spanOf(const Scalar& place) const {
  return llvm::divideCeil(views[place.view].spanBits(),
                          unitBits(views.allocationOf(place.view).space));
}

llvm::SmallVector<sync::Range> Context::touch(const Scalar& place) {
  constexpr std::uint32_t bytesPerStep = 1024;
  llvm::SmallVector<sync::Range> ranges;
  for (const sync::Range& range : views.footprint(place.view)) {
    ranges.push_back({static_cast<sync::Address>(place.bits + range.address), range.size});
    run.result.steps += machine.config.checkOrder ? llvm::divideCeil(range.size, bytesPerStep) : 0;
  }
  return ranges;
}

void Context::noteMbarrier(sync::Address address, MbarrierRole role) {
  if (!machine.config.checkOrder || role == MbarrierRole::Inval)
    return;
  exec::MbarrierUse& use = run.mbarrierUses[sync::offsetOf(address)];
  std::vector<sync::SiteId>& sites = role == MbarrierRole::Wait ? use.waits : use.signals;
  if (role == MbarrierRole::Init)
    use.init = site();
  else if (!llvm::is_contained(sites, site()))
    sites.push_back(site());
}

} // namespace warplint::ir
