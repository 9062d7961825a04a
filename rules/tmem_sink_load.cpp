// A tensor-memory load that holds registers long before they are needed.
#include "rules/schedule_rule.h"

namespace warplint::rules {
namespace {

constexpr std::string_view pattern = "early-load";

constexpr std::string_view badExample = R"md(```mlir
%sum = ttng.tmem_load %acc : !acc -> !tile
%bias = ttg.local_load %staged : !staged -> !tile
%scale = math.exp2 %bias : !tile
%out = arith.mulf %sum, %scale : !tile
```)md";

constexpr std::string_view goodExample = R"md(```mlir
%bias = ttg.local_load %staged : !staged -> !tile
%scale = math.exp2 %bias : !tile
%sum = ttng.tmem_load %acc : !acc -> !tile
%out = arith.mulf %sum, %scale : !tile
```)md";

Draft draft(const exec::TmemAdvice& advice) {
  Draft result = draftAdvice(advice, pattern,
                             "this load holds " + std::to_string(advice.registers) +
                                 " registers of each thread over other work, and could move down " +
                                 "to " + quoted(advice.use),
                             "its value is first needed here");
  result.advice = "move the load down to its first use";
  return result;
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftEach(kernel.tmemAdvice, {exec::TmemAdvice::Kind::SinkLoad}, draft);
}

} // namespace

Rule tmemSinkLoad() {
  RuleInfo info{
      .name = "tmem-sink-load",
      .severity = Severity::Note,
      .summary = "A tensor-memory load could move down to its first use, past real work.",
      .whyItHurts = "The loaded tile fills registers that the work in between could use, and may "
                    "make it spill. Left in tensor memory, the tile costs nothing.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Moves the load, with the conversions that only pass its value on, to just before the "
             "first use (unsafe).",
      .limits = "The load must fill 16 registers of a thread or more, and pass work on a tensor of "
                "at least a quarter of its size. It never passes a write to tensor memory, a "
                "barrier, an mbarrier operation, a call or an unknown operation. Not at the "
                "`scheduled` stage, where Triton may still do it itself.",
      .references = "Triton: `lib/Dialect/TritonNvidiaGPU/Transforms/InterleaveTMem.cpp`.",
      .patterns = {{pattern, Severity::Note, false, "A load, other work, then the first use."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
