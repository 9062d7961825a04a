# `ninja -C build rule-pages` writes docs/rules; the test fails if it is out of date.
add_executable(rule_pages rule_pages.cpp)
set_target_properties(rule_pages PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
target_link_libraries(rule_pages PRIVATE warplint_rules)

add_custom_target(rule-pages COMMAND rule_pages write ${PROJECT_SOURCE_DIR}/docs/rules)
add_test(NAME docs.rule_pages COMMAND rule_pages check ${PROJECT_SOURCE_DIR}/docs/rules)
