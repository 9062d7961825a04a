// Dominators of a graph whose nodes are numbered from 0.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace warplint {

using Successors = llvm::SmallVector<std::uint32_t, 2>;

/// For each node; nothing for `root`, and for a node that it does not reach.
std::vector<std::optional<std::uint32_t>> immediateDominators(std::span<const Successors> edges,
                                                              std::uint32_t root);

} // namespace warplint
