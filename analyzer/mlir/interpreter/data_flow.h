// How values pass through control flow and calls, for a kernel and all that it calls.
#pragma once

#include "analyzer/mlir/model/operations.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint::ir {

/// Whether the interpreter itself runs the regions or branches of such an operation.
bool isControlFlow(OpKind kind);
/// What a branch hands to the arguments of its successor number `target`.
mlir::ValueRange successorOperands(mlir::Operation* branch, unsigned target);

class DataFlow {
public:
  explicit DataFlow(mlir::Operation* kernel);

  /// Every operation that can run, each function's in the order of the text. The regions of an
  /// operation that is no control flow are left out. An operation's position is its site.
  llvm::ArrayRef<mlir::Operation*> operations() const { return operations_; }
  bool holds(mlir::Operation* op) const { return sites_.contains(op); }
  sync::SiteId siteOf(mlir::Operation* op) const { return sites_.lookup(op); }
  OpKind kindOf(mlir::Operation* op) const { return kinds_[siteOf(op)]; }
  /// Null for a function with no body.
  mlir::Operation* calleeOf(mlir::Operation* call) const { return callees_.lookup(call); }
  llvm::ArrayRef<mlir::Operation*> callsOf(mlir::Operation* function) const;

  /// The values that control flow may hand to `value`, and those that it may hand `value` to.
  llvm::ArrayRef<mlir::Value> sourcesOf(mlir::Value value) const;
  llvm::ArrayRef<mlir::Value> targetsOf(mlir::Value value) const;

  /// Whether an operation with an effect uses the result of `load` before `release` comes.
  bool isUsedBefore(sync::SiteId load, sync::SiteId release) const;

private:
  void collect(mlir::Operation* op, std::vector<mlir::Operation*>& functions);
  void connect(mlir::ValueRange from, mlir::ValueRange to);
  void connectExit(mlir::Operation* op);
  void connectEntry(mlir::Operation* op);

  std::vector<mlir::Operation*> operations_;
  std::vector<OpKind> kinds_;
  llvm::DenseMap<mlir::Operation*, sync::SiteId> sites_;
  llvm::DenseMap<mlir::Operation*, mlir::Operation*> callees_;
  llvm::DenseMap<mlir::Operation*, llvm::SmallVector<mlir::Operation*, 2>> calls_;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 2>> sources_;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 2>> targets_;
};

} // namespace warplint::ir
