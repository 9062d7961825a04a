// Takes a predicate apart into the comparisons that decide it.
#pragma once

#include "analyzer/ptx/lower/kernel.h"

namespace warplint::ptx {

struct Clause {
  InstructionId comparison = 0;
  /// The outcome that works towards the predicate being true.
  bool supportsWhen = true;
};

struct Condition {
  llvm::SmallVector<Clause, 2> clauses;
  /// Something besides the clauses decides it too.
  bool isOpen = false;
};

Condition conditionOf(const Kernel& kernel, RegisterId predicate);

} // namespace warplint::ptx
