cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(polykern_level_zero LANGUAGES C CXX)
endif()
include(../../cmake/Settings.cmake)
include(../spirv/Spirv.cmake)

polykern_add_plugin(level_zero adapter.cpp api.cpp atomic_targets.cpp context.cpp module.cpp one_row.cpp plugin.cpp
                    queue.cpp)
target_link_libraries(polykern_level_zero PRIVATE polykern_spirv)
