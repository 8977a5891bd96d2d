# The fuzzers need Clang, so they are a project of their own:
#   CXX=clang++-22 cmake -S tests/fuzz -B build/fuzz -G Ninja && cmake --build build/fuzz
#   build/fuzz/bin/polykern-fuzz --target=bundle -max_total_time=600 build/fuzz/bundle
cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(polykern_fuzz LANGUAGES CXX)
  set(CMAKE_BUILD_TYPE None)
  include(../../cmake/Settings.cmake)
  find_package(nlohmann_json 3.11 REQUIRED)
  set(sources core/compile/bundle.cpp core/host/words.cpp core/launch/reflection.cpp core/lifecycle/selector.cpp
              format/protocol.cpp support/error.cpp support/process.cpp tools/cli/arguments.cpp tools/cli/json.cpp
              tools/cli/npy.cpp tools/cli/npy_types.cpp tools/cli/numbers.cpp tools/cli/values.cpp)
  list(TRANSFORM sources PREPEND ${POLYKERN_ROOT}/)
  add_executable(polykern-fuzz targets.cpp ${sources})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(polykern-fuzz PRIVATE -O1 -gline-tables-only ${sanitizers}
                                               -idirafter${POLYKERN_ROOT}/compiler/headers)
  target_compile_definitions(polykern-fuzz PRIVATE POLYKERN_VERSION="" _GLIBCXX_ASSERTIONS)
  target_include_directories(polykern-fuzz PRIVATE ${POLYKERN_ROOT})
  target_link_libraries(polykern-fuzz PRIVATE polykern_abi polykern_fmt nlohmann_json::nlohmann_json ${sanitizers})
  return()
endif()

# Every build compiles the targets, so that they keep up with the parsers.
add_library(polykern_fuzz_targets OBJECT targets.cpp)
target_link_libraries(polykern_fuzz_targets PRIVATE polykern_format)
if(NOT POLYKERN_TEST_FULL)
  polykern_add_skipped_test(fuzz "the fuzzers run under tools/test --full")
  return()
endif()

set(alone ${CMAKE_CURRENT_BINARY_DIR}/alone)
add_test(NAME fuzz_build COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR} ${alone}
         --build-generator ${CMAKE_GENERATOR} --build-noclean --build-options -DCMAKE_CXX_COMPILER=clang++-22)
set_tests_properties(fuzz_build PROPERTIES FIXTURES_SETUP fuzzers)
foreach(target bundle reply arguments selector)
  add_test(NAME fuzz_${target} COMMAND ${alone}/bin/polykern-fuzz --target=${target} -max_total_time=600 -timeout=30
                                       -max_len=8192 -len_control=100 -print_final_stats=1 ${alone}/${target})
  set_tests_properties(fuzz_${target} PROPERTIES FIXTURES_REQUIRED fuzzers)
endforeach()
