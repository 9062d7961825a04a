// Spreads independent pieces of work over threads.
#pragma once

#include <cstddef>
#include <functional>

namespace warplint {

/// Calls `work` for each index below `count`, on up to `jobs` threads. If calls throw, the others
/// still run, and then the exception of the lowest index goes to the caller, whatever `jobs` is.
void forEachInParallel(std::size_t count, unsigned jobs,
                       const std::function<void(std::size_t)>& work);

} // namespace warplint
