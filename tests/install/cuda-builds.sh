#!/usr/bin/env bash
# cuda-builds.sh PREFIX [FOLDER]: unchanged CUDA projects build and run, with make and with CMake, by the Polykern
# under PREFIX. FOLDER, which is PREFIX/bin unless given, goes on the PATH. The results stay in the current folder.
set -euxo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
prefix=$(realpath "$1")
PATH=${2:-$prefix/bin}:$PATH
export POLYKERN_BACKEND=cpu

cp -r "$root/examples/cuda_program" "$root/tests/install/cuda_project" .
make -C cuda_program NVCC=polykern-nvcc
[[ $(cuda_program/integrate) == "pi is about 3.1416" ]]

cmake -S cuda_project -B cuda_project/build -G Ninja --toolchain "$prefix/lib/cmake/polykern/cuda-toolchain.cmake"
cmake --build cuda_project/build
cmake --install cuda_project/build --prefix cuda_project/installed
[[ $(cuda_project/build/scaling) == "10 20 30" ]]
[[ $(cuda_project/installed/bin/scaling) == "10 20 30" ]]

toolkit=$prefix/lib/polykern/cuda
grep -qxF "_THRUST_INCLUDE_DIR:INTERNAL=$toolkit/include" cuda_project/build/CMakeCache.txt
grep -q "Boost Software License" "$prefix/share/doc/polykern/third-party-compiler.txt"
if grep -rl "NVIDIA SOFTWARE LICENSE" "$toolkit"; then exit 1; fi

for program in cuda_program/integrate cuda_project/installed/bin/scaling; do
  [[ $(ldd $program) == *"libpolykern-cudart.so.0 => $prefix/"* ]]
done
