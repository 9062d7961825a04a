# Each folder here is one CTest test, named lit.FOLDER.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(WARPLINT_LIT NAMES lit-22 lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(suite IN LISTS suites)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${suite} AND NOT suite MATCHES "^(Inputs|__pycache__)$")
    add_test(NAME lit.${suite}
             COMMAND ${WARPLINT_LIT} --verbose --workers 2
                     --param build=${PROJECT_BINARY_DIR}
                     --param llvm_tools=${LLVM_TOOLS_BINARY_DIR}
                     --param sanitize=${WARPLINT_SANITIZE}
                     --param python=${Python3_EXECUTABLE}
                     ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
  endif()
endforeach()
