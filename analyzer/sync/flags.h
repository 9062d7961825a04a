// Order that passes through ordinary memory: a strong write, and a strong read that sees it.
#pragma once

#include "analyzer/sync/threads.h"

#include <map>

namespace warplint::sync {

class Flags {
public:
  Flags(const Config& config, Meter& meter, Threads& threads)
      : config_(config), meter_(meter), threads_(threads) {}

  /// Whether `write` could pass any order on; it is cheaper to ask than to call it for each lane.
  bool publishes(const Actor& actor, Semantics semantics) const {
    return config_.checkOrder &&
           (semantics == Semantics::Ordered || threads_.hasReleaseFence(actor));
  }
  bool empty() const { return flags_.empty(); }

  /// A strong store, or an atomic update, of the word at `address` in any space.
  void write(const Actor& actor, std::uint64_t address, Semantics semantics,
             FenceScope scope = FenceScope::Cluster);
  void read(const Actor& actor, std::uint64_t address, Semantics semantics,
            FenceScope scope = FenceScope::Cluster);

private:
  struct Flag {
    /// Its `promised` holds what was released to the whole cluster.
    Clock released;
    /// In a cluster: what each CTA has promised to its own threads.
    std::map<unsigned, WarpTimes> promisedWithin;
  };

  const Config& config_;
  Meter& meter_;
  Threads& threads_;
  std::map<std::uint64_t, Flag> flags_;
};

} // namespace warplint::sync
