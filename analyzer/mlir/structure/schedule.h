// The schedule that Triton writes on an `scf.for`, and the dependences that it must respect.
//
// Warp specialisation gives each operation of the loop to partitions, and each partition a stage:
//  - up to 3.4, `ttg.partition = 1` on the operations directly in the loop;
//  - later, `ttg.partition = array<i32: 0, 1>` at any depth. Each partition named runs a copy, and
//    `ttg.partition.outputs` says which of them hold each result of an operation with regions.
// An operation with no partition is in the root, which every partition repeats.
//
// Pipelining gives each operation a `loop.stage`, and within the stage a `loop.cluster`.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

constexpr llvm::StringLiteral partitionName = "ttg.partition";
constexpr llvm::StringLiteral partitionStagesName = "ttg.partition.stages";
constexpr llvm::StringLiteral partitionOutputsName = "ttg.partition.outputs";
constexpr llvm::StringLiteral pipelineStageName = "loop.stage";
constexpr llvm::StringLiteral pipelineClusterName = "loop.cluster";

/// The lower bound, upper bound and step precede the initial values of an `scf.for`.
constexpr unsigned boundsCount = 3;

/// Empty for the root.
using PartitionSet = llvm::SmallVector<std::int64_t, 2>;

/// Nothing if `attribute` is neither an integer nor a list of integers that has an entry.
std::optional<PartitionSet> parsePartitions(mlir::Attribute attribute);

/// A value that is made in a loop, and one use of it there.
struct Flow {
  mlir::OpResult value;
  mlir::OpOperand* use = nullptr;
  /// How many iteration arguments it passes through.
  unsigned distance = 0;

  mlir::Operation* producer() const { return value.getOwner(); }
  mlir::Operation* consumer() const { return use->getOwner(); }
};

/// In the order of the uses. Asynchronous tokens are left out: Triton replaces them by mbarriers
/// and waits, and its own schedules run against them.
std::vector<Flow> flowsIn(mlir::Operation* loop);

/// A flow to a partition that does not make the value itself.
struct Crossing {
  Flow flow;
  /// Any of them can hand the value over.
  PartitionSet producers;
  /// Nothing for the root.
  std::optional<std::int64_t> consumer;
  /// By how much the producer's stage may exceed the consumer's; -1 if it must be lower.
  std::int64_t slack = 0;
  /// From 3.6 on, a partition that loads a tile runs ahead of its users, and may wait for them
  /// elsewhere in the same iteration.
  bool runsAhead = false;
};

std::vector<Crossing> crossingsIn(const Module& module, mlir::Operation* loop);

/// When an operation directly in a pipelined loop runs.
struct Slot {
  std::int64_t stage = 0;
  std::int64_t cluster = 0;

  auto operator<=>(const Slot&) const = default;
};

/// Nothing unless `op` has a valid stage and cluster.
std::optional<Slot> slotOf(mlir::Operation* op);

/// A flow between two operations directly in the loop that both have a slot.
struct TimedFlow {
  mlir::Operation* producer = nullptr;
  mlir::Operation* consumer = nullptr;
  unsigned distance = 0;

  /// Whether the value would come in time, were the two operations in these slots.
  bool holds(Slot producerSlot, Slot consumerSlot) const;
};

std::vector<TimedFlow> timedFlowsIn(mlir::Operation* loop);

/// The one block of an `scf.for`.
mlir::Block& bodyOf(mlir::Operation* loop);

} // namespace warplint::ir
