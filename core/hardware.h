// The most that any supported GPU gives one launch.
#pragma once

#include <cstdint>

namespace warplint {

/// Of a block.
constexpr unsigned mostThreads = 1024;
/// Of a cluster.
constexpr unsigned mostCtas = 16;
/// The bytes of shared memory of a CTA.
constexpr std::uint64_t sharedCapacity = std::uint64_t{227} * 1024;

} // namespace warplint
