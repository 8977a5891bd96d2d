# A project of its own, which knows nothing of Polykern. Configure it with cuda-toolchain.cmake.
cmake_minimum_required(VERSION 3.18)
project(integrate LANGUAGES CUDA)

add_executable(integrate integrate.cu)
