find_package(GTest REQUIRED)
include(GoogleTest)

warplint_unit_tests(core USES warplint_core)

add_subdirectory(docs)
add_subdirectory(lit)
warplint_unit_tests(mlir USES warplint_mlir)
