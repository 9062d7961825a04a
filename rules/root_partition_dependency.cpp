// An operation in no partition that uses a partition's value.
#include "rules/schedule_rule.h"

namespace warplint::rules {
namespace {

constexpr std::string_view direct = "direct";
constexpr std::string_view loopCarried = "loop-carried";

constexpr std::string_view badExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  %half = "scale"(%tile) : (!tile) -> !tile
  "compute"(%half) {ttg.partition = 1} : (!tile) -> ()
} {ttg.partition.stages = [0, 1]}
```)md";

constexpr std::string_view goodExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  %half = "scale"(%tile) {ttg.partition = 0} : (!tile) -> !tile
  "compute"(%half) {ttg.partition = 1} : (!tile) -> ()
} {ttg.partition.stages = [0, 1]}
```)md";

Draft draft(const exec::ScheduleFault& fault) {
  const exec::Dependence& edge = fault.edges.front();
  const std::string partition = partitionOf(edge.producer);
  return {.record = &fault,
          .pattern = edge.distance == 0 ? direct : loopCarried,
          .message = quoted(edge.consumer.site) +
                     " is in the root partition, but uses a value of " + partition + " " +
                     afterDistance(edge.distance),
          .advice = "move it, and what depends on it in the root, to " + partition,
          .site = &edge.consumer.site,
          .other = Remark{partition + " makes the value here", &edge.producer.site},
          .witness = {.edges = {{partition, "root partition", edge.consumer.site.operation}}}};
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftEach(kernel.scheduleFaults, {exec::ScheduleFault::Kind::RootDependency}, draft);
}

} // namespace

Rule rootPartitionDependency() {
  RuleInfo info{
      .name = "root-partition-dependency",
      .summary = "An operation that is in no partition uses a value that a partition makes.",
      .whyItHurts = "The operations with no `ttg.partition` form the root, which every partition "
                    "repeats for itself. A partition's value exists only in that partition's "
                    "warps, so the others cannot run their copy.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Moves the operation, with the root operations that depend on it, into a partition "
             "(unsafe).",
      .limits = "A dependence through `!ttg.async.token` does not count: Triton replaces those by "
                "mbarriers.",
      .references = "Triton: `lib/Dialect/TritonGPU/Transforms/WarpSpecialization/Partition.cpp`.",
      .patterns = {{direct, Severity::Error, false, "The value is from the same iteration."},
                   {loopCarried, Severity::Error, false,
                    "The value comes through iteration arguments."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
