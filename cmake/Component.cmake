# warplint_component(NAME [HEADERS set] [USES target...])
# Builds the sources of the current folder as the static library warplint_NAME, with a set of
# precompiled headers from Headers.cmake.
function(warplint_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS" "USES")
  if(NOT arg_HEADERS)
    set(arg_HEADERS common)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(warplint_${name} STATIC ${sources})
  target_include_directories(warplint_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(warplint_${name} PUBLIC warplint_llvm ${arg_USES})
  warplint_use_headers(warplint_${name} ${arg_HEADERS})
  warplint_unite(warplint_${name})
endfunction()

# warplint_unit_tests(NAME [USES target...])
# Builds test/unit/NAME/*.cpp as one GoogleTest program. Tests compile unoptimised, to build fast.
function(warplint_unit_tests name)
  if(NOT WARPLINT_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/test/unit/${name}/*.cpp)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  target_compile_options(${name}_test PRIVATE -O0)
  warplint_use_headers(${name}_test test)
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main ${arg_USES})
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
