# What `cmake --install` gives besides the commands: the library, its headers and the package file.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/warplint)

add_library(warplint_library INTERFACE)
target_link_libraries(warplint_library INTERFACE warplint_rewriter)
target_include_directories(warplint_library INTERFACE
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(warplint_library INTERFACE cxx_std_20)

# Installs a target and the components that it links.
function(warplint_install_library target)
  get_target_property(exported ${target} EXPORT_NAME)
  if(exported)
    return()
  endif()
  string(REPLACE "warplint_" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT warplintLibrary
          ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/warplint COMPONENT development)
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "warplint_[a-z_]+" components "${links}")
  foreach(component IN LISTS components)
    warplint_install_library(${component})
  endforeach()
endfunction()
warplint_install_library(warplint_library)

configure_package_config_file(cmake/package/warplintConfig.cmake.in warplintConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(warplintConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/warplint TYPE INCLUDE COMPONENT development)
install(EXPORT warplintLibrary NAMESPACE warplint:: DESTINATION ${package_dir}
        COMPONENT development)
install(FILES ${PROJECT_BINARY_DIR}/warplintConfig.cmake
              ${PROJECT_BINARY_DIR}/warplintConfigVersion.cmake
              cmake/package/WarplintCheck.cmake cmake/Llvm.cmake
        DESTINATION ${package_dir} COMPONENT development)
