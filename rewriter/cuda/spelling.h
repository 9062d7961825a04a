// How CUDA C++ spells each repair. Nothing here needs a header.
#pragma once

#include "rewriter/cuda/gaps.h"
#include "rewriter/ptx/additions.h"
#include "rewriter/ptx/rings.h"

namespace warplint::rewriter::cuda {

/// An intrinsic where there is one, else an `asm` statement.
Fix add(const ptx::Addition& addition, const Gap& gap);

/// A wait at `gap`, and before the loops round it the variable that counts its executions.
Fix add(const ptx::CountedWait& wait, const Gap& gap);

/// One acquire for each expression in the statement after `gap` that may be the map's address.
std::vector<Fix> acquireMap(const Gap& gap);

} // namespace warplint::rewriter::cuda
