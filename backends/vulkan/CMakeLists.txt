cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(polykern_vulkan LANGUAGES C CXX)
endif()
include(../../cmake/Settings.cmake)

find_file(POLYKERN_VOLK_SOURCE volk.c REQUIRED)
find_library(POLYKERN_SPIRV_TOOLS libSPIRV-Tools.a REQUIRED)

polykern_add_plugin(vulkan adapter.cpp commands.cpp context.cpp graph.cpp memory.cpp module.cpp plugin.cpp probe.cpp
                    queue.cpp shader.cpp stream.cpp ${POLYKERN_VOLK_SOURCE})
target_include_directories(polykern_vulkan PRIVATE ..)
target_link_libraries(polykern_vulkan PRIVATE ${POLYKERN_SPIRV_TOOLS})
