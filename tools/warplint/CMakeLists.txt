warplint_command(warplint USES warplint_check)
# It has the other command lower the upstream dialects.
add_dependencies(warplint warplint-rewrite)
