# Loading shared libraries takes longer than checking a small kernel, and ties a wheel to one
# system. Sanitizers need the dynamic loader.
if(WARPLINT_SANITIZE OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(static_by_default OFF)
else()
  set(static_by_default ON)
endif()
option(WARPLINT_STATIC "Link the commands statically" ${static_by_default})

# LLVM names its optional dependencies by the paths of their shared libraries. Z3 is never used.
get_target_property(support_libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER support_libraries EXCLUDE REGEX "libz3")
list(TRANSFORM support_libraries REPLACE "^ZLIB::ZLIB$" "z")
list(TRANSFORM support_libraries REPLACE "^zstd::libzstd_shared$" "zstd")
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${support_libraries}")

# warplint_command(NAME [USES target...])
# Builds the sources of the current folder as the program NAME, and installs it.
function(warplint_command name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE warplint_common ${arg_USES})
  warplint_use_headers(${name} common)
  warplint_unite(${name})
  # The result cache tells builds apart by this id.
  target_link_options(${name} PRIVATE LINKER:--build-id)
  if(WARPLINT_STATIC)
    # A static program's start-up code registers its unwind tables, and the first exception then
    # sorts them all, for 20 ms. Without that call the unwinder takes the linker's sorted index.
    target_link_options(${name} PRIVATE -static LINKER:--eh-frame-hdr)
    foreach(function __register_frame_info __deregister_frame_info)
      target_link_options(${name} PRIVATE LINKER:--wrap=${function},--defsym=__wrap_${function}=0)
    endforeach()
  endif()
  install(TARGETS ${name} RUNTIME COMPONENT commands)
endfunction()
