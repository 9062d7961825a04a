// The launch shape of an upstream kernel: from its attributes, its launch, the user, or a guess.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

struct LaunchShape {
  Dim3 threads;
  Dim3 cluster;
  /// "stated", "given" or "assumed".
  std::string_view threadsFrom = "stated";

  bool isAssumed() const { return threadsFrom == "assumed"; }
  /// Whether the hardware could run it.
  bool isPossible() const;
};

LaunchShape launchShapeOf(const Module& module, mlir::Operation* kernel, const Launch& launch);

} // namespace warplint::ir
