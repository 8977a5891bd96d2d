add_executable(polykern-cpp-tests wrapper.cpp)
target_link_libraries(polykern-cpp-tests PRIVATE polykern_test_support)
target_compile_options(polykern-cpp-tests PRIVATE -Wconversion -Wsign-conversion -Wshadow)
set_target_properties(polykern-cpp-tests PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The header is the same on every backend, and the tests of the packages run it on others.
foreach(device cpu ${POLYKERN_TEST_GPUS})
  add_test(NAME cpp_${device} COMMAND polykern-cpp-tests)
  set_tests_properties(cpp_${device} PROPERTIES ENVIRONMENT POLYKERN_BACKEND=${device})
endforeach()

add_test(NAME cpp_refusals COMMAND ${CMAKE_CXX_COMPILER} -fsyntax-only -std=c++17 -I${PROJECT_SOURCE_DIR}/include
                                   ${CMAKE_CURRENT_SOURCE_DIR}/refused.cpp)
set_tests_properties(cpp_refusals PROPERTIES PASS_REGULAR_EXPRESSION "pass a pk::Buffer.*put a container in a pk::Buffer")
