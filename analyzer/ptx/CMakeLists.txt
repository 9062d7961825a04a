warplint_component(ptx USES warplint_explore)
file(GLOB stages CONFIGURE_DEPENDS global/*.cpp lower/*.cpp run/*.cpp target/*.cpp)
target_sources(warplint_ptx PRIVATE ${stages})
