warplint_component(launch USES warplint_inputs)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             probe/cuda_runtime.h.in probe/host_runtime.h.in)
file(READ probe/cuda_runtime.h.in cuda_runtime_header)
file(READ probe/host_runtime.h.in host_runtime_header)
configure_file(probe_headers.h.in probe_headers.h @ONLY)
target_include_directories(warplint_launch PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
