// Registers that are handed to wgmma with no wgmma.fence.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::RegistersNotFenced, "registers-not-fenced",
     "No `wgmma.fence` before the first wgmma, or after an access to its registers.",
     "{at} takes registers that no wgmma.fence has ordered since their last use",
     "put wgmma.fence.sync.aligned after the last access to the registers, before the wgmma"},
};

constexpr std::string_view badExample = R"md(```ptx
mov.f32 d0, 0f00000000;
wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, a, b, 1, 1, 1, 0, 0;
```)md";

constexpr std::string_view goodExample = R"md(```ptx
mov.f32 d0, 0f00000000;
wgmma.fence.sync.aligned;
wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, a, b, 1, 1, 1, 0, 0;
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::WgmmaFence, cases);
}

} // namespace

Rule missingWgmmaFence() {
  RuleInfo info{
      .name = "missing-wgmma-fence",
      .summary =
          "Registers are handed to `wgmma.mma_async` with no `wgmma.fence` since their last use.",
      .whyItHurts =
          "wgmma reads and writes its accumulator and its A operand asynchronously. `wgmma.fence` "
          "is due before the first wgmma, and between any other access to those registers and the "
          "wgmma that uses them. Without it the MMA can start from stale values. ptxas repairs "
          "simple cases, often by serialising the MMAs, and misses others.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds `wgmma.fence.sync.aligned` before the wgmma. The fix is safe.",
      .limits = "A fence anywhere since the last commit serves, because compilers move arithmetic "
                "past it and ptxas puts that right. An accumulator that passes from one wgmma to "
                "the next of the same shape needs no fence. The fence orders registers only: for "
                "operands in shared memory see `missing-proxy-fence`.",
      .references = "PTX ISA: `wgmma.fence`.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
