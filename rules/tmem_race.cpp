// Conflicting accesses to tensor memory with no order between them.
#include "rules/race_cases.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

const std::vector<HazardCase>& cases() {
  static const auto all = withWeakOrderCases({
      {Pattern::Unordered, "unordered", "No synchronisation lies between the accesses.",
       "{at} {at-verb} {bytes}, which {other} {other-verb}, with nothing to order them",
       "wait for the earlier access, then hand the columns over through a barrier or an mbarrier"},
      {Pattern::BufferInFlight, "buffer-in-flight",
       "The earlier MMA, copy or store is still in flight.",
       "{at} {at-verb} {bytes} while {other}, which {other-verb} there, may still be in flight",
       "wait on the mbarrier of a tcgen05.commit after an MMA or copy, or run tcgen05.wait::st "
       "after a store"},
      {Pattern::LoadNotAwaited, "load-not-awaited",
       "Columns are released with no `tcgen05.wait::ld`.",
       "{at} {at-verb} {bytes} while the load by {other} may still be in flight",
       "put tcgen05.wait::ld after the load, before the columns are released"},
      {Pattern::PinnedLoadNotAwaited, "pinned-load-not-awaited",
       "The same, but the loaded value is used before the release.",
       "{at} {at-verb} {bytes} after {other} read there, with no tcgen05.wait::ld between",
       "put tcgen05.wait::ld after the load, before the columns are released"},
      {Pattern::NoTcgen05Fence, "no-tcgen05-fence", "Threads synchronise with no `tcgen05.fence`.",
       "{at} {at-verb} {bytes} after {other} {other-verb} there, and the synchronisation between "
       "them has no tcgen05.fence",
       "put tcgen05.fence::before_thread_sync before the synchronisation, and ::after_thread_sync "
       "after it"},
      {Pattern::NoTcgen05FenceRelaxed, "no-tcgen05-fence-relaxed",
       "The same, and the synchronisation is `.relaxed`.",
       "{at} {at-verb} {bytes} after {other} {other-verb} there, and the relaxed synchronisation "
       "between them has no tcgen05.fence",
       "put tcgen05.fence::before_thread_sync before the synchronisation, and ::after_thread_sync "
       "after it"},
      {Pattern::TensorCoreOrder, "tensor-core-order",
       "One thread's MMAs and copies are taken to run in an order that the ISA does not promise.",
       "{at} {at-verb} {bytes} after {other} {other-verb} there, and the ISA does not promise that "
       "this pair runs in issue order",
       "commit the first operation and wait on its mbarrier before issuing the second"},
      {Pattern::UsedBeforeAlloc, "used-before-alloc",
       "Nothing orders a use after the `tcgen05.alloc` of its columns.",
       "{at} {at-verb} {bytes}, which may belong to another CTA until {other} has allocated them",
       "put a barrier between the tcgen05.alloc and the first use"},
  });
  return all;
}

constexpr std::string_view badExample = R"md(```ptx
@leader tcgen05.mma.cta_group::1.kind::f16 [acc], a, b, shape, 1;
bar.sync 0;
tcgen05.ld.sync.aligned.32x32b.x1.b32 {d0}, [rows];
```)md";

constexpr std::string_view goodExample = R"md(```ptx
@leader tcgen05.mma.cta_group::1.kind::f16 [acc], a, b, shape, 1;
@leader tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [done];
WAIT: mbarrier.try_wait.parity.shared::cta.b64 p, [done], 0;
@!p bra WAIT;
tcgen05.fence::after_thread_sync;
tcgen05.ld.sync.aligned.32x32b.x1.b32 {d0}, [rows];
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::TmemRace, cases());
}

} // namespace

Rule tmemRace() {
  RuleInfo info{
      .name = "tmem-race",
      .summary = "Two accesses to the same tensor memory conflict, and nothing orders them.",
      .whyItHurts = "Every tcgen05 access is asynchronous. An MMA is finished when the mbarrier of "
                    "a later `tcgen05.commit` has been waited for, and a load or store when its "
                    "`tcgen05.wait` has run. An epilogue that reads early gets a partial sum; an "
                    "MMA that starts early overwrites the last tile's result.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds the missing `tcgen05.wait`, mbarrier wait or barrier. The fix is safe.",
      .limits = "Tensor memory is counted in columns. `tcgen05.dealloc` counts as a write to its "
                "columns. The model follows the ISA and the code that compilers ship; it has not "
                "been tried on sm_100 hardware.",
      .references =
          "PTX ISA: \"Memory Consistency Model for 5th generation of TensorCore operations\".",
      .patterns = patternsOf(cases()),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
