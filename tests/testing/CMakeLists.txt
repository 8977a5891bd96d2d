add_executable(testing-tests ../support/main.cpp kit.cpp)
target_link_libraries(testing-tests PRIVATE polykern_test_support)
set_target_properties(testing-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
polykern_add_device_tests(testing $<TARGET_FILE:testing-tests>)
