set(headers ${POLYKERN_DEPS_DIR}/rig-hip/include)
if(NOT EXISTS ${headers}/hip/hip_deprecated.h)
  message(STATUS "Leaving out the hip rig: run `tools/with-rig hip` to set it up, and then CMake again")
  return()
endif()

add_library(polykern_hip_twin STATIC twin.cpp)
target_link_libraries(polykern_hip_twin PUBLIC polykern_format)

add_library(polykern_hip_rig MODULE devices.cpp graphs.cpp memory.cpp modules.cpp rig.cpp streams.cpp)
target_include_directories(polykern_hip_rig SYSTEM PRIVATE ${headers})
target_compile_definitions(polykern_hip_rig PRIVATE __HIP_PLATFORM_AMD__ __HIP_DISABLE_CPP_FUNCTIONS__)
target_link_libraries(polykern_hip_rig PRIVATE polykern_hip_twin Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(polykern_hip_rig PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(polykern_hip_rig PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.7 CXX_VISIBILITY_PRESET default
                                                  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(polykern-twin-compiler compiler.cpp)
target_link_libraries(polykern-twin-compiler PRIVATE polykern_hip_twin)
set_target_properties(polykern-twin-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
