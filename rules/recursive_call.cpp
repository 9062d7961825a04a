// A cycle in a kernel's call graph.
#include "rules/rule.h"

#include "analyzer/exec/kernel_selection.h"

#include <algorithm>

namespace warplint::rules {
namespace {

constexpr std::string_view pattern = "call-cycle";

constexpr std::string_view badExample = R"md(```cuda
__device__ void fold(float* tile, int width) {
  if (width == 0)
    return;
  if (threadIdx.x < width)
    tile[threadIdx.x] += tile[threadIdx.x + width];
  __syncthreads();
  fold(tile, width / 2);
}
```)md";

constexpr std::string_view goodExample = R"md(```cuda
__device__ void fold(float* tile, int width) {
  for (; width > 0; width /= 2) {
    if (threadIdx.x < width)
      tile[threadIdx.x] += tile[threadIdx.x + width];
    __syncthreads();
  }
}
```)md";

/// The path starts at the smallest name, so that it reads the same from wherever it was entered.
Draft draftCycle(const exec::CallCycle& cycle) {
  const std::size_t length = cycle.functions.size();
  const std::size_t first = std::ranges::min_element(cycle.functions) - cycle.functions.begin();
  const auto name = [&](std::size_t step) {
    return exec::readableName(cycle.functions[(first + step) % length]);
  };

  Draft draft{.record = &cycle,
              .pattern = pattern,
              .advice = "turn the recursion into a loop",
              .site = &cycle.calls[first],
              .variant = name(0)};
  for (std::size_t step = 0; step < length; ++step) {
    draft.variant += " -> " + name(step + 1);
    draft.witness.edges.push_back({name(step), name(step + 1), "calls"});
    if (step > 0)
      draft.remarks.push_back({"'" + name(step) + "' calls '" + name(step + 1) + "' here",
                               &cycle.calls[(first + step) % length]});
  }
  draft.message = "'" + name(0) + "' is recursive: " + draft.variant;
  return draft;
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  std::vector<Draft> drafts;
  drafts.reserve(kernel.callCycles.size());
  for (const exec::CallCycle& cycle : kernel.callCycles)
    drafts.push_back(draftCycle(cycle));
  return drafts;
}

} // namespace

Rule recursiveCall() {
  RuleInfo info{
      .name = "recursive-call",
      .summary = "A kernel reaches a function that calls itself, directly or through others.",
      .whyItHurts = "Shared memory and barriers are laid out from the call graph, and a cycle has "
                    "no layout: Triton cannot compile one. In CUDA the stack gets no static bound, "
                    "and a deep call overflows it.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "None: turn the recursion into a loop.",
      .limits = "Recursion of bounded depth is legal in CUDA; pass `--ignore recursive-call` if it "
                "is meant. A call through a pointer is no edge of the graph. Other kernels in the "
                "file are still checked.",
      .references = "PTX ISA: \"Abstracting the ABI\".",
      .patterns = {{pattern, Severity::Error, false, "A cycle of direct calls."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
