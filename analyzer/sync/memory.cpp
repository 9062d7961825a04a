#include "analyzer/sync/memory.h"

namespace warplint::sync {

Memory::Memory(const Config& config, Threads& threads, Completions& completions,
               const Queues& queues, Lifetimes& lifetimes, HazardLog& log)
    : config_(config), threads_(threads), lifetimes_(lifetimes), shared_(history_, config.ctas),
      tensor_(history_, config.ctas), judge_(config, threads, completions, queues, history_, log) {}

void Memory::remember(const Actor& actor, const Access& access) {
  const auto keep = [&](const std::uint32_t* perLane) -> std::uint32_t {
    if (!perLane)
      return AccessRecord::none;
    history_.words.insert(history_.words.end(), perLane, perLane + warpSize);
    return history_.words.size() - warpSize;
  };
  history_.records.push_back({.actor = actor,
                              .traits = access.traits,
                              .time = threads_.now(actor.warp),
                              .sequence = threads_.nextSequence(),
                              .completion = access.completion,
                              .size = access.size,
                              .addresses = keep(access.addresses),
                              .values = keep(access.values)});
}

/// The bytes of an access, with neighbouring lanes joined.
std::span<const Range> Memory::rangesOf(const Actor& actor, const Access& access) {
  if (!access.addresses)
    return access.ranges;
  // A repeated address must stay in a write, where it is a conflict between lanes.
  const bool dropRepeats = access.traits.action != Action::Write;
  const std::uint32_t size = access.size;
  Range* last = laneRanges_.data();
  *last = {access.addresses[firstLane(actor.lanes)], size};
  Address end = last->address + size;
  for (const unsigned lane : LanesOf(actor.lanes & (actor.lanes - 1))) {
    const Address address = access.addresses[lane];
    if (address == end)
      last->size += size;
    else if (!dropRepeats || address + size != end)
      *++last = {address, size};
    end = address + size;
  }
  return {laneRanges_.data(), last + 1};
}

AccessId Memory::access(const Actor& actor, const Access& access) {
  if (!config_.checkOrder || !actor.lanes)
    return AccessRecord::none;
  const bool warpWide = !access.addresses && access.traits.unit == Unit::Thread &&
                        actor.lanes == threads_.live(actor.warp);
  if (warpWide)
    threads_.meet(actor.warp);
  remember(actor, access);
  AccessRecord& later = history_.records.back();
  const std::span<const Range> ranges = rangesOf(actor, access);
  const auto found = (access.traits.space == Space::Shared ? shared_ : tensor_).enter(ranges);
  later.readUnwritten = found.readUnwritten;
  if (config_.ctas > 1)
    lifetimes_.noteAccess(later, ranges);
  if (warpWide)
    threads_.meet(actor.warp);

  for (const Candidate& candidate : found.candidates) {
    const AccessRecord& earlier = history_.records[candidate.access];
    if (&earlier == &later && !later.byLanes())
      continue;
    later.traits.allocResult |= earlier.traits.allocResult && !later.writes();
    for (const LaneGroup& group : threads_.groups(actor.warp))
      if (const LaneMask lanes = group.lanes & actor.lanes)
        judge_.judge({earlier, later, lanes, group.clock, ranges, candidate.bytes});
  }
  return history_.records.size() - 1;
}

AccessId Memory::access(const Actor& actor, const Traits& traits, Range range,
                        CompletionId completion) {
  std::array<Address, warpSize> addresses{};
  addresses.fill(range.address);
  return access(traits.action == Action::Read ? actor
                                              : actor.withLanes(laneBit(firstLane(actor.lanes))),
                {.traits = traits,
                 .completion = completion,
                 .addresses = addresses.data(),
                 .size = range.size});
}

Memory::Staged Memory::stagedBytes(Address start, std::uint32_t limit) const {
  Staged staged;
  SiteId first = noSite;
  shared_.forUnreadWrites(start, limit, [&](const AccessRecord& write, std::uint32_t end) {
    if (write.traits.action != Action::Write || write.traits.unit != Unit::Thread)
      return false;
    if (first == noSite)
      first = write.actor.site;
    staged.inAll = end;
    if (write.actor.site == first)
      staged.byOneInstruction = end;
    return true;
  });
  return staged;
}

} // namespace warplint::sync
