// What an operation does for synchronisation, in Triton IR and in the upstream dialects alike.
#pragma once

#include "rewriter/mlir/editor.h"

namespace warplint::mlirfix {

bool hasPrefix(mlir::Operation* op, std::initializer_list<llvm::StringRef> prefixes);

bool isBarrier(mlir::Operation* op);
/// Arrives on an mbarrier, at once or when earlier asynchronous work is done.
bool isArrival(mlir::Operation* op);
bool isExpect(mlir::Operation* op);
bool isMbarrierInit(mlir::Operation* op);
bool isMbarrierWait(mlir::Operation* op);
/// Reads or writes shared memory through the async proxy.
bool isAsyncAccess(mlir::Operation* op);
/// Makes a value or a view, and touches no memory.
bool hasNoEffect(mlir::Operation* op);

/// Whether `op` or anything in it passes `test`.
bool holds(mlir::Operation* op, llvm::function_ref<bool(mlir::Operation*)> test);

/// A wait for all but the latest `pending` groups of one unit.
struct GroupWait {
  sync::Unit unit = sync::Unit::Thread;
  std::int64_t pending = 0;
  /// The digits of `pending`; empty if the text leaves it at its default.
  ByteRange digits;
};

std::optional<GroupWait> groupWaitOf(const ir::Module& module, mlir::Operation* op);

/// `name`, an operation under today's prefix, as this Triton IR spells it.
std::string tritonName(const ir::Module& module, llvm::StringRef name);

/// Whether the text of the module holds `word`.
bool mentions(const ir::Module& module, llvm::StringRef word);

/// Whether the user or the cache has named a Triton of at least this version.
bool isTritonAtLeast(const Options& options, unsigned major, unsigned minor);

} // namespace warplint::mlirfix
