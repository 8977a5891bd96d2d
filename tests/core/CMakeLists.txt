add_library(polykern_test_plugin MODULE disguised_plugin.cpp)
target_link_libraries(polykern_test_plugin PRIVATE polykern_abi ${CMAKE_DL_LIBS})
target_compile_definitions(polykern_test_plugin PRIVATE CPU_PLUGIN="$<TARGET_FILE:polykern_cpu>")
set_target_properties(polykern_test_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(polykern-core-tests caches.cpp child.cpp cpu.cpp devices.cpp images.cpp plugins.cpp process.cpp
                                   ../conformance/runtime/common.cpp ${PROJECT_SOURCE_DIR}/core/bundle.cpp
                                   ${PROJECT_SOURCE_DIR}/core/kernel_printf.cpp)
target_link_libraries(polykern-core-tests PRIVATE polykern_test_support polykern_format ${CMAKE_DL_LIBS})
target_compile_definitions(
  polykern-core-tests PRIVATE TEST_PLUGIN="$<TARGET_FILE:polykern_test_plugin>" LIBRARY="$<TARGET_FILE:polykern>"
                              HEADERS="${PROJECT_SOURCE_DIR}/include/polykern" BUILD_DIR="${PROJECT_BINARY_DIR}")
set_target_properties(polykern-core-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(polykern-core-tests polykern_test_plugin polykern_cpu)

add_test(NAME core COMMAND polykern-core-tests)
set_tests_properties(core PROPERTIES ENVIRONMENT POLYKERN_BACKEND=cpu)
