# The sources of one folder compile as one unit, which instantiates their templates once. Names at
# file scope must therefore differ within a folder.

option(WARPLINT_UNITY "Compile the sources of each folder together" ON)

function(warplint_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(group ${source} UNITY_GROUP)
    if(NOT group)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# It takes effect at the end of the folder, when the target has all its sources.
function(warplint_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPLINT_UNITY} UNITY_BUILD_MODE GROUP)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL warplint_group_by_folder ${target})")
endfunction()
