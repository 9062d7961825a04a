find_package(nlohmann_json 3.11 REQUIRED)

warplint_component(reports USES warplint_core)
target_link_libraries(warplint_reports PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(format.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPLINT_REPORTS_VERSION="${PROJECT_VERSION}")

# The HTML page carries its style sheet and script, so they are compiled in.
file(READ html/page.css page_style)
file(READ html/page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/page.css html/page.js)
configure_file(html/assets.cpp.in assets.cpp @ONLY)
file(GLOB html_sources CONFIGURE_DEPENDS html/*.cpp)
target_sources(warplint_reports PRIVATE ${html_sources} ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
