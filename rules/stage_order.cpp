// A value that the schedule makes later than it is used.
#include "rules/schedule_rule.h"

namespace warplint::rules {
namespace {

using Kind = exec::ScheduleFault::Kind;

constexpr std::string_view partitionStage = "partition-stage";
constexpr std::string_view pipelineStage = "pipeline-stage";
constexpr std::string_view pipelineCluster = "pipeline-cluster";

constexpr std::string_view badExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  "compute"(%tile) {ttg.partition = 1} : (!tile) -> ()
} {ttg.partition.stages = [2, 0]}
```)md";

constexpr std::string_view goodExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  "compute"(%tile) {ttg.partition = 1} : (!tile) -> ()
} {ttg.partition.stages = [2, 3]}
```)md";

std::string atDistance(const exec::Dependence& edge) {
  return " at distance " + std::to_string(edge.distance);
}

Draft draftBetweenPartitions(const exec::ScheduleFault& fault) {
  const exec::Dependence& edge = fault.edges.front();
  const auto withStage = [](const exec::ScheduledOperation& end) {
    return partitionOf(end) + " (stage " + std::to_string(end.stage) + ")";
  };
  return {.record = &fault,
          .pattern = partitionStage,
          .message = withStage(edge.producer) + " feeds " + withStage(edge.consumer) +
                     atDistance(edge) + ", but a producer's stage must be less than the " +
                     "consumer's stage plus the distance",
          .advice = "raise the stage of " + partitionOf(edge.consumer) + ", or lower that of " +
                    partitionOf(edge.producer),
          .site = &edge.consumer.site,
          .other =
              Remark{partitionOf(edge.producer) + " makes the value here", &edge.producer.site},
          .remarks = {{"this loop lists the stages", &fault.loop}},
          .variant = partitionOf(edge.producer) + partitionOf(edge.consumer) + atDistance(edge),
          .witness = {.edges = {{withStage(edge.producer), withStage(edge.consumer),
                                 edge.consumer.site.operation}}}};
}

Draft draftInPipeline(const exec::ScheduleFault& fault) {
  const exec::Dependence& edge = fault.edges.front();
  const auto withSlot = [](const exec::ScheduledOperation& end) {
    return quoted(end.site) + " (stage " + std::to_string(end.stage) + ", cluster " +
           std::to_string(end.cluster) + ")";
  };
  return {.record = &fault,
          .pattern = fault.kind == Kind::PipelineStage ? pipelineStage : pipelineCluster,
          .message = withSlot(edge.consumer) + " is scheduled before " + withSlot(edge.producer) +
                     ", whose value it uses" + atDistance(edge),
          .advice = "give " + quoted(edge.producer.site) + " a loop.stage and loop.cluster that " +
                    "come before those of its users",
          .site = &edge.consumer.site,
          .other = Remark{"the value is made here", &edge.producer.site}};
}

Draft draft(const exec::ScheduleFault& fault) {
  return fault.kind == Kind::PartitionStage ? draftBetweenPartitions(fault)
                                            : draftInPipeline(fault);
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftEach(kernel.scheduleFaults,
                   {Kind::PartitionStage, Kind::PipelineStage, Kind::PipelineCluster}, draft);
}

} // namespace

Rule stageOrder() {
  RuleInfo info{
      .name = "stage-order",
      .summary = "A loop's schedule makes a value later than it is used.",
      .whyItHurts =
          "The distance of a dependence is the number of iterations between a value and its use. "
          "Between partitions, stage(producer) < stage(consumer) + distance must hold, since the "
          "difference is the depth of the buffer between them. In a pipelined loop, the producer's "
          "`loop.stage` less the distance, then its `loop.cluster`, must not come after the "
          "user's; else Triton warns and does not pipeline the loop.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "The least change of stages, or of the operations' slots, that satisfies every "
             "dependence of the loop (unsafe).",
      .limits =
          "A dependence through `!ttg.async.token` does not count, and one on a partition cycle is "
          "reported as the cycle. Equal stages are accepted where Triton itself gives them out: "
          "on both sides of a TMA load, and in IR that shows itself to be from Triton 3.7 or "
          "later. Slots are not checked in a loop that has been expanded, nor in one with "
          "`tt.warp_specialize`, which Triton will schedule again.",
      .references = "Triton: `lib/Dialect/TritonGPU/Transforms/Pipeliner/PipelineExpander.cpp`.",
      .patterns = {{partitionStage, Severity::Error, false, "The stages of two partitions."},
                   {pipelineStage, Severity::Error, false, "The `loop.stage` of two operations."},
                   {pipelineCluster, Severity::Error, false,
                    "The `loop.cluster` of two operations that fall into one step."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
