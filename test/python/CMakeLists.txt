find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(suite check cute triton pytest_plugin repair cute_repair)
  add_test(NAME python.${suite}
           COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider
                   ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  # Status 5 is pytest's for a file that is skipped whole, as some are without Triton or CuTe DSL.
  set_tests_properties(python.${suite} PROPERTIES
    SKIP_RETURN_CODE 5
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/python;WARPLINT_BINARY=$<TARGET_FILE:warplint>")
endforeach()
