# Builds a CUDA project with Polykern: cmake -B build --toolchain PREFIX/lib/cmake/polykern/cuda-toolchain.cmake

# On Debian, /lib is a link to /usr/lib.
get_filename_component(_polykern_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_polykern_prefix "${_polykern_prefix}/../../.." ABSOLUTE)
set(_polykern_toolkit "${_polykern_prefix}/lib/polykern/cuda")

set(CMAKE_CUDA_COMPILER "${_polykern_prefix}/bin/polykern-nvcc" CACHE FILEPATH "The CUDA compiler")

# The answers to find_package(CUDAToolkit), whose own search would find NVIDIA's toolkit first where that is installed.
set(CUDAToolkit_NVCC_EXECUTABLE "${_polykern_toolkit}/bin/nvcc" CACHE FILEPATH "The CUDA compiler")
set(CUDA_CUDART "${_polykern_toolkit}/lib64/libcudart.so" CACHE FILEPATH "The CUDA runtime")
set(CUDA_cudart_LIBRARY "${_polykern_toolkit}/lib64/libcudart.so" CACHE FILEPATH "The CUDA runtime")
set(CUDA_cudart_static_LIBRARY "${_polykern_toolkit}/lib64/libcudart_static.a" CACHE FILEPATH "The CUDA runtime")

# The answers to find_package(CCCL), and to the same for each of its libraries.
foreach(_polykern_package CCCL CUB Thrust libcudacxx)
  string(TOLOWER ${_polykern_package} _polykern_folder)
  set(${_polykern_package}_DIR "${_polykern_toolkit}/lib64/cmake/${_polykern_folder}" CACHE PATH "Its CMake package")
endforeach()

# For the older find_package(CUDA).
set(CUDA_TOOLKIT_ROOT_DIR "${_polykern_toolkit}" CACHE PATH "The CUDA toolkit")

# Polykern's runtime is a shared library, also where a project asks for the static one.
foreach(_polykern_paths CMAKE_BUILD_RPATH CMAKE_INSTALL_RPATH)
  list(APPEND ${_polykern_paths} "${_polykern_prefix}/lib")
  list(REMOVE_DUPLICATES ${_polykern_paths})
endforeach()

unset(_polykern_folder)
unset(_polykern_prefix)
unset(_polykern_toolkit)
