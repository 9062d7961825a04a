// Partitions that feed each other within one iteration.
#include "rules/schedule_rule.h"

namespace warplint::rules {
namespace {

constexpr std::string_view pattern = "same-iteration";

constexpr std::string_view badExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  %sum = "compute"(%tile) {ttg.partition = 1} : (!tile) -> !tile
  "store"(%sum) {ttg.partition = 0} : (!tile) -> ()
} {ttg.partition.stages = [0, 1]}
```)md";

constexpr std::string_view goodExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  %sum = "compute"(%tile) {ttg.partition = 1} : (!tile) -> !tile
  "store"(%sum) {ttg.partition = 1} : (!tile) -> ()
} {ttg.partition.stages = [0, 1]}
```)md";

Draft draft(const exec::ScheduleFault& fault) {
  Draft result{.record = &fault,
               .pattern = pattern,
               .advice = "move operations so that values flow one way between these partitions",
               .site = &fault.loop,
               .variant = std::to_string(fault.edges.front().producer.partition)};
  std::string path = result.variant;
  for (const exec::Dependence& edge : fault.edges) {
    const std::string consumer = std::to_string(edge.consumer.partition);
    result.variant += " -> " + consumer;
    path += " -> " + consumer + " (" + edge.consumer.site.operation + ")";
    result.remarks.push_back({partitionOf(edge.consumer) + " uses here what " +
                                  quoted(edge.producer.site) + " makes in " +
                                  partitionOf(edge.producer),
                              &edge.consumer.site});
    result.witness.edges.push_back(
        {partitionOf(edge.producer), partitionOf(edge.consumer), edge.consumer.site.operation});
  }
  result.message = "partitions feed each other within one iteration: " + path;
  return result;
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftEach(kernel.scheduleFaults, {exec::ScheduleFault::Kind::Cycle}, draft);
}

} // namespace

Rule partitionCycle() {
  RuleInfo info{
      .name = "partition-cycle",
      .summary = "Partitions of a loop feed each other within one iteration.",
      .whyItHurts = "Partitions overlap by working on different iterations. Round a cycle each "
                    "waits for the other in every iteration, so no choice of stages is valid. "
                    "Triton 3.4 refuses to specialise such a loop; 3.6 accepts it in silence.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix =
          "Moves the fewest operations that break the cycle to another partition on it (unsafe).",
      .limits =
          "A dependence through `!ttg.async.token`, an iteration argument or memory is no "
          "edge. Nor is a value that several partitions make, since any of them can hand it "
          "over. Where partitions are written `array<i32: ...>`, nor is a tile that TMA loads.",
      .references = "Triton: `lib/Dialect/TritonGPU/Transforms/WarpSpecialization/Partition.cpp`.",
      .patterns = {{pattern, Severity::Error, false, "A cycle of values at distance 0."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
