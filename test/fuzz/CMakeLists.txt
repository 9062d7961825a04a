add_library(fuzz_support STATIC check_input.cpp mutate.cpp)
target_link_libraries(fuzz_support PUBLIC warplint_driver)

# The quick run needs no libFuzzer: it mutates the lit tests from a fixed seed.
add_executable(quick_fuzz quick_fuzz.cpp)
set_target_properties(quick_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
target_link_libraries(quick_fuzz PRIVATE fuzz_support)

set(lit ${PROJECT_SOURCE_DIR}/test/lit)
file(GLOB ptx_seeds CONFIGURE_DEPENDS ${lit}/ptx/*.ptx crashes/*.ptx)
file(GLOB_RECURSE mlir_seeds CONFIGURE_DEPENDS ${lit}/*.ttgir ${lit}/*.mlir crashes/*.mlir)
add_test(NAME fuzz.ptx COMMAND quick_fuzz 500 ${ptx_seeds})
add_test(NAME fuzz.mlir COMMAND quick_fuzz 500 ${mlir_seeds})

if(WARPLINT_SANITIZE)
  foreach(language Ptx Mlir)
    string(TOLOWER ${language}_fuzzer fuzzer)
    add_executable(${fuzzer} fuzzer.cpp)
    target_compile_definitions(${fuzzer} PRIVATE FUZZED_LANGUAGE=${language})
    target_link_libraries(${fuzzer} PRIVATE fuzz_support)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
