warplint_component(ptx USES warplint_exec)
file(GLOB stages CONFIGURE_DEPENDS lower/*.cpp run/*.cpp check/*.cpp)
target_sources(warplint_ptx PRIVATE ${stages})
