#!/usr/bin/env bash
# The build tree builds CUDA projects in each way that docs/installing.md shows, and they run on each backend.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
toolchain=(--toolchain "$build_dir/lib/cmake/polykern/cuda-toolchain.cmake")
toolkit=$build_dir/lib/polykern/cuda
pi="pi is about 3.1416"

builds_cuda_projects "$build_dir"

# CUDA as the only language, with CMake's Makefiles.
cmake -S cuda_program -B only_cuda -G "Unix Makefiles" "${toolchain[@]}"
cmake --build only_cuda
prints "$pi" on cpu only_cuda/integrate

# The toolkit without the language.
mkdir host_only
cat >host_only/CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.18)
project(count LANGUAGES C)
find_package(CUDAToolkit REQUIRED)
add_executable(count count.c)
target_link_libraries(count PRIVATE CUDA::cudart)
PROJECT
cat >host_only/count.c <<'PROGRAM'
#include <cuda_runtime_api.h>
#include <stdio.h>
int main(void) {
  int count = 0;
  return cudaGetDeviceCount(&count) != cudaSuccess || printf("%d\n", count) < 0;
}
PROGRAM
cmake -S host_only -B host_only/build -G Ninja "${toolchain[@]}"
cmake --build host_only/build
prints 1 on cpu host_only/build/count

# As a Makefile does that takes the toolkit's folder, and links with the host's compiler.
"$toolkit/bin/nvcc" -I"$toolkit/include" -c cuda_program/integrate.cu
c++ integrate.o -o by_folder -L"$toolkit/lib64" -lcudart -Wl,-rpath,"$build_dir/lib"
prints "$pi" on cpu ./by_folder

for rig in vulkan level_zero; do
  prints "$pi" on $rig cuda_program/integrate
  prints "10 20 30" on $rig cuda_project/build/scaling
done
