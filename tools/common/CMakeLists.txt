find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

warplint_component(common USES warplint_core CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(warplint_common PRIVATE WARPLINT_VERSION="${PROJECT_VERSION}")
