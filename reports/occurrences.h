// One finding may stand for several pairs of accesses. A comment or a baseline entry speaks only
// of those on its own lines.
#pragma once

#include "warplint/report.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <span>

namespace warplint::reports {

/// The finding's occurrences, or the finding itself if it has only one.
std::span<const Finding> occurrencesOf(const Finding& finding);

/// Makes `finding` stand only for the occurrences that `keep` accepts, and show the first of them.
/// It keeps its fingerprint, kernels and fixes. Does nothing if `keep` accepts all or none.
void narrow(Finding& finding, llvm::function_ref<bool(const Finding&)> keep);

} // namespace warplint::reports
