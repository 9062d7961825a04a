// An attribute of a loop's schedule that is missing, malformed or out of range.
#include "rules/schedule_rule.h"

namespace warplint::rules {
namespace {

using Kind = exec::ScheduleFault::Kind;

constexpr std::string_view missingStages = "missing-stages";
constexpr std::string_view malformedStages = "malformed-stages";
constexpr std::string_view negativeStage = "negative-stage";
constexpr std::string_view partitionIndex = "partition-index";
constexpr std::string_view pipelineSlot = "pipeline-slot";

constexpr std::string_view badExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  "compute"(%tile) {ttg.partition = 2} : (!tile) -> ()
} {ttg.partition.stages = [0, 1]}
```)md";

constexpr std::string_view goodExample = R"md(```mlir
scf.for %i = %lb to %ub step %step : i32 {
  %tile = "load"(%i) {ttg.partition = 0} : (i32) -> !tile
  "compute"(%tile) {ttg.partition = 1} : (!tile) -> ()
} {ttg.partition.stages = [0, 1]}
```)md";

struct Wording {
  std::string_view pattern;
  std::string message;
  std::string advice;
};

Wording wordingOf(const exec::ScheduleFault& fault) {
  const std::string inPartition = quoted(fault.culprit) + " is in partition " + fault.value;
  const std::string listAdvice = "list one stage, an integer from 0 up, for each partition";
  switch (fault.kind) {
  case Kind::MissingStages:
    return {missingStages,
            "this loop's operations have partitions, but the loop has no ttg.partition.stages",
            listAdvice};
  case Kind::MalformedStages:
    return {malformedStages,
            "ttg.partition.stages must be a list of integers, and holds " + fault.value,
            listAdvice};
  case Kind::NegativeStage:
    return {negativeStage, "ttg.partition.stages holds the negative stage " + fault.value,
            listAdvice};
  case Kind::MalformedPartition:
    return {partitionIndex,
            "the ttg.partition of " + quoted(fault.culprit) + " is " + fault.value +
                ", which names no partition",
            "give an index, or an array<i32> of indices"};
  case Kind::PartitionOutOfRange:
    return {partitionIndex,
            inPartition + (fault.value.starts_with('-') ? ", but partitions count from 0"
                                                        : ", but the loop has stages for only " +
                                                              std::to_string(fault.partitionCount)),
            "move it to one of the loop's partitions, or add a stage for this one"};
  case Kind::PartitionNotListed:
    return {partitionIndex, inPartition + ", which the loop's own ttg.partition does not list",
            "move it to one of the loop's partitions, or add this one to the loop's list"};
  default:
    return {pipelineSlot,
            quoted(fault.culprit) + " has " + fault.value + ", which is no integer from 0 up",
            "give it a stage and a cluster that count from 0"};
  }
}

Draft draft(const exec::ScheduleFault& fault) {
  Wording wording = wordingOf(fault);
  Draft result{.record = &fault,
               .pattern = wording.pattern,
               .message = std::move(wording.message),
               .advice = std::move(wording.advice),
               .site = &fault.culprit,
               .variant = fault.value};
  if (fault.culprit.range != fault.loop.range)
    result.remarks.push_back({"in this loop", &fault.loop});
  return result;
}

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftEach(kernel.scheduleFaults,
                   {Kind::MissingStages, Kind::MalformedStages, Kind::NegativeStage,
                    Kind::MalformedPartition, Kind::PartitionOutOfRange, Kind::PartitionNotListed,
                    Kind::BadPipelineStage},
                   draft);
}

} // namespace

Rule invalidSchedule() {
  RuleInfo info{
      .name = "invalid-schedule",
      .summary = "An attribute of a loop's schedule is missing, malformed or out of range.",
      .whyItHurts = "Triton cannot read the schedule. Depending on the release it fails, or warns "
                    "and leaves the loop unspecialised, which is right but slow.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix =
          "A negative stage is replaced by the nearest that satisfies every dependence (unsafe). "
          "Only the author can tell which partition was meant.",
      .limits = "A loop inside `ttg.warp_specialize` has been split already, and its stray "
                "`ttg.partition` attributes mean nothing.",
      .references = "Triton: `lib/Dialect/TritonGPU/Transforms/WarpSpecialization/Partition.cpp`.",
      .patterns = {{missingStages, Severity::Error, false,
                    "Partitions, but no `ttg.partition.stages`."},
                   {malformedStages, Severity::Error, false, "The stages are no list of integers."},
                   {negativeStage, Severity::Error, false, "A partition's stage is negative."},
                   {partitionIndex, Severity::Error, false, "The loop has no such partition."},
                   {pipelineSlot, Severity::Error, false,
                    "`loop.stage` or `loop.cluster` is no integer from 0 up."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
