# Precompiled headers. Parsing the standard library, LLVM and MLIR is most of a small file's cost.
# Only other projects' headers are listed, so that no edit here rebuilds everything.

# GCC rejects a precompiled header in a target that defines one more macro.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(precompile_by_default ON)
else()
  set(precompile_by_default OFF)
endif()
option(WARPLINT_PRECOMPILE "Precompile the headers of libraries" ${precompile_by_default})

function(warplint_header_set set)
  if(NOT WARPLINT_PRECOMPILE)
    return()
  endif()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(${set}_headers OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  set_target_properties(${set}_headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${set}_headers PRIVATE warplint_llvm)
  target_precompile_headers(${set}_headers PRIVATE ${ARGN})
  # With a time stamp inside, ccache would never reuse the result.
  target_compile_options(${set}_headers PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endfunction()

function(warplint_use_headers target set)
  if(WARPLINT_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM ${set}_headers)
  endif()
endfunction()

set(common_headers
  <algorithm> <array> <deque> <functional> <map> <memory> <optional> <random> <set> <span>
  <stdexcept> <string> <unordered_map> <vector>
  <llvm/ADT/DenseMap.h> <llvm/ADT/DenseSet.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SetVector.h>
  <llvm/ADT/SmallVector.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h>
  <llvm/Support/FileSystem.h> <llvm/Support/Path.h> <llvm/Support/raw_ostream.h>)

warplint_header_set(common ${common_headers})
warplint_header_set(mlir ${common_headers}
  <mlir/IR/BuiltinAttributes.h> <mlir/IR/BuiltinOps.h> <mlir/IR/BuiltinTypes.h>)
if(WARPLINT_BUILD_TESTS AND WARPLINT_PRECOMPILE)
  warplint_header_set(test ${common_headers} <gmock/gmock.h> <gtest/gtest.h>)
  find_package(GTest REQUIRED)
  target_link_libraries(test_headers PRIVATE GTest::gmock)
  target_compile_options(test_headers PRIVATE -O0)
endif()
