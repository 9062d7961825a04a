// What operations are, and what their operands mean, whichever Triton printed them.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

enum class OpKind : std::uint8_t {
  /// In no table. Nothing is known of its effects.
  Unknown,
  /// Computes each element of its result from the same element of its operands.
  Elementwise,
  /// Any other operation that only makes values from values.
  Pure,
  /// Touches global memory or prints, and nothing else.
  GlobalEffect,
  Constant,

  // Control flow, in both flavours.
  Function,
  Call,
  Return,
  For,
  While,
  If,
  ExecuteRegion,
  Yield,
  Condition,
  Branch,
  CondBranch,
  WarpSpecialize,

  // Triton: operations that may use scratch memory.
  ConvertLayout,
  Reduce,
  Scan,
  Gather,
  Histogram,
  Atomic,

  // Triton: buffers and views of them.
  LocalAlloc,
  LocalDealloc,
  TmemAlloc,
  ViewIndex,
  ViewSubview,
  ViewSubslice,
  ViewTranspose,
  ViewReshape,
  ViewReinterpret,
  TmemSubslice,

  // Triton: accesses.
  LocalLoad,
  LocalStore,
  LocalGather,
  LocalScatter,
  LocalAtomic,
  AsyncCopy,
  AsyncSharedStore,
  TmaLoad,
  TmaStore,
  Dot,
  WarpGroupDot,
  Mma,
  TmemLoad,
  TmemStore,
  TmemCopy,
  TryCancel,

  // Triton: synchronisation.
  Barrier,
  ClusterArrive,
  ClusterWait,
  ClusterBarrier,
  ProxyFence,
  InitFence,
  TmemWait,
  AsyncCommit,
  AsyncWait,
  AsyncCopyArrive,
  TmaStoreWait,
  WarpGroupDotWait,
  MmaCommit,
  InitBarrier,
  InvalBarrier,
  ExpectBytes,
  Arrive,
  WaitBarrier,

  // Triton: tensor maps.
  GlobalScratch,
  TensorMapCreate,
  TensorMapAcquire,
  TensorMapCast,
};

/// By today's name. Operations of the upstream GPU dialects are `Unknown` here.
OpKind kindOf(llvm::StringRef name);
OpKind kindOf(mlir::Operation* op);
/// The reader refuses an operation with fewer.
unsigned fewestOperands(OpKind kind);

/// An mbarrier that an operation acts on or signals, if `predicate` is null or true.
struct BarrierOperand {
  mlir::Value barrier;
  mlir::Value predicate;
};

/// The operands of a Triton access or synchronisation, by role. One that is absent is null.
struct Roles {
  /// Buffers that it reads. For an MMA: A, B, then the scales.
  llvm::SmallVector<mlir::Value, 2> sources;
  /// The buffer that it writes: an MMA's accumulator, or an allocation with an initial value.
  mlir::Value destination;
  /// The registers that it stores.
  mlir::Value stored;
  llvm::SmallVector<BarrierOperand, 1> barriers;
  /// The tensor map of a copy.
  mlir::Value descriptor;
  /// The operation does nothing where this is false.
  mlir::Value predicate;
  /// The parity that a wait is for.
  mlir::Value phase;
  /// Whether an MMA adds to its accumulator.
  mlir::Value useAccumulator;
  /// The arrivals or bytes that a barrier operation states.
  std::optional<std::int64_t> count;
};

Roles rolesOf(const Module& module, mlir::Operation* op);

/// A worker partition of `ttg.warp_specialize`, whose region 0 is the default partition.
struct Partition {
  mlir::Region* region = nullptr;
  unsigned warps = 0;
  /// What the region's arguments stand for.
  mlir::ValueRange captures;
};

std::vector<Partition> partitionsOf(mlir::Operation* warpSpecialize);

/// The name of a function.
llvm::StringRef symbolOf(mlir::Operation* function);
/// The same, but a `gpu.launch` goes by the function that holds it.
llvm::StringRef kernelName(mlir::Operation* kernel);
/// The function that a call names; null if there is none of that name.
mlir::Operation* calleeOf(mlir::Operation* call);

/// The value of an integer or Boolean attribute.
std::optional<std::int64_t> integerOf(mlir::Attribute attribute);
std::optional<std::int64_t> integerAttribute(mlir::Operation* op, llvm::StringRef name);
/// The word that an enumeration attribute prints, such as "cta" for `#nvvm.shared_space<cta>`.
std::string enumAttribute(mlir::Operation* op, llvm::StringRef name);
/// The entries of `[1, 2]` or `array<i32: 1, 2>`; nothing for any other attribute.
std::optional<llvm::SmallVector<std::int64_t>> integerList(mlir::Attribute attribute);
/// The attribute of the nearest module round `op` that has it, such as "ttg.num-warps".
mlir::Attribute moduleAttribute(mlir::Operation* op, llvm::StringRef name);
/// The warps that run a Triton operation: its partition's, its function's or its module's.
unsigned warpsAt(mlir::Operation* op);

} // namespace warplint::ir
