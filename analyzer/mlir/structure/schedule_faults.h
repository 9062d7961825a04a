#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

/// Every fault of the partitions and stages of one `scf.for`; none if it has no schedule.
std::vector<exec::ScheduleFault> scheduleFaultsOf(const Module& module, mlir::Operation* loop);

} // namespace warplint::ir
