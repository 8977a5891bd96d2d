# A project as people write it for NVIDIA's toolkit.
cmake_minimum_required(VERSION 3.18)
project(scaling LANGUAGES CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(CMAKE_CUDA_STANDARD 17)

add_library(kernels STATIC scale.cu factor.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON
                                         CUDA_ARCHITECTURES 80)

add_executable(scaling main.cpp)
target_link_libraries(scaling PRIVATE kernels CUDA::cudart_static CUDA::curand)
install(TARGETS scaling)

# Thrust takes seconds to compile, so only some of the tests ask for this.
find_package(CCCL 3 REQUIRED)
add_executable(counting EXCLUDE_FROM_ALL counting.cpp count_up.cu)
target_link_libraries(counting PRIVATE CUDA::cudart)
