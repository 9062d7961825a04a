file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
warplint_component(mlir HEADERS mlir USES
  warplint_exec
  MLIRAffineDialect MLIRArithDialect MLIRAsmParser MLIRControlFlowDialect MLIRFuncDialect
  MLIRGPUDialect MLIRIndexDialect MLIRIR MLIRLLVMDialect MLIRMathDialect MLIRMemRefDialect
  MLIRNVGPUDialect MLIRNVVMDialect MLIRSCFDialect MLIRUBDialect MLIRVectorDialect)
target_sources(warplint_mlir PRIVATE ${sources})
