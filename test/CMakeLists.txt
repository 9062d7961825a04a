find_package(GTest REQUIRED)
include(GoogleTest)

warplint_unit_tests(core USES warplint_core)
warplint_unit_tests(sync USES warplint_sync)
warplint_unit_tests(driver USES warplint_driver)
warplint_unit_tests(tools USES warplint_check)
warplint_unit_tests(rewriter USES warplint_rewriter)
warplint_unit_tests(reports USES warplint_reports GTest::gmock)

add_subdirectory(cli)
add_subdirectory(docs)
add_subdirectory(lit)
warplint_unit_tests(mlir USES warplint_mlir)
