// Two writes to shared memory with no order between them.
#include "rules/race_cases.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

const std::vector<HazardCase>& cases() {
  static const auto all = withSharedRaceCases({
      {Pattern::Unordered, "unordered",
       "No barrier, mbarrier or release and acquire lies between the accesses.",
       "{bytes} {is} written while {who} may be writing {it} too ({where})",
       "put a barrier between the writes, make both atomic, or let one thread write"},
      {Pattern::SameValueStores, "same-value-stores",
       "Several threads store one value to one address.",
       "{at} writes the same value to {bytes} as {other}, with no barrier between",
       "let one thread store the value"},
      {Pattern::MaybeSameValueStores, "maybe-same-value-stores",
       "Several threads store to one address in one instruction, and their values are not known to "
       "be equal.",
       "{at} and {other} both write {bytes}, and their values are not known to be equal",
       "let one thread store the value, or use an atomic"},
      {Pattern::LiveBarrierReused, "live-barrier-reused",
       "The bytes of an mbarrier are reused with no `inval`.",
       "{at} {at-verb} {bytes}, which still hold the mbarrier that {other} set up",
       "run mbarrier.inval, then a barrier, before the bytes are reused"},
      {Pattern::IdleBarrierReused, "idle-barrier-reused",
       "The same, but no phase ever ended on the mbarrier.",
       "{at} {at-verb} {bytes}, which still hold the unused mbarrier that {other} set up",
       "run mbarrier.inval, then a barrier, before the bytes are reused"},
  });
  return all;
}

constexpr std::string_view badExample = R"md(```cuda
bins[t] = 0;
atomicAdd(&bins[key], 1);
```)md";

constexpr std::string_view goodExample = R"md(```cuda
bins[t] = 0;
__syncthreads();
atomicAdd(&bins[key], 1);
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::WawRace, cases());
}

} // namespace

Rule smemWawRace() {
  RuleInfo info{
      .name = "smem-waw-race",
      .summary = "Two threads write the same shared bytes, with nothing that orders the writes.",
      .whyItHurts =
          "Either value can be the one that stays. The common cases are a buffer that is cleared "
          "while others already fill it, and a plain update that should be atomic.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds a barrier that all its threads reach; in a warp role, one with the role's own "
             "id and count. The fix is safe. Threads that collide in one instruction need an "
             "atomic or a guard, which is left to you.",
      .limits = "Stores of one value are harmless on hardware, and are reported only under "
                "`--strict`. Atomics on exactly the same bytes do not race. Two scatters with "
                "indices from data may be a permutation, so they alone are no error.",
      .references = "PTX ISA: \"Memory Consistency Model\" and `bar`.",
      .patterns = patternsOf(cases()),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
