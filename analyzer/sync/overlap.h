// Which lanes of two accesses touch the same bytes.
#pragma once

#include "analyzer/sync/access.h"

namespace warplint::sync {

struct Overlap {
  /// Lanes of the earlier access that meet another thread, and those that meet only themselves.
  LaneMask foreign = 0;
  LaneMask own = 0;
  /// The lanes of the later access that meet another thread.
  LaneMask later = 0;
  /// Both are stores with known values, and every pair of threads that meet stores the same.
  bool sameValues = false;
};

/// `laterLanes` narrows the later access, and `laterRanges` are its bytes if it is not by lanes.
Overlap findOverlap(const AccessHistory& history, const AccessRecord& earlier,
                    const AccessRecord& later, LaneMask laterLanes,
                    std::span<const Range> laterRanges);

/// Two threads and the bytes that they share.
struct Meeting {
  unsigned earlierLane = 0;
  unsigned laterLane = 0;
  Range bytes;
};

/// An example among the given lanes. `fallback` serves where neither access is by lanes.
Meeting findMeeting(const AccessHistory& history, const AccessRecord& earlier,
                    LaneMask earlierLanes, const AccessRecord& later, LaneMask laterLanes,
                    Range fallback);

} // namespace warplint::sync
