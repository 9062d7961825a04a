// A value that is read where nothing has written, and then used.
#include "analyzer/exec/analysis.h"
#include "analyzer/sync/hazard.h"
#include "rules/hazard_rule.h"
#include "rules/rule.h"

#include <string_view>
#include <utility>
#include <vector>

namespace warplint::rules {
namespace {

constexpr HazardCase cases[] = {
    {sync::Pattern::UninitializedValue, "value-used",
     "The value reaches a store to global memory, an address or a branch.",
     "{at} reads {bytes}, which nothing has initialised, and the value reaches {other}",
     "fill the rest of the buffer first, or choose a neutral value in place of the read; a product "
     "with zero does not clear a NaN"},
};

constexpr std::string_view badExample = R"md(```cuda
if (t < n)
  part[t] = in[t];
__syncthreads();
out[t] = part[t] + part[t ^ 1];
```)md";

constexpr std::string_view goodExample = R"md(```cuda
part[t] = t < n ? in[t] : 0.0f;
__syncthreads();
out[t] = part[t] + part[t ^ 1];
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::UninitializedRead, cases);
}

} // namespace

Rule uninitializedRead() {
  RuleInfo info{
      .name = "uninitialized-read",
      .severity = Severity::Warning,
      .summary =
          "Shared or tensor memory is read where nothing has written, and the value is used.",
      .whyItHurts = "The memory holds whatever the last CTA left there. That is often zero in a "
                    "test, and a NaN once another kernel has run.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "None. Only you know which value is neutral.",
      .limits =
          "Only PTX is checked. The value is followed lane by lane through arithmetic, shuffles, "
          "shared memory, `ldmatrix` and `mma.m16n8`, so padding that is read and dropped is no "
          "finding. It is not followed through local memory, parts of a word, `wmma`, wgmma, "
          "`tcgen05.mma` or a bulk store. A run is not judged if it has a race, if data decides "
          "which bytes it writes, or if it passes over the middle of a long loop.",
      .references = "PTX ISA: \"State Spaces\"; `.shared` variables cannot be initialised.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
