// The registers that a wgmma writes. The sync machine sees only memory, so their rules are here: a
// result carries the number of its wgmma, and no other operation may use it until that has
// finished.
#pragma once

#include "analyzer/mlir/interpreter/semantics.h"

namespace warplint::ir {

/// Numbers a wgmma, and returns its result.
Scalar issueWgmma(Context& context);
void commitWgmma(Context& context);
void awaitWgmma(Context& context, std::size_t keep);

/// For each operation that may use the result of a wgmma in flight: the check that it does not.
std::vector<std::pair<mlir::Operation*, Behaviour>> guardsOfWgmmaResults(const DataFlow& flow);

} // namespace warplint::ir
