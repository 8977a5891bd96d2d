add_test(NAME moved_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved-install.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

foreach(backend cpu cuda hip level_zero vulkan)
  if(TARGET polykern_${backend})
    add_test(NAME plugin_alone_${backend} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plugin-alone.sh ${PROJECT_SOURCE_DIR}
                                                  ${PROJECT_BINARY_DIR} ${backend} -G ${CMAKE_GENERATOR}
                                                  -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                                  -DPOLYKERN_DEPS_DIR=${POLYKERN_DEPS_DIR})
  endif()
endforeach()
