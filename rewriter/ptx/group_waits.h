// Waits for groups of `cp.async`, bulk copies and wgmma: a lower count, or a new wait.
#pragma once

#include "rewriter/ptx/placement.h"

namespace warplint::rewriter::ptx {

std::vector<Fix> proposeGroupWaits(const Placer& placer, std::span<const Conflict> conflicts,
                                   Remedy remedy);

} // namespace warplint::rewriter::ptx
