file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
warplint_component(mlir HEADERS mlir USES
  warplint_explore warplint_ptx
  MLIRAffineDialect MLIRArithDialect MLIRAsmParser MLIRControlFlowDialect MLIRFuncDialect
  MLIRGPUDialect MLIRIndexDialect MLIRIR MLIRLLVMDialect MLIRMathDialect MLIRMemRefDialect
  MLIRNVGPUDialect MLIRNVVMDialect MLIRSCFDialect MLIRUBDialect MLIRVectorDialect)
# Only these two files call into the libraries below, which `warplint` itself must not link.
set_source_files_properties(lowering/compile.cpp lowering/pipeline.cpp PROPERTIES UNITY_GROUP passes)
target_link_libraries(warplint_mlir PRIVATE
  MLIRAffineToStandard MLIRArithToLLVM MLIRArithTransforms MLIRControlFlowToLLVM MLIRFuncToLLVM
  MLIRGPUToNVVMTransforms MLIRGPUTransforms MLIRIndexToLLVM MLIRLLVMIRTransforms MLIRMathToLLVM
  MLIRMemRefToLLVM MLIRMemRefTransforms MLIRNVGPUToNVVM MLIRNVVMToLLVM MLIRParser
  MLIRReconcileUnrealizedCasts MLIRSCFToControlFlow MLIRTransforms MLIRUBToLLVM MLIRVectorToLLVM
  MLIRVectorToSCF MLIRVectorTransforms
  MLIRBuiltinToLLVMIRTranslation MLIRGPUToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
  MLIRNVVMToLLVMIRTranslation MLIRNVVMTarget
  LLVMFrontendOpenMP LLVMIRReader LLVMLinker LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo LLVMPasses)
target_sources(warplint_mlir PRIVATE ${sources})
