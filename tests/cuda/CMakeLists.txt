if(NOT TARGET polykern_cuda)
  return()
endif()

add_executable(cuda-tests contexts.cpp images.cpp order.cpp)
target_include_directories(cuda-tests SYSTEM PRIVATE ${POLYKERN_CUDA_INCLUDE_DIR})
target_link_libraries(cuda-tests PRIVATE polykern_stream_driver_tests ${CMAKE_DL_LIBS})

set(devices ${POLYKERN_TEST_GPUS})
list(FILTER devices INCLUDE REGEX "^cuda")
foreach(device IN LISTS devices)
  add_test(NAME plugin_${device} COMMAND cuda-tests)
  set_tests_properties(plugin_${device} PROPERTIES ENVIRONMENT POLYKERN_BACKEND=${device})
endforeach()
