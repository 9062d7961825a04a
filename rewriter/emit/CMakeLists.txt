# Only warplint-rewrite links this: LLVM's back end would make every check start more slowly.
warplint_component(emit HEADERS mlir USES warplint_core warplint_mlir)
target_link_libraries(warplint_emit PRIVATE
  MLIRAffineToStandard MLIRArithToLLVM MLIRControlFlowToLLVM MLIRFuncToLLVM MLIRGPUToNVVMTransforms
  MLIRGPUTransforms MLIRIndexToLLVM MLIRLLVMIRTransforms MLIRMathToLLVM MLIRMemRefToLLVM
  MLIRMemRefTransforms MLIRNVGPUToNVVM MLIRNVVMToLLVM MLIRReconcileUnrealizedCasts
  MLIRSCFToControlFlow MLIRTransforms MLIRUBToLLVM MLIRVectorToLLVM MLIRVectorToSCF
  MLIRBuiltinToLLVMIRTranslation MLIRGPUToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
  MLIRNVVMToLLVMIRTranslation MLIRNVVMTarget
  LLVMFrontendOpenMP LLVMIRReader LLVMLinker LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo LLVMPasses)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compile_ttgir.py)
file(READ compile_ttgir.py compile_ttgir_script)
configure_file(compile_ttgir_script.h.in compile_ttgir_script.h @ONLY)
target_include_directories(warplint_emit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
