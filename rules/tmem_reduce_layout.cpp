// A tensor-memory load whose layout makes a reduction cross warps.
#include "rules/schedule_rule.h"

namespace warplint::rules {
namespace {

constexpr std::string_view pattern = "columns-across-warps";

constexpr std::string_view badExample = R"md(```mlir
#rows = #ttg.linear<{register = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]],
  lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], warp = [[32, 0], [64, 0], [0, 32]], block = []}>
%scores = ttng.tmem_load %acc : !acc -> tensor<128x64xf32, #rows>
%top = "tt.reduce"(%scores) <{axis = 1 : i32}> ({ ... })
```)md";

constexpr std::string_view goodExample = R"md(```mlir
#rows = #ttg.linear<{register = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]],
  lane = [[1, 0], [2, 0], [4, 0], [8, 0], [0, 32]], warp = [[32, 0], [64, 0], [16, 0]], block = []}>
%scores = ttng.tmem_load %acc : !acc -> tensor<128x64xf32, #rows>
%top = "tt.reduce"(%scores) <{axis = 1 : i32}> ({ ... })
```)md";

Draft draft(const exec::TmemAdvice& advice) {
  Draft result =
      draftAdvice(advice, pattern,
                  "this load's layout splits its " + std::to_string(advice.columns) +
                      " columns across warps, so reducing them goes through shared memory",
                  "the columns are reduced here");
  result.advice = "load it with a layout that gives each warp 16 whole rows";
  return result;
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftEach(kernel.tmemAdvice, {exec::TmemAdvice::Kind::ReduceLayout}, draft);
}

} // namespace

Rule tmemReduceLayout() {
  RuleInfo info{
      .name = "tmem-reduce-layout",
      .severity = Severity::Note,
      .summary = "A tensor-memory load is reduced along N, and its layout splits N across warps.",
      .whyItHurts =
          "With 8 warps and 128 rows, the usual layout gives each warpgroup half of every "
          "row. The reduction then needs shared memory and CTA barriers. If each warp "
          "holds 16 whole rows, one shuffle is enough.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Redefines the layout where every user of it allows that. Else it changes the layout "
             "from the load to the reduction, and converts at the edges (unsafe).",
      .limits =
          "Only elementwise operations may lie between the load and the reduction. Not at the "
          "`scheduled` stage, where Triton may still do it itself.",
      .references = "Triton: `lib/Dialect/TritonNvidiaGPU/Transforms/OptimizeTMemLayouts.cpp`.",
      .patterns = {{pattern, Severity::Note, false, "8 warps, 128 rows, and a reduction of each."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
