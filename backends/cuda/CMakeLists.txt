cmake_minimum_required(VERSION 3.25)
if(NOT PROJECT_NAME)
  project(polykern_cuda LANGUAGES C CXX)
endif()
include(../../cmake/Settings.cmake)
include(../stream_driver/StreamDriver.cmake)

# The plugin runs on any driver for CUDA 12.0, and needs the header to declare what 12.4 added.
function(polykern_check_cuda_header result folder)
  file(STRINGS ${folder}/cuda.h declarations REGEX "cuFuncGetParamInfo")
  if(NOT declarations)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(POLYKERN_CUDA_INCLUDE_DIR cuda.h VALIDATOR polykern_check_cuda_header PATH_SUFFIXES include
          HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda ${POLYKERN_DEPS_DIR}/cuda
          DOC "The folder with cuda.h, of CUDA 12.4 or later")
if(NOT POLYKERN_CUDA_INCLUDE_DIR)
  message(STATUS "Leaving out the cuda plugin: no cuda.h of CUDA 12.4 or later; run tools/setup or set CUDA_PATH")
  return()
endif()

polykern_add_stream_plugin(cuda ${POLYKERN_CUDA_INCLUDE_DIR} commands.cpp crowding.cpp driver.cpp instruction_set.cpp
                           ipc.cpp program.cpp)
