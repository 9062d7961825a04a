// The steps that a witness shows around two conflicting events.
#pragma once

#include "analyzer/sync/hazard_log.h"
#include "analyzer/sync/threads.h"

namespace warplint::sync {

struct TimedParty {
  Party party;
  WarpId warp = 0;
  std::uint32_t sequence = 0;
};

/// Both parties, and the synchronisation of their warps just before and between them.
std::vector<Party> buildTimeline(const Threads& threads, const HazardLog& log,
                                 const TimedParty& first, const TimedParty& second);

} // namespace warplint::sync
