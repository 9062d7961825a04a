// Run-time values. Each is concrete, and remembers what it was computed from.
#pragma once

#include "analyzer/exec/inputs.h"
#include "analyzer/sync/types.h"

#include <vector>

namespace warplint::ir {

/// What a value depends on.
struct Origins {
  /// Through arithmetic, or through the branches and loops that chose it.
  exec::Taint taint = 0;
  // Through arithmetic alone:
  bool fromInput = false;
  /// From an input that the kernel loads or computes.
  bool fromMemory = false;
  /// From data that differs between threads, and that stands here as a hash.
  bool fromData = false;

  static Origins ofData() { return {.taint = exec::dataTaint, .fromData = true}; }
  static Origins ofTaint(exec::Taint taint) {
    return {.taint = taint,
            .fromInput = (taint & ~exec::dataTaint) != 0,
            .fromData = (taint & exec::dataTaint) != 0};
  }
  /// Those of a value that was chosen by one with these.
  Origins chosen() const { return {taint}; }

  Origins operator|(const Origins& other) const {
    return {taint | other.taint, fromInput || other.fromInput, fromMemory || other.fromMemory,
            fromData || other.fromData};
  }
  Origins& operator|=(const Origins& other) { return *this = *this | other; }
};

/// An index into `Views`; 0 stands for no view.
using ViewId = std::uint32_t;

struct Scalar {
  /// An integer, sign-extended but for `i1`; an address; or a hash of other data.
  std::int64_t bits = 0;
  Origins origins;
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

} // namespace warplint::ir
