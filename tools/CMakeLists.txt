# In dependency order.
add_subdirectory(common)
add_subdirectory(project)
add_subdirectory(inputs)
add_subdirectory(launch)
add_subdirectory(check)
add_subdirectory(lsp)
add_subdirectory(warplint)
add_subdirectory(warplint-rewrite)
