file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
warplint_component(mlir USES
  warplint_exec
  MLIRAffineDialect MLIRArithDialect MLIRAsmParser MLIRControlFlowDialect MLIRFuncDialect
  MLIRGPUDialect MLIRIndexDialect MLIRIR MLIRLLVMDialect MLIRMathDialect MLIRMemRefDialect
  MLIRNVGPUDialect MLIRNVVMDialect MLIRSCFDialect MLIRUBDialect MLIRVectorDialect)
target_sources(warplint_mlir PRIVATE ${sources})

# Other builds leave this out, as ccache does not cache what uses a precompiled header.
if(WARPLINT_SANITIZE)
  target_precompile_headers(warplint_mlir PRIVATE
    <mlir/IR/BuiltinAttributes.h> <mlir/IR/BuiltinOps.h> <mlir/IR/BuiltinTypes.h>)
endif()
