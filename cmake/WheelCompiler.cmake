# The initial cache of a wheel build, which cannot use a preset: prefer the compiler that the tests
# run with, and otherwise take the system's.
find_program(WARPLINT_CLANG clang-22)
find_program(WARPLINT_CLANGXX clang++-22)
if(WARPLINT_CLANG AND WARPLINT_CLANGXX)
  set(CMAKE_C_COMPILER ${WARPLINT_CLANG} CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER ${WARPLINT_CLANGXX} CACHE FILEPATH "")
endif()
