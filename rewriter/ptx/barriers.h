// Barriers of a warp, a warp role, a CTA or a cluster.
#pragma once

#include "rewriter/ptx/placement.h"

namespace warplint::rewriter::ptx {

std::vector<Fix> proposeBarriers(const Placer& placer, std::span<const Conflict> conflicts,
                                 Remedy remedy);

/// For parties in different roles: the barriers that one role runs next to its party, as the other
/// would have to run them to meet it. `direction` says on which side of `party` to look.
std::vector<Addition> partnerBarriers(const InsertionPoint& party, Direction direction);

/// A barrier for just the warps that run the conflict's parties, under an id that their kernel does
/// not use. Nothing if those are the whole CTA, or if no id is free.
std::optional<Addition> newRoleBarrier(const Code& code, const Conflict& conflict);

} // namespace warplint::rewriter::ptx
