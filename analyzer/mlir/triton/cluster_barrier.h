// The barrier of a cluster. Each partition meets the same partition of the other CTAs: inside
// `ttg.warp_specialize` Triton builds that from an mbarrier, and outside it the workers are idle.
#pragma once

#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {

class ClusterBarrier {
public:
  ClusterBarrier() = default;
  explicit ClusterBarrier(const Agents& agents) : open_(agents.perCta), arrivals_(agents.count()) {}

  void arrive(Context& context, sync::Semantics semantics);
  Flow wait(Context& context);
  /// Both. It may be run again for as long as it is blocked.
  Flow meet(Context& context, sync::Semantics semantics);

private:
  /// For each partition: the round that some CTA has yet to arrive at.
  std::vector<sync::BarrierTicket> open_;
  /// For each agent: the round that it has arrived at and not waited for.
  std::vector<sync::BarrierTicket> arrivals_;
};

} // namespace warplint::ir
