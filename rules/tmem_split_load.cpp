// A tensor-memory load that is only cut in two.
#include "rules/schedule_rule.h"

namespace warplint::rules {
namespace {

constexpr std::string_view pattern = "reshape-trans-split";

constexpr std::string_view badExample = R"md(```mlir
%all = ttng.tmem_load %acc : !acc -> tensor<128x128xf32, #rows>
%pairs = tt.reshape %all : tensor<128x128xf32, #rows> -> tensor<128x2x64xf32, #a>
%last = tt.trans %pairs {order = array<i32: 0, 2, 1>} : tensor<128x2x64xf32, #a> -> tensor<128x64x2xf32, #b>
%left, %right = tt.split %last : tensor<128x64x2xf32, #b> -> tensor<128x64xf32, #half>
```)md";

constexpr std::string_view goodExample = R"md(```mlir
%first = ttng.tmem_subslice %acc {N = 0 : i32} : !acc -> !half
%left = ttng.tmem_load %first : !half -> tensor<128x64xf32, #half>
%second = ttng.tmem_subslice %acc {N = 64 : i32} : !acc -> !half
%right = ttng.tmem_load %second : !half -> tensor<128x64xf32, #half>
```)md";

Draft draft(const exec::TmemAdvice& advice) {
  const std::string half = std::to_string(advice.columns / 2);
  Draft result = draftAdvice(advice, pattern,
                             "this load of " + std::to_string(advice.columns) +
                                 " columns is only split in two; two loads of " + half +
                                 " columns need half its " + std::to_string(advice.registers) +
                                 " registers at a time",
                             "it is split here");
  result.advice = "load the subslices at columns 0 and " + half + " in turn";
  return result;
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftEach(kernel.tmemAdvice, {exec::TmemAdvice::Kind::SplitLoad}, draft);
}

} // namespace

Rule tmemSplitLoad() {
  RuleInfo info{
      .name = "tmem-split-load",
      .severity = Severity::Note,
      .summary = "A tensor-memory load of 128 rows is only split into its left and right halves.",
      .whyItHurts = "The whole tile sits in registers while the first half is worked on. Two loads "
                    "of subslices need half as many at a time, and no shuffle to split them.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Replaces the load, reshape, transpose and split by two loads of subslices (unsafe).",
      .limits = "Only for halves of 8 columns or more, and a load with no other use. Not at the "
                "`scheduled` stage, where Triton may still do it itself.",
      .references = "Triton: `lib/Dialect/TritonNvidiaGPU/Transforms/OptimizeTMemLayouts.cpp`.",
      .patterns = {{pattern, Severity::Note, false,
                    "A load, then a reshape, `trans {0, 2, 1}` and a split."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
