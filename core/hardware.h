// What each GPU gives one launch.
#pragma once

#include <cstdint>
#include <string_view>

namespace warplint {

/// Of a block.
constexpr unsigned mostThreads = 1024;
/// Of a cluster.
constexpr unsigned mostCtas = 16;
/// The bytes of shared memory of a CTA, where the target is not known.
constexpr std::uint64_t sharedCapacity = std::uint64_t{227} * 1024;

/// The most that a CTA gets from one target.
struct Target {
  std::string_view name;
  std::uint64_t sharedBytes = sharedCapacity;
  unsigned tensorColumns = 512;
  /// The width of the addresses in a `tcgen05` matrix descriptor, in units of 16 bytes.
  unsigned descriptorAddressBits = 14;
};

/// `name` is such as "sm_90a". A target that is newer than the table gets the limits of the
/// largest.
const Target& findTarget(std::string_view name);

} // namespace warplint
