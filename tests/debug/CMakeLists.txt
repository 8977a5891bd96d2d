add_executable(polykern-debug-tests ../support/main.cpp launches.cpp pointers.cpp)
target_link_libraries(polykern-debug-tests PRIVATE polykern_test_support)
set_target_properties(polykern-debug-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
polykern_add_device_tests(debug ${CMAKE_COMMAND} -E env POLYKERN_DEBUG=1 $<TARGET_FILE:polykern-debug-tests>)

add_test(NAME debug_line_tables COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/line-tables.sh $<TARGET_FILE:polykern_cli>)

# Right code must raise no alarm.
if(POLYKERN_TEST_FULL)
  add_test(NAME debug_conformance COMMAND polykern-conformance -sfe=*runtime*)
  set_tests_properties(debug_conformance PROPERTIES ENVIRONMENT "POLYKERN_BACKEND=cpu;POLYKERN_DEBUG=1")
endif()
