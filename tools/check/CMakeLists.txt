find_package(Threads REQUIRED)

warplint_component(check USES warplint_inputs warplint_rewriter Threads::Threads)

if(NOT EXISTS ${PROJECT_SOURCE_DIR}/rewriter/cuda/repair_source.cpp)
  target_sources(warplint_check PRIVATE interim/repair_source.cpp)
endif()
