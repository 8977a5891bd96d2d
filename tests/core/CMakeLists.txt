add_library(polykern_test_plugin MODULE disguised_plugin.cpp)
target_link_libraries(polykern_test_plugin PRIVATE polykern_abi ${CMAKE_DL_LIBS})
target_compile_definitions(polykern_test_plugin PRIVATE CPU_PLUGIN="$<TARGET_FILE:polykern_cpu>")
set_target_properties(polykern_test_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(polykern-core-tests caches.cpp child.cpp compiler.cpp costs.cpp cpu.cpp devices.cpp exit.cpp images.cpp
                                   plugins.cpp process.cpp wait_callback.cpp ../conformance/runtime/common.cpp
                                   ${PROJECT_SOURCE_DIR}/core/compile/bundle.cpp
                                   ${PROJECT_SOURCE_DIR}/core/queue/kernel_printf.cpp)
target_link_libraries(polykern-core-tests PRIVATE polykern_test_support polykern_format ${CMAKE_DL_LIBS})
target_compile_definitions(
  polykern-core-tests PRIVATE TEST_PLUGIN="$<TARGET_FILE:polykern_test_plugin>" LIBRARY="$<TARGET_FILE:polykern>"
                              HEADERS="${PROJECT_SOURCE_DIR}/include/polykern" BUILD_DIR="${PROJECT_BINARY_DIR}")
set_target_properties(polykern-core-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(polykern-core-tests polykern_test_plugin polykern_cpu)

add_test(NAME core COMMAND polykern-core-tests)
set_tests_properties(core PROPERTIES ENVIRONMENT POLYKERN_BACKEND=cpu)

# It loads the library itself, so that it can unload it, and choose what is loaded first.
find_library(POLYKERN_OTHER_LLVM NAMES LLVM-22 LLVM PATHS /usr/lib/llvm-22/lib)
add_executable(polykern-hosts hosts.cpp)
target_link_libraries(polykern-hosts PRIVATE polykern_abi Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(polykern-hosts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(polykern-hosts polykern polykern_cpu)
polykern_add_device_tests(hosts $<TARGET_FILE:polykern-hosts> $<TARGET_FILE:polykern> ${POLYKERN_OTHER_LLVM})

# The guide's first program, as it stands there.
set(guide_path ${PROJECT_SOURCE_DIR}/docs/c-api.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide_path})
file(READ ${guide_path} guide)
string(REGEX MATCH "```c\n([^`]*)" block "${guide}")
set(program "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT guide.c CONTENT "@program@" @ONLY)
add_executable(polykern-guide ${CMAKE_CURRENT_BINARY_DIR}/guide.c)
target_link_libraries(polykern-guide PRIVATE polykern)
set_target_properties(polykern-guide PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME c_api_guide COMMAND polykern-guide)
set_tests_properties(c_api_guide PROPERTIES PASS_REGULAR_EXPRESSION "^10 20 30 40\n$")
