#include "analyzer/mlir/structure/structure.h"

#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/structure/call_graph.h"
#include "analyzer/mlir/structure/schedule_faults.h"
#include "analyzer/mlir/structure/tmem_loads.h"

namespace warplint::ir {

void checkStructure(const Module& module, mlir::Operation* kernel, IrStage stage,
                    exec::KernelAnalysis& analysis) {
  CallGraph calls = callGraphOf(module, kernel);
  analysis.callCycles = std::move(calls.cycles);
  if (module.chunk.flavour != Flavour::Triton)
    return;
  for (mlir::Operation* function : calls.functions) {
    function->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
      const OpKind kind = kindOf(op);
      if (kind == OpKind::For)
        llvm::append_range(analysis.scheduleFaults, scheduleFaultsOf(module, op));
      // Before that, Triton has yet to run its own passes on these loads.
      if (kind == OpKind::TmemLoad && stage != IrStage::Scheduled)
        llvm::append_range(analysis.tmemAdvice, adviceOn(module, op));
    });
  }
}

} // namespace warplint::ir
