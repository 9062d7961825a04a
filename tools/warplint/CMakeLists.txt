find_package(nlohmann_json 3.11 REQUIRED)

warplint_command(warplint USES warplint_check warplint_lsp nlohmann_json::nlohmann_json)
# It has the other command lower the upstream dialects.
add_dependencies(warplint warplint-rewrite)
