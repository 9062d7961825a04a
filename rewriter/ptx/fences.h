// Fences, and the waits for tensor memory, which are placed like them.
#pragma once

#include "rewriter/ptx/placement.h"

namespace warplint::rewriter::ptx {

std::vector<Fix> proposeFences(const Placer& placer, std::span<const Conflict> conflicts,
                               Remedy remedy);

std::vector<Fix> proposeMapAcquires(const Placer& placer, std::span<const Conflict> conflicts);

/// The pair of `tcgen05.fence`s round the synchronisation between the parties.
std::vector<Fix> proposeTcgen05Fences(const Placer& placer, std::span<const Conflict> conflicts);

} // namespace warplint::rewriter::ptx
