// Two accesses to global memory with no order between them.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::Unordered, "unordered",
     "One warp writes bytes that another of its block reads, updates or clears, with no barrier "
     "between.",
     "{at} {at-verb} global memory that {other} {other-verb}, with no barrier between",
     "put a barrier between the two accesses"},
    {Pattern::LanesUnordered, "lanes-unordered",
     "One lane writes bytes that another of its warp then reads.",
     "{at} {at-verb} global memory that {other} {other-verb}, with no warp barrier between",
     "put __syncwarp() between the two accesses; a shuffle or a vote orders no memory"},
    {Pattern::LaneOverwritesLoad, "lane-overwrites-load",
     "One lane reads bytes that another of its warp then writes.",
     "{at} {at-verb} global memory that {other} {other-verb}, with no warp barrier between",
     "put __syncwarp() between the two accesses"},
    {Pattern::BlocksUnordered, "blocks-unordered",
     "One block writes bytes that another reads or updates, and no flag passes between them.",
     "{at} {at-verb} global memory that {other} {other-verb} in another block, and no flag orders "
     "the two",
     "put a block barrier between the access and the flag that publishes it, or move one access "
     "to another kernel"},
    {Pattern::BlocksStoreOneCell, "blocks-store-one-cell",
     "Blocks store to the same bytes, and the value depends on the block's index.",
     "{at} stores to global memory that {other} stores to in another block, and each stores a "
     "value of its own",
     "let only one block store, or combine the values with an atomic"},
    {Pattern::FlagNotReleased, "flag-not-released",
     "A write is handed to another block by a flag with no release, or one of too narrow a scope.",
     "{at} {at-verb} global memory that {other} {other-verb} in another block, and the flag "
     "between them is not released to the whole GPU",
     "put __threadfence() before the write of the flag, or give that write .release.gpu"},
    {Pattern::LoadNotReleased, "load-not-released", "The same, for a read before the flag.",
     "{at} {at-verb} global memory that {other} {other-verb} in another block, and the flag "
     "between them is not released to the whole GPU",
     "put __threadfence() before the write of the flag, or give that write .release.gpu"},
    {Pattern::FlagNotAcquired, "flag-not-acquired",
     "The flag is released, but read with no acquire.",
     "{at} {at-verb} global memory that {other} {other-verb} in another block, and the flag "
     "between them is not acquired",
     "put __threadfence() after the read of the flag, or give that read .acquire.gpu"},
    {Pattern::CtaScopeAtomics, "cta-scope-atomics",
     "Atomics of two blocks touch the same bytes, and one has block scope.",
     "{at} {at-verb} global memory that {other} {other-verb} in another block, and one of them is "
     "atomic only within its own",
     "give both .gpu scope: atomicAdd, not atomicAdd_block"},
};

constexpr std::string_view badExample = R"md(```cuda
row[t] *= gain;
out[t] = row[t] + row[t ^ 64];
```)md";

constexpr std::string_view goodExample = R"md(```cuda
row[t] *= gain;
__syncthreads();
out[t] = row[t] + row[t ^ 64];
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::GlobalRace, cases);
}

} // namespace

Rule globalRace() {
  RuleInfo info{
      .name = "global-race",
      .summary = "Two threads touch the same global memory, one writes, and nothing orders them.",
      .whyItHurts = "The reader gets the old value on some runs and the new one on others. Between "
                    "blocks, a flag can arrive before the data that it stands for.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds a warp or block barrier, or the fence that a flag lacks. The fix is safe.",
      .limits =
          "In TTGIR, only a load of the pointers that were just stored to is judged. The check "
          "runs "
          "with one choice of arguments, and a finding that rests on them is a warning. Blocks "
          "run together only if the kernel has atomic or volatile writes. "
          "[Limits](../limits.md#global-memory) lists what is taken for granted.",
      .references = "PTX ISA: \"Memory Consistency Model\".",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
