# Each test_NAME.py is one CTest test. They feed real output to the programs that read it.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^test_(.*)\\.py$" "integrations.\\1" name ${file})
  add_test(NAME ${name}
           COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT WARPLINT=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warplint
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()
