cmake_minimum_required(VERSION 3.25)
project(polykern VERSION 0.1.0 LANGUAGES C CXX ASM)

option(POLYKERN_BUILD_COMPILER "Build polykern-compiler, which needs LLVM 22" ON)
option(POLYKERN_BUILD_TESTS "Build the tests, the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Settings.cmake)

add_subdirectory(format)
if(POLYKERN_BUILD_COMPILER)
  add_subdirectory(compiler)
endif()
add_subdirectory(core)
foreach(backend cpu cuda hip level_zero vulkan)
  add_subdirectory(backends/${backend})
endforeach()
add_subdirectory(tools/cli)

if(POLYKERN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(tools/bench)
endif()

install(DIRECTORY include/polykern abi/polykern DESTINATION include)
