// Run-time values. Each is concrete, and remembers what it was computed from.
#pragma once

#include "analyzer/explore/terms.h"
#include "analyzer/sync/types.h"

namespace warplint::ir {

/// What a value depends on.
struct Origins {
  /// Through arithmetic, or through the branches and loops that chose it.
  exec::Taint taint = 0;
  // Through arithmetic alone:
  bool fromInput = false;
  /// From an input that the kernel loads or computes.
  bool fromMemory = false;
  /// From an operation that was passed over.
  bool fromData = false;

  static Origins ofData() { return {.taint = exec::dataTaint, .fromData = true}; }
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
  /// An integer, sign-extended but for `i1`, or an address.
  std::int64_t bits = 0;
  Origins origins;
  /// Set where `bits` is an address in shared or tensor memory.
  ViewId view = 0;
  /// How inputs make `bits`, if they do and that is known.
  explore::TermId term = explore::noTerm;
};

} // namespace warplint::ir
