// An access outside its shared or tensor memory.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::OutsideSharedMemory, "outside-shared-memory", "An access outside its shared array.",
     "{at} {at-verb} shared memory out of bounds",
     "guard the access, or make the array large enough"},
    {Pattern::OutsideTensorMemory, "outside-tensor-memory",
     "An access outside the allocated columns, or the warp's own lanes.",
     "{at} {at-verb} {bytes}, out of bounds",
     "allocate enough columns, and keep each warp to its own 32 lanes"},
};

constexpr std::string_view badExample = R"md(```cuda
__shared__ float tile[128];
out[t] = tile[t] + tile[t + 1];  // t runs to 127
```)md";

constexpr std::string_view goodExample = R"md(```cuda
__shared__ float tile[128 + 1];
out[t] = tile[t] + tile[t + 1];
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::OutOfBounds, cases);
}

} // namespace

Rule outOfBounds() {
  RuleInfo info{
      .name = "out-of-bounds",
      .summary = "An access falls outside its shared array, or outside the tensor memory that the "
                 "CTA allocated.",
      .whyItHurts = "The access lands in a neighbouring variable or mbarrier, or faults. Which of "
                    "these happens depends on the layout that the compiler picked.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "None: only you know whether the index or the size is wrong.",
      .limits = "Dynamic shared memory has no bound short of the hardware's unless "
                "`--shared-bytes` gives one. An index that depends on data is taken to stay inside "
                "its array. Global memory is not checked.",
      .references = "PTX ISA: \"Shared State Space\" and \"Tensor Memory\".",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
