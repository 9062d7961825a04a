#include "analyzer/sync/flags.h"

namespace warplint::sync {

// A flag keeps all that was ever released on it. That is exact for a chain of atomic updates, and
// for stores it errs towards order.
void Flags::write(const Actor& actor, std::uint64_t address, Semantics semantics,
                  FenceScope scope) {
  if (!publishes(actor, semantics))
    return;
  const auto [entry, isNew] = flags_.try_emplace(address);
  Flag& flag = entry->second;
  if (isNew)
    meter_.hold(Clock::bytesFor(config_.warps()));
  if (config_.ctas == 1) {
    threads_.release(actor, semantics, flag.released);
  } else {
    Clock released;
    threads_.release(actor, semantics, released);
    flag.released.joinUnpromised(released);
    flag.promisedWithin[config_.ctaOf(actor.warp)].join(released.promised);
    if (scope == FenceScope::Cluster &&
        (semantics == Semantics::Ordered || threads_.hasClusterFence(actor)))
      flag.released.promised.join(released.promised);
  }
  threads_.step(actor, SyncEvent::Kind::Arrive);
}

void Flags::read(const Actor& actor, std::uint64_t address, Semantics semantics, FenceScope scope) {
  const auto found = flags_.find(address);
  if (found == flags_.end())
    return;
  Flag& flag = found->second;
  if (config_.ctas == 1)
    return threads_.acquire(actor, semantics, flag.released);
  Clock acquired = flag.released;
  if (scope == FenceScope::Cta)
    acquired.promised = {};
  acquired.promised.join(flag.promisedWithin[config_.ctaOf(actor.warp)]);
  threads_.acquire(actor, semantics, acquired);
}

} // namespace warplint::sync
