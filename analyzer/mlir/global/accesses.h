// The operations of Triton IR that touch global memory. Tensors are never computed, so what is
// known of their addresses comes from the text alone.
#pragma once

#include "analyzer/mlir/interpreter/data_flow.h"

namespace warplint::ir {

struct GlobalAccess {
  mlir::Operation* op = nullptr;
  sync::Action action = sync::Action::Read;
  /// The argument of the kernel that its pointer or descriptor comes from; null if there is not
  /// exactly one.
  mlir::Value buffer;
};

/// In the order of the text.
std::vector<GlobalAccess> globalAccessesOf(const DataFlow& flow);

/// Also adds the operation to the sites of `analysis`.
sync::Party partyAt(const Module& module, const DataFlow& flow, mlir::Operation* op,
                    sync::Action action, exec::KernelAnalysis& analysis);

} // namespace warplint::ir
