// A remote access that may fall outside the life of the CTA that it targets.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::AccessAfterExit, "access-after-exit",
     "A remote load, store or copy is not ordered before its target's exit.",
     "{at} can end its CTA while {other} still {other-verb} {bytes}",
     "put a cluster barrier after the last remote access, before any CTA exits"},
    {Pattern::ArriveAfterExit, "arrive-after-exit", "The same, for a bare arrive.",
     "{at} can end its CTA before {other} arrives on the mbarrier at {bytes}",
     "put a cluster barrier after the last remote access, before any CTA exits"},
    {Pattern::AccessBeforeStart, "access-before-start",
     "A remote access is not ordered after its target's start.",
     "{at} {at-verb} {bytes} before that CTA is known to have started",
     "put a cluster barrier before the first remote access"},
    {Pattern::AllocBeforeStart, "alloc-before-start",
     "Tensor memory is allocated for a pair of CTAs before the peer is known to have started.",
     "{at} allocates tensor memory for a pair of CTAs before the peer is known to have started",
     "put a cluster barrier before the tcgen05.alloc"},
};

constexpr std::string_view badExample = R"md(```cuda
cluster.sync();
out[t] = cluster.map_shared_rank(tile, peer)[t];
```)md";

constexpr std::string_view goodExample = R"md(```cuda
cluster.sync();
out[t] = cluster.map_shared_rank(tile, peer)[t];
cluster.sync();
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::ClusterExit, cases);
}

} // namespace

Rule clusterExit() {
  RuleInfo info{
      .name = "cluster-exit",
      .summary = "A CTA can exit, or may not have started, while a peer uses its shared memory.",
      .whyItHurts = "A CTA's shared memory lasts only as long as the CTA. A remote access outside "
                    "that time fails the launch, or lands in the memory of another CTA.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds a cluster barrier before the exit, or before the first remote access. The fix "
             "is safe.",
      .limits = "Any chain of synchronisation will do, such as a producer that drains its empty "
                "barriers; it need not be a cluster barrier. If the cluster's shape is not stated, "
                "pass `--cluster`.",
      .references = "PTX ISA: \"Cluster of Cooperative Thread Arrays\" and `barrier.cluster`.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
