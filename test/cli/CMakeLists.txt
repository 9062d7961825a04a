# Each test_NAME.py is one CTest test. They run the command as a user would.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# A program that links the installed library needs the runtimes of its sanitizers.
set(user_flags "${CMAKE_CXX_FLAGS}")
if(WARPLINT_SANITIZE)
  string(APPEND user_flags " ${WARPLINT_SANITIZERS}")
endif()

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^test_(.*)\\.py$" "cli.\\1" name ${file})
  add_test(NAME ${name}
           COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "WARPLINT_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${user_flags}"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()
