// The PTX instructions that supply each remedy. Where they go is decided elsewhere, for PTX and for
// CUDA source each.
#pragma once

#include "rewriter/remedy.h"

namespace warplint::rewriter::ptx {

/// Instructions with no operand from the kernel, and the title of the fix that adds them.
struct Addition {
  std::string title;
  std::vector<std::string> instructions;
};

/// The forms that `remedy` can take for `conflict`, the cheapest first. None for a remedy that
/// needs operands.
std::vector<Addition> additionsFor(Remedy remedy, const Conflict& conflict);

/// The instructions of one queue of asynchronous groups.
struct Queue {
  std::string_view commit;
  /// Without its count.
  std::string_view wait;
};

/// Nothing unless `remedy` is a wait for groups.
std::optional<Queue> queueOf(Remedy remedy);

Addition roleBarrier(unsigned id, unsigned threads);

/// `map` is an operand that holds the generic address of a tensor map.
Addition mapAcquire(const std::string& map);

} // namespace warplint::rewriter::ptx
