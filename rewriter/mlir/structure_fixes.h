// Candidates for schedule faults and tensor-memory advice. All of them are unsafe.
#pragma once

#include "rewriter/mlir/editor.h"

namespace warplint::mlirfix {

// stages.cpp
std::vector<Fix> partitionStageChanges(const ir::Module& module, mlir::Operation* loop);
std::vector<Fix> pipelineSlotChanges(const ir::Module& module, mlir::Operation* loop);

// partition_moves.cpp
std::vector<Fix> movesOutOfRoot(const ir::Module& module, mlir::Operation* loop,
                                const exec::Dependence& edge);
std::vector<Fix> movesOffCycle(const ir::Module& module, mlir::Operation* loop,
                               const std::vector<exec::Dependence>& cycle);

// tmem_rewrites.cpp
std::vector<Fix> splitLoad(const ir::Module& module, mlir::Operation* load, const Options& options);
std::vector<Fix> sinkLoad(const ir::Module& module, mlir::Operation* load);

// tmem_layout.cpp
std::vector<Fix> keepRowsInWarps(const ir::Module& module, mlir::Operation* load);

} // namespace warplint::mlirfix
