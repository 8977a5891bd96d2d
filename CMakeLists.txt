cmake_minimum_required(VERSION 3.25)
project(polykern VERSION 0.1.0 DESCRIPTION "A portable GPU runtime" LANGUAGES C CXX ASM)

option(POLYKERN_BUILD_COMPILER "Build polykern-compiler, which needs LLVM 22" ON)
option(POLYKERN_BUILD_TESTS "Build the tests, the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(POLYKERN_BUILD_PYTHON "Build the Python package, where Python has nanobind" ON)
set(POLYKERN_PREBUILT_COMPILER "" CACHE FILEPATH "Without POLYKERN_BUILD_COMPILER, a polykern-compiler of this version to use")

include(cmake/Settings.cmake)
include(cmake/Notices.cmake)
include(cmake/package/PolykernBundle.cmake)

add_subdirectory(format)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME compiler)
if(POLYKERN_BUILD_COMPILER)
  add_subdirectory(compiler)
elseif(POLYKERN_PREBUILT_COMPILER)
  file(REAL_PATH ${POLYKERN_PREBUILT_COMPILER} compiler)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
  file(REAL_PATH ${PROJECT_BINARY_DIR}/libexec libexec)
  if(NOT compiler STREQUAL "${libexec}/polykern-compiler")
    file(CREATE_LINK ${compiler} ${libexec}/polykern-compiler SYMBOLIC)
  endif()
  install(PROGRAMS ${compiler} DESTINATION libexec RENAME polykern-compiler)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
add_subdirectory(core)
set(polykern_backends cpu cuda hip level_zero vulkan)
foreach(backend IN LISTS polykern_backends)
  add_subdirectory(backends/${backend})
endforeach()
add_subdirectory(tools/cli)
add_subdirectory(compat/nvcc)
include(bindings/Install.cmake)
add_executable(polykern::cli ALIAS polykern_cli)

if(POLYKERN_BUILD_PYTHON)
  add_subdirectory(bindings/python)
endif()

# No package holds this component: the conformance suite and the benchmark.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME extras)

if(POLYKERN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(tools/bench)
endif()

include(cmake/Install.cmake)
include(cmake/Packages.cmake)
