find_package(nlohmann_json 3.11 REQUIRED)

warplint_component(emit HEADERS mlir USES warplint_core warplint_mlir)
target_link_libraries(warplint_emit PRIVATE nlohmann_json::nlohmann_json)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compile_ttgir.py)
file(READ compile_ttgir.py compile_ttgir_script)
configure_file(compile_ttgir_script.h.in compile_ttgir_script.h @ONLY)
target_include_directories(warplint_emit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
