find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cufft OR NOT TARGET CUDA::cusolver)
  message(STATUS "Leaving out examples/interop: it needs the CUDA toolkit's cuBLAS, cuFFT and cuSOLVER")
  return()
endif()

add_executable(cuda_libraries cuda_libraries.c)
target_link_libraries(cuda_libraries PRIVATE polykern CUDA::cudart CUDA::cublas CUDA::cufft CUDA::cusolver m)

foreach(device IN LISTS POLYKERN_TEST_GPUS)
  if(device MATCHES "^cuda")
    add_test(NAME example_cuda_libraries_${device} COMMAND cuda_libraries ${device})
  endif()
endforeach()
