// The explorer's entry point: checks a kernel, and says how far the check went.
#pragma once

#include "analyzer/explore/target.h"

namespace warplint::explore {

/// Fills in the analysis's hazards, assumptions, runs, shapes and status. Returns the warps of a
/// CTA that came to each event in a run that counts.
std::map<sync::SiteId, std::uint32_t> check(Target& target, const Launch& launch,
                                            exec::KernelAnalysis& analysis);

} // namespace warplint::explore
