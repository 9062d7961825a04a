add_subdirectory(common)
if(TARGET warplint_driver AND TARGET warplint_reports)
  add_subdirectory(warplint)
endif()
