// What def-use chains show without running a kernel: faults of a loop's schedule, and advice on
// tensor-memory loads. These are plain records; the rules put them into words.
#pragma once

#include "analyzer/exec/site.h"

#include <cstdint>

namespace warplint::exec {

/// One end of a dependence. Only what the fault is about is filled in.
struct ScheduledOperation {
  Site site;
  std::int64_t partition = 0;
  std::int64_t stage = 0;
  std::int64_t cluster = 0;
};

/// A value that one operation of a loop makes and another uses, `distance` iterations later.
struct Dependence {
  ScheduledOperation producer;
  ScheduledOperation consumer;
  unsigned distance = 0;
};

struct ScheduleFault {
  enum class Kind : std::uint8_t {
    // A bad attribute of `culprit`. `value` is what it holds.
    MissingStages,
    MalformedStages,
    NegativeStage,
    MalformedPartition,
    PartitionOutOfRange,
    PartitionNotListed, ///< The loop's own `ttg.partition` lacks it.
    BadPipelineStage,   ///< `loop.stage` or `loop.cluster` is no integer from 0 up.

    // `edges` holds the dependence, or those round the cycle.
    RootDependency,
    Cycle,
    PartitionStage,
    PipelineStage,
    PipelineCluster,
  };

  Kind kind = Kind::MissingStages;
  Site loop;
  Site culprit;
  std::string value;
  /// The length of the loop's stage list.
  std::size_t partitionCount = 0;
  std::vector<Dependence> edges;
};

struct TmemAdvice {
  enum class Kind : std::uint8_t { SplitLoad, SinkLoad, ReduceLayout };

  Kind kind = Kind::SplitLoad;
  Site load;
  /// The split, the first use, or the reduction.
  Site use;
  std::int64_t columns = 0;
  /// How many 32-bit registers of each thread the loaded tensor fills.
  std::int64_t registers = 0;
};

} // namespace warplint::exec
