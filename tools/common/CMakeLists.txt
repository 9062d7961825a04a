find_package(CLI11 CONFIG REQUIRED)

warplint_component(common USES warplint_core CLI11::CLI11)
target_compile_definitions(warplint_common PRIVATE WARPLINT_VERSION="${PROJECT_VERSION}")
