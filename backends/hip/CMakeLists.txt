cmake_minimum_required(VERSION 3.25)
if(NOT PROJECT_NAME)
  project(polykern_hip LANGUAGES C CXX)
endif()
include(../../cmake/Settings.cmake)
include(../stream_driver/StreamDriver.cmake)

find_path(POLYKERN_HIP_INCLUDE_DIR hip/hip_runtime_api.h PATH_SUFFIXES include
          HINTS ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm ${POLYKERN_DEPS_DIR}/hip/usr
          DOC "The folder with hip/hip_runtime_api.h, of ROCm 5.2 or later")
if(NOT POLYKERN_HIP_INCLUDE_DIR)
  message(STATUS "Leaving out the hip plugin: no hip/hip_runtime_api.h; run tools/setup or set ROCM_PATH")
  return()
endif()
find_package(nlohmann_json 3.11 REQUIRED)

polykern_add_stream_plugin(hip ${POLYKERN_HIP_INCLUDE_DIR} commands.cpp driver.cpp program.cpp renewed_graph.cpp target.cpp)
target_compile_definitions(polykern_hip PRIVATE __HIP_PLATFORM_AMD__ __HIP_DISABLE_CPP_FUNCTIONS__)
target_link_libraries(polykern_hip PRIVATE nlohmann_json::nlohmann_json)
