warplint_component(driver USES warplint_rules warplint_mlir warplint_ptx)
# The stable_sort of libstdc++ 12 calls a function that the same library marks as deprecated.
target_compile_options(warplint_driver PRIVATE -Wno-deprecated-declarations)
