find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME arithmetic
         COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(arithmetic PROPERTIES ENVIRONMENT WARPLINT=$<TARGET_FILE:warplint>)
