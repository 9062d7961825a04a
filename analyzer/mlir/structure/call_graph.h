#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

struct CallGraph {
  /// The kernel, then every function that it reaches.
  std::vector<mlir::Operation*> functions;
  /// One for each pair of functions whose call closes a cycle.
  std::vector<exec::CallCycle> cycles;
};

CallGraph callGraphOf(const Module& module, mlir::Operation* kernel);

} // namespace warplint::ir
