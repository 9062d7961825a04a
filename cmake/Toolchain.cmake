# Language level, warnings, the compiler cache and the linker.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# The stable_sort of libstdc++ 12 calls a function that the same library marks as deprecated.
add_compile_options(-Wno-deprecated-declarations)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

find_program(WARPLINT_CCACHE ccache)
if(WARPLINT_CCACHE)
  # A base directory lets several checkouts share one cache. Without the sloppiness, ccache
  # refuses whatever uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${WARPLINT_CCACHE})
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld WARPLINT_HAVE_LLD)
if(WARPLINT_HAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()
