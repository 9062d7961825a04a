// Run-time values. Each is concrete, and remembers what it was computed from.
#pragma once

#include "analyzer/sync/types.h"

#include <vector>

namespace warplint::ir {

/// One bit for each input of the run, and two flags.
using Origins = std::uint64_t;
/// Computed from data that differs between threads, and that stands here as a hash.
constexpr Origins fromData = Origins{1} << 63;
/// Chosen by a branch or loop that an input steers.
constexpr Origins fromControl = Origins{1} << 62;
constexpr unsigned mostInputs = 62;
constexpr Origins fromInputs = fromControl - 1;

/// An index into `Views`; 0 stands for no view.
using ViewId = std::uint32_t;

struct Scalar {
  /// An integer, sign-extended but for `i1`; an address; or a hash of other data.
  std::int64_t bits = 0;
  Origins origins = 0;
  /// Set where `bits` is an address in shared or tensor memory.
  ViewId view = 0;
};

/// The value of one SSA name in each lane of a warp.
class Register {
public:
  bool isUniform() const { return lanes_.empty(); }
  const Scalar& operator[](unsigned lane) const { return isUniform() ? uniform_ : lanes_[lane]; }

  void fill(const Scalar& value) {
    uniform_ = value;
    lanes_.clear();
  }
  void set(unsigned lane, const Scalar& value) {
    if (isUniform())
      lanes_.assign(sync::warpSize, uniform_);
    lanes_[lane] = value;
  }

private:
  Scalar uniform_;
  std::vector<Scalar> lanes_;
};

/// The same on every machine and in every process, so that results repeat.
constexpr std::int64_t mix(std::uint64_t first, std::uint64_t second) {
  std::uint64_t bits = first * 0x9e3779b97f4a7c15 + second + 1;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
  return static_cast<std::int64_t>(bits ^ bits >> 29);
}

} // namespace warplint::ir
