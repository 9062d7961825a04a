#include "analyzer/sync/overlap.h"

#include "analyzer/sync/vectorised.h"

#include <algorithm>

namespace warplint::sync {
namespace {

Range bytesOf(const AccessHistory& history, const AccessRecord& record, unsigned lane) {
  return {history.address(record, lane), record.size};
}

LaneMask lanesTouching(const AccessHistory& history, const AccessRecord& record, Range range) {
  const Address* addresses = &history.words[record.addresses];
  // One unsigned comparison tests both ends, and lets the loop vectorise.
  const std::uint32_t window = range.size + record.size - 1;
  const Address lowest = range.address - record.size + 1;
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    lanes |= LaneMask{addresses[lane] - lowest < window} << lane;
  return lanes & record.actor.lanes;
}

bool storeSameValues(const AccessHistory& history, const AccessRecord& earlier,
                     LaneMask earlierLanes, const AccessRecord& later, unsigned laterLane) {
  for (const unsigned lane : LanesOf(earlierLanes))
    if (history.value(earlier, lane) != history.value(later, laterLane) ||
        history.address(earlier, lane) != history.address(later, laterLane))
      return false;
  return true;
}

[[gnu::always_inline]] inline Overlap overlapOfLanes(const AccessHistory& history,
                                                     const AccessRecord& earlier,
                                                     const AccessRecord& later,
                                                     LaneMask laterLanes) {
  Overlap overlap;
  overlap.sameValues = earlier.values != AccessRecord::none && later.values != AccessRecord::none &&
                       earlier.size == later.size;
  const bool sameWarp = earlier.actor.warp == later.actor.warp;
  for (const unsigned lane : LanesOf(laterLanes)) {
    const LaneMask touching = lanesTouching(history, earlier, bytesOf(history, later, lane));
    const LaneMask self = sameWarp ? touching & laneBit(lane) : 0;
    const LaneMask others = touching & ~self;
    overlap.own |= self;
    overlap.foreign |= others;
    overlap.later |= others ? laneBit(lane) : 0;
    overlap.sameValues =
        overlap.sameValues && storeSameValues(history, earlier, touching, later, lane);
  }
  overlap.own &= ~overlap.foreign;
  return overlap;
}

bool storeSameTile(const AccessHistory& history, const AccessRecord& a, const AccessRecord& b) {
  return a.values != AccessRecord::none && b.values != AccessRecord::none &&
         std::equal(&history.words[a.values], &history.words[a.values] + warpSize,
                    &history.words[b.values]);
}

Range intersect(Range a, Range b) {
  const Address begin = std::max(a.address, b.address);
  return {begin, std::min(a.address + a.size, b.address + b.size) - begin};
}

} // namespace

Overlap findOverlap(const AccessHistory& history, const AccessRecord& earlier,
                    const AccessRecord& later, LaneMask laterLanes,
                    std::span<const Range> laterRanges) {
  if (!earlier.byLanes())
    return {.foreign = earlier.actor.lanes,
            .later = laterLanes,
            .sameValues = !later.byLanes() && storeSameTile(history, earlier, later)};
  if (later.byLanes())
    return vectorised([&] { return overlapOfLanes(history, earlier, later, laterLanes); });
  Overlap overlap{.later = laterLanes};
  for (const Range range : laterRanges) {
    overlap.foreign |= lanesTouching(history, earlier, range);
    if (overlap.foreign == earlier.actor.lanes)
      break;
  }
  return overlap;
}

Meeting findMeeting(const AccessHistory& history, const AccessRecord& earlier,
                    LaneMask earlierLanes, const AccessRecord& later, LaneMask laterLanes,
                    Range fallback) {
  if (earlier.byLanes() && later.byLanes()) {
    const bool sameWarp = earlier.actor.warp == later.actor.warp;
    for (const unsigned lane : LanesOf(laterLanes)) {
      const Range bytes = bytesOf(history, later, lane);
      const LaneMask self = sameWarp ? laneBit(lane) : 0;
      if (const LaneMask others = lanesTouching(history, earlier, bytes) & earlierLanes & ~self) {
        const unsigned other = firstLane(others);
        return {other, lane, intersect(bytes, bytesOf(history, earlier, other))};
      }
    }
  }
  const auto laneAt = [&](const AccessRecord& record, LaneMask lanes) {
    const LaneMask there = record.byLanes() ? lanesTouching(history, record, fallback) & lanes : 0;
    return firstLane(there ? there : lanes);
  };
  return {laneAt(earlier, earlierLanes), laneAt(later, laterLanes), fallback};
}

} // namespace warplint::sync
