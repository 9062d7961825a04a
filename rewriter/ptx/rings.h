// Which mbarriers a missing wait may have been for, and how it would go round them.
#pragma once

#include "rewriter/conflict.h"

namespace warplint::rewriter::ptx {

/// Evenly spaced mbarriers that the same code signals in turn.
struct Ring {
  /// The variable that holds them, as the source names it.
  std::string buffer;
  /// Of the first, within `buffer`.
  std::uint32_t offset = 0;
  std::uint32_t stride = 0;
  std::uint32_t slots = 1;
  std::vector<const exec::Site*> inits;
  std::vector<const exec::Site*> signals;
  std::vector<const exec::Site*> waits;
};

/// A wait that keeps its own count. Its n-th execution waits for the ring's (n - lag)-th phase,
/// counted through the slots. A consumer has a lag of 0; a producer one of `slots`, because its
/// first waits must pass at once.
struct CountedWait {
  Ring ring;
  std::uint32_t lag = 0;

  /// Where the count starts: its remainder by `slots` is the slot, and its quotient the parity.
  std::uint32_t firstStep() const { return (2 * ring.slots - lag) % (2 * ring.slots); }
};

/// A consumer's wait also orders the refill that follows it, so a read is the better guide.
const Conflict& guideOf(std::span<const Conflict> conflicts);

/// The ring that the operation in flight signals, and those that nobody waits on; likeliest first.
std::vector<Ring> ringsFor(const Conflict& conflict);

std::vector<CountedWait> countedWaitsFor(const Conflict& conflict);

} // namespace warplint::rewriter::ptx
