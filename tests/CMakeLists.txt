find_package(doctest REQUIRED)

# The tests time nothing, and build in half the time without optimisation.
string(REPLACE "-O2" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(polykern_test_support STATIC ${support_sources})
target_include_directories(polykern_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(polykern_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(polykern_test_support PUBLIC polykern doctest::doctest Threads::Threads)

set(POLYKERN_CONFORMANCE_PARTS "*" CACHE STRING "The folders of tests/conformance to build")
list(TRANSFORM POLYKERN_CONFORMANCE_PARTS REPLACE ".+" "conformance/\\0/*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB conformance_sources CONFIGURE_DEPENDS ${patterns})
add_executable(polykern-conformance support/main.cpp ${conformance_sources})
target_link_libraries(polykern-conformance PRIVATE polykern_test_support)
install(TARGETS polykern-conformance)

# The run on the CPU also saves its modules for tests/targets.
set(saved_modules ${CMAKE_CURRENT_BINARY_DIR}/saved_modules)
add_test(NAME forget_saved_modules COMMAND ${CMAKE_COMMAND} -E rm -rf ${saved_modules})
add_test(NAME conformance COMMAND polykern-conformance)
set_tests_properties(forget_saved_modules PROPERTIES FIXTURES_SETUP no_saved_modules)
set_tests_properties(conformance PROPERTIES FIXTURES_REQUIRED no_saved_modules FIXTURES_SETUP saved_modules
                                            ENVIRONMENT "POLYKERN_BACKEND=cpu;POLYKERN_TEST_DUMP=${saved_modules}")

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt rigs/*/CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
