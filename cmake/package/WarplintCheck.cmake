# warplint_add_check(TARGET [EXCLUDE_FROM_ALL] [OPTIONS flag...])
#
# Adds the target TARGET_warplint, which checks the CUDA sources of TARGET with the flags that they
# are built with. It runs again when one of them has been recompiled, and a finding fails the build.
function(warplint_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL" "" "OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "warplint_add_check: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT TARGET ${target})
    message(FATAL_ERROR "warplint_add_check: there is no target named ${target}")
  elseif(CMAKE_VERSION VERSION_LESS 3.21 OR NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "warplint_add_check needs CMake 3.21, and Ninja or Make")
  endif()

  _warplint_cuda_sources(${target} sources)
  if(NOT sources)
    message(FATAL_ERROR "warplint_add_check: ${target} has no CUDA source; add those first")
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)

  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.warplint-passed")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND warplint::command -p "${CMAKE_BINARY_DIR}" ${arg_OPTIONS} ${sources}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${target} $<TARGET_OBJECTS:${target}> $<TARGET_FILE:warplint::command>
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking ${target} with warplint"
    VERBATIM)
  add_custom_target(${target}_warplint ALL DEPENDS "${stamp}")
  set_target_properties(${target}_warplint PROPERTIES EXCLUDE_FROM_ALL ${arg_EXCLUDE_FROM_ALL})
endfunction()

function(_warplint_cuda_sources target result)
  get_target_property(all_sources ${target} SOURCES)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  set(sources)
  foreach(source IN LISTS all_sources)
    if(source MATCHES "\\$<")
      message(WARNING "warplint_add_check: a generator expression is not checked: ${source}")
      continue()
    endif()
    get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${source_dir}")
    if(NOT EXISTS "${path}")
      get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${binary_dir}")
    endif()
    get_source_file_property(language "${path}" TARGET_DIRECTORY ${target} LANGUAGE)
    if(language STREQUAL "CUDA" OR path MATCHES "\\.cu$")
      list(APPEND sources "${path}")
    endif()
  endforeach()
  set(${result} "${sources}" PARENT_SCOPE)
endfunction()
