// What upstream IR itself says of a kernel's launch.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

/// The shapes and the dynamic shared memory: from the kernel's attributes, or else from the
/// constants that all its launches in the module agree on.
Launch statedLaunch(const Module& module, mlir::Operation* kernel);

/// The chip of the `#nvvm.target` round the kernel, such as "sm_90a"; empty if there is none.
std::string statedTarget(mlir::Operation* kernel);

} // namespace warplint::ir
