#include "analyzer/sync/flags.h"

namespace warplint::sync {

// A flag keeps all that was ever released on it. That is exact for a chain of atomic updates, and
// for stores it errs towards order.
void Flags::write(const Actor& actor, std::uint64_t address, Semantics semantics) {
  if (!publishes(actor, semantics))
    return;
  const auto [flag, isNew] = released_.try_emplace(address);
  if (isNew)
    meter_.hold(Clock::bytesFor(config_.warps()));
  threads_.release(actor, semantics, flag->second);
  threads_.step(actor, Step::Kind::Arrive);
}

void Flags::read(const Actor& actor, std::uint64_t address, Semantics semantics) {
  if (const auto found = released_.find(address); found != released_.end())
    threads_.acquire(actor, semantics, found->second);
}

} // namespace warplint::sync
