// The small vocabulary of the sync machine.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace warplint::sync {

constexpr unsigned warpSize = 32;

/// One bit for each lane of a warp.
using LaneMask = std::uint32_t;
constexpr LaneMask allLanes = ~LaneMask{0};

/// Warps are numbered through the whole cluster, CTA by CTA.
using WarpId = std::uint32_t;
constexpr WarpId noWarp = ~WarpId{0};
constexpr unsigned warpsPerWarpgroup = 4;

/// An instruction or operation of the input. The front end gives the numbers their meaning.
using SiteId = std::uint32_t;
constexpr SiteId noSite = ~SiteId{0};

/// A byte of shared memory, or a column of tensor memory: `rank << 24 | offset`.
using Address = std::uint32_t;
constexpr unsigned rankShift = 24;
constexpr unsigned rankOf(Address address) {
  return address >> rankShift;
}
constexpr Address offsetOf(Address address) {
  return address & ((1U << rankShift) - 1);
}
constexpr Address inCta(unsigned rank, Address address) {
  return rank << rankShift | offsetOf(address);
}

constexpr std::uint32_t mbarrierBytes = 8;

enum class Space : std::uint8_t { Shared, Tensor };

/// Who carries out an access.
enum class Unit : std::uint8_t {
  Thread,     ///< The thread itself, in program order.
  CpAsync,    ///< `cp.async`: asynchronous, but in the generic proxy.
  StAsync,    ///< `st.async` and `red.async`: the same.
  Bulk,       ///< Bulk and tensor copies, and `try_cancel`.
  Wgmma,      ///< `wgmma.mma_async`.
  TensorCore, ///< `tcgen05.mma`, `.cp` and `.shift`.
  TmemLoad,   ///< `tcgen05.ld`.
  TmemStore,  ///< `tcgen05.st`.
};

/// The trips of the enclosing loops, outermost first, counted from 0.
struct Trips {
  static constexpr unsigned maxDepth = 4;
  std::array<std::uint32_t, maxDepth> counts{};
  std::uint8_t depth = 0;

  bool operator==(const Trips&) const = default;
};

constexpr LaneMask laneBit(unsigned lane) {
  return LaneMask{1} << lane;
}
constexpr unsigned firstLane(LaneMask lanes) {
  return std::countr_zero(lanes);
}

/// Iterates over the set bits of a mask: `for (unsigned lane : LanesOf(mask))`.
class LanesOf {
public:
  explicit constexpr LanesOf(LaneMask lanes) : lanes_(lanes) {}
  constexpr LanesOf begin() const { return *this; }
  static constexpr LanesOf end() { return LanesOf(0); }
  constexpr unsigned operator*() const { return firstLane(lanes_); }
  constexpr void operator++() { lanes_ &= lanes_ - 1; }
  constexpr bool operator==(const LanesOf&) const = default;

private:
  LaneMask lanes_;
};

} // namespace warplint::sync
