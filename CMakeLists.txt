cmake_minimum_required(VERSION 3.25)
project(warplint VERSION 0.2.0 LANGUAGES C CXX)

option(WARPLINT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Toolchain.cmake)
include(cmake/Sanitize.cmake)
include(cmake/Llvm.cmake)
include(cmake/Headers.cmake)
include(cmake/Unity.cmake)
include(cmake/Component.cmake)
include(cmake/Command.cmake)

# In dependency order: a component may link only those above it.
add_subdirectory(core)
add_subdirectory(analyzer/sync)
add_subdirectory(analyzer/exec)
add_subdirectory(analyzer/explore)
add_subdirectory(analyzer/ptx)
add_subdirectory(analyzer/mlir)
add_subdirectory(rules)
add_subdirectory(driver)
add_subdirectory(rewriter)
add_subdirectory(reports)
add_subdirectory(tools)

include(cmake/Install.cmake)

if(WARPLINT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
