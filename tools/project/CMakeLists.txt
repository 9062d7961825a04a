# toml++ is used as a header-only library: its package would link a shared one.
find_path(WARPLINT_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

warplint_component(project USES warplint_common warplint_rules warplint_reports)
target_include_directories(warplint_project SYSTEM PRIVATE ${WARPLINT_TOML_INCLUDE_DIR})
