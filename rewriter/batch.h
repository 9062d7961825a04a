// Mending many findings for the price of a few analyses, by trying a candidate for each at once.
// Taken in turn, n findings would cost n analyses of a text that itself grows with n.
#pragma once

#include "rewriter/search.h"

namespace warplint::rewriter {

/// Adds to `outcome` fixes of one step each for those of `findings`, indices into `original`, that
/// are left in it. Gives the number of analyses that it made, which is at most `mostAnalyses`.
unsigned mendInBatches(const Subject& subject, Version& original, const Scope& scope,
                       const std::vector<std::size_t>& findings, Safety safety,
                       unsigned mostAnalyses, SearchResult& outcome);

} // namespace warplint::rewriter
