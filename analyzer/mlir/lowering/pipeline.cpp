#include "analyzer/mlir/lowering/pipeline.h"

#include "analyzer/mlir/reader/dialects.h"

#include <mlir/Conversion/AffineToStandard/AffineToStandard.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h>
#include <mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h>
#include <mlir/Conversion/IndexToLLVM/IndexToLLVM.h>
#include <mlir/Conversion/MathToLLVM/MathToLLVM.h>
#include <mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h>
#include <mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h>
#include <mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h>
#include <mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Conversion/UBToLLVM/UBToLLVM.h>
#include <mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h>
#include <mlir/Conversion/VectorToSCF/VectorToSCF.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Arith/Transforms/Passes.h>
#include <mlir/Dialect/GPU/Transforms/Passes.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/LLVMIR/Transforms/Passes.h>
#include <mlir/Dialect/MemRef/Transforms/Passes.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Target/LLVM/NVVM/Target.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>
#include <mlir/Transforms/Passes.h>

namespace warplint::ir {
namespace {

constexpr unsigned lanes = 32;

mlir::LogicalResult expandWarpSize(mlir::gpu::SubgroupSizeOp op, mlir::PatternRewriter& rewriter) {
  rewriter.replaceOpWithNewOp<mlir::arith::ConstantIndexOp>(op, lanes);
  return mlir::success();
}

mlir::LogicalResult expandWarpCount(mlir::gpu::NumSubgroupsOp op, mlir::PatternRewriter& rewriter) {
  using mlir::gpu::Dimension;
  const mlir::Location location = op.getLoc();
  mlir::Value threads = mlir::gpu::BlockDimOp::create(rewriter, location, Dimension::x);
  for (const Dimension axis : {Dimension::y, Dimension::z})
    threads = mlir::arith::MulIOp::create(rewriter, location, threads,
                                          mlir::gpu::BlockDimOp::create(rewriter, location, axis));
  rewriter.replaceOpWithNewOp<mlir::arith::CeilDivUIOp>(
      op, threads, mlir::arith::ConstantIndexOp::create(rewriter, location, lanes));
  return mlir::success();
}

/// Spells out the operations that the conversions to LLVM leave alone.
struct Expansion : mlir::PassWrapper<Expansion, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Expansion)

  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registerUpstreamDialects(registry);
  }

  void runOnOperation() override {
    namespace vector = mlir::vector;
    mlir::RewritePatternSet patterns(&getContext());
    mlir::arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    patterns.add(expandWarpSize).add(expandWarpCount);
    mlir::populateGpuSubgroupIdPatterns(patterns);
    mlir::populateGpuBreakDownSubgroupReducePatterns(patterns);
    mlir::populateGpuLowerSubgroupReduceToShufflePatterns(patterns, lanes);
    mlir::populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns, lanes);
    mlir::populateVectorToSCFConversionPatterns(
        patterns, mlir::VectorTransferToSCFOptions().enableFullUnroll());
    vector::populateVectorBitCastLoweringPatterns(patterns);
    vector::populateVectorBroadcastLoweringPatterns(patterns);
    vector::populateVectorContractLoweringPatterns(patterns,
                                                   vector::VectorContractLowering::OuterProduct);
    vector::populateVectorGatherLoweringPatterns(patterns);
    vector::populateVectorInterleaveLoweringPatterns(patterns);
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
    vector::populateVectorMaskMaterializationPatterns(patterns, /*force32BitVectorIndices=*/true);
    vector::populateVectorMaskOpLoweringPatterns(patterns);
    vector::populateVectorMultiReductionLoweringPatterns(
        patterns, vector::VectorMultiReductionLowering::InnerReduction);
    vector::populateVectorScanLoweringPatterns(patterns);
    vector::populateVectorShapeCastLoweringPatterns(patterns);
    vector::populateVectorStepLoweringPatterns(patterns);
    vector::populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
    vector::populateVectorTransferPermutationMapLoweringPatterns(patterns);
    vector::populateVectorTransposeLoweringPatterns(patterns,
                                                    vector::VectorTransposeLowering::EltWise);
    vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
    // What is left unexpanded is refused later, by name.
    std::ignore = mlir::applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};

/// MLIR defines dynamic shared memory as an array of no bytes, which LLVM would make one byte long.
struct DynamicSharedMemory : mlir::PassWrapper<DynamicSharedMemory, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DynamicSharedMemory)

  void runOnOperation() override {
    constexpr unsigned sharedSpace = 3;
    getOperation()->walk([](mlir::LLVM::GlobalOp global) {
      const auto array = llvm::dyn_cast<mlir::LLVM::LLVMArrayType>(global.getType());
      if (global.getAddrSpace() != sharedSpace || !array || array.getNumElements() != 0)
        return;
      global.setLinkage(mlir::LLVM::Linkage::External);
      global.removeValueAttr();
      global.getInitializerRegion().getBlocks().clear();
    });
  }
};

} // namespace

void registerLowering(mlir::DialectRegistry& registry) {
  mlir::arith::registerConvertArithToLLVMInterface(registry);
  mlir::cf::registerConvertControlFlowToLLVMInterface(registry);
  mlir::index::registerConvertIndexToLLVMInterface(registry);
  mlir::ub::registerConvertUBToLLVMInterface(registry);
  mlir::vector::registerConvertVectorToLLVMInterface(registry);
  mlir::registerConvertFuncToLLVMInterface(registry);
  mlir::registerConvertMathToLLVMInterface(registry);
  mlir::registerConvertMemRefToLLVMInterface(registry);
  mlir::registerConvertNVVMToLLVMInterface(registry);

  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerGPUDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
  mlir::registerNVVMDialectTranslation(registry);
  mlir::NVVM::registerNVVMTargetInterfaceExternalModels(registry);
}

void addOutlining(mlir::OpPassManager& passes) {
  passes.addPass(mlir::createGpuLaunchSinkIndexComputationsPass());
  passes.addPass(mlir::createGpuKernelOutliningPass());
}

void addLowering(mlir::OpPassManager& passes) {
  passes.addPass(mlir::createConvertNVGPUToNVVMPass());
  passes.addPass(std::make_unique<Expansion>());
  passes.addPass(mlir::memref::createExpandStridedMetadataPass());
  passes.addPass(mlir::createLowerAffinePass());
  passes.addPass(mlir::createSCFToControlFlowPass());
  passes.addPass(mlir::createConvertNVVMToLLVMPass());
  // This pass knows the GPU's address spaces, so it also converts func, arith, memref and the rest.
  passes.addNestedPass<mlir::gpu::GPUModuleOp>(mlir::createConvertGpuOpsToNVVMOps());
  passes.addPass(std::make_unique<DynamicSharedMemory>());
  passes.addPass(mlir::createCanonicalizerPass());
  passes.addPass(mlir::createReconcileUnrealizedCastsPass());
  // `.loc` directives lead from a finding in the PTX back to the MLIR, and cost no speed.
  passes.addPass(mlir::LLVM::createDIScopeForLLVMFuncOpPass(
      {.emissionKind = mlir::LLVM::DIEmissionKind::DebugDirectivesOnly}));
}

} // namespace warplint::ir
