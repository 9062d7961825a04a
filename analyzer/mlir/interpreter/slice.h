// Finds the operations and values that a kernel's events depend on.
#pragma once

#include "analyzer/mlir/interpreter/semantics.h"

namespace warplint::ir {

class Slice {
public:
  /// Keeps the behaviours in `store`.
  Slice(Semantics& semantics, std::deque<Behaviour>& store);

  bool holds(mlir::Operation* op) const { return operations_.contains(op); }
  bool holds(mlir::Value value) const { return values_.contains(value); }
  /// Null for control flow, and for what is not in the slice.
  const Behaviour* behaviourOf(mlir::Operation* op) const;
  /// Runs before `op`, if it uses what a wgmma may still be writing. Else null.
  const Behaviour* guardOf(mlir::Operation* op) const { return guards_.lookup(op); }
  /// The values that come from outside the kernel.
  llvm::ArrayRef<mlir::Value> arguments() const { return arguments_; }

private:
  void add(mlir::Operation* op);
  void add(mlir::Value value);
  void addControlOf(mlir::Operation* op);
  void addBranchesOf(mlir::Region& region);
  void addAssumptions();
  void follow(mlir::Value value);
  void follow(mlir::Operation* op);
  void close();

  Semantics& semantics_;
  std::deque<Behaviour>& store_;
  llvm::DenseMap<mlir::Operation*, const Behaviour*> behaviours_;
  llvm::DenseMap<mlir::Operation*, const Behaviour*> guards_;
  llvm::DenseSet<mlir::Operation*> operations_;
  llvm::DenseSet<mlir::Value> values_;
  llvm::DenseSet<mlir::Region*> regions_;
  std::vector<mlir::Value> arguments_;
  llvm::SmallVector<mlir::Operation*> pendingOperations_;
  llvm::SmallVector<mlir::Value> pendingValues_;
};

} // namespace warplint::ir
