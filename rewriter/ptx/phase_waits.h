// Waits on an mbarrier. The slot and the parity come from, in this order:
//  1. a wait that a branch skips, or that comes too late;
//  2. a counter of the new wait's own.
#pragma once

#include "rewriter/ptx/placement.h"

namespace warplint::rewriter::ptx {

std::vector<Fix> proposePhaseWaits(const Placer& placer, std::span<const Conflict> conflicts);

} // namespace warplint::rewriter::ptx
