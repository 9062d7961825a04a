warplint_component(rewriter HEADERS mlir USES warplint_driver warplint_mlir)

file(GLOB proposers CONFIGURE_DEPENDS cuda/*.cpp mlir/*.cpp ptx/*.cpp)
target_sources(warplint_rewriter PRIVATE ${proposers})

add_subdirectory(emit)
