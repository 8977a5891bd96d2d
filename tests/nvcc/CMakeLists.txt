add_executable(polykern-embedded-tests ../support/main.cpp embedded.cpp)
target_link_libraries(polykern-embedded-tests PRIVATE polykern_test_support)
target_compile_definitions(polykern-embedded-tests PRIVATE STORED_CODE="${CMAKE_CURRENT_SOURCE_DIR}/format-1.pke")
polykern_add_device_tests(nvcc_embedded $<TARGET_FILE:polykern-embedded-tests>)

# One executable serves every backend.
set(language ${CMAKE_CURRENT_BINARY_DIR}/language)
add_test(NAME nvcc_build_language COMMAND polykern-nvcc -O2 -arch=sm_90 --extended-lambda --expt-relaxed-constexpr
                                          ${CMAKE_CURRENT_SOURCE_DIR}/language.cu -o ${language})
set_tests_properties(nvcc_build_language PROPERTIES FIXTURES_SETUP nvcc_language)
polykern_add_device_tests(nvcc_language ${language})
get_directory_property(runs TESTS)
list(FILTER runs INCLUDE REGEX "^nvcc_language")
set_tests_properties(${runs} PROPERTIES FIXTURES_REQUIRED nvcc_language)

set(dialect ${CMAKE_CURRENT_BINARY_DIR}/dialect)
add_test(NAME nvcc_build_dialect COMMAND polykern-nvcc -std=c++14 dialect.cu host_types.cpp host_types.c -o ${dialect}
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(nvcc_build_dialect PROPERTIES FIXTURES_SETUP nvcc_dialect)
polykern_add_device_tests(nvcc_dialect ${dialect})
get_directory_property(runs TESTS)
list(FILTER runs INCLUDE REGEX "^nvcc_dialect")
set_tests_properties(${runs} PROPERTIES FIXTURES_REQUIRED nvcc_dialect)

foreach(name command linking pieces)
  add_test(NAME nvcc_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()
