# Finds LLVM and MLIR 22 and links them statically: loading libLLVM.so takes longer than
# checking most kernels.

find_program(WARPLINT_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(WARPLINT_LLVM_CONFIG AND NOT MLIR_DIR)
  execute_process(COMMAND ${WARPLINT_LLVM_CONFIG} --prefix
                  OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(MLIR_DIR ${llvm_prefix}/lib/cmake/mlir)
endif()
find_package(MLIR CONFIG REQUIRED)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "warplint needs LLVM and MLIR 22, and found ${LLVM_PACKAGE_VERSION}")
endif()

get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
foreach(library IN LISTS mlir_libraries)
  get_target_property(dependencies ${library} INTERFACE_LINK_LIBRARIES)
  if("LLVM" IN_LIST dependencies)
    list(REMOVE_ITEM dependencies LLVM)
    list(APPEND dependencies LLVMCore LLVMAsmParser LLVMBitReader LLVMBitWriter LLVMSupport)
    set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${dependencies}")
  endif()
endforeach()

add_library(warplint_llvm INTERFACE)
target_include_directories(warplint_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(warplint_llvm INTERFACE LLVMSupport)
