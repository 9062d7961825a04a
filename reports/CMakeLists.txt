find_package(nlohmann_json 3.11 REQUIRED)

warplint_component(reports USES warplint_core)
target_link_libraries(warplint_reports PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(warplint_reports PRIVATE WARPLINT_REPORTS_VERSION="${PROJECT_VERSION}")
