#!/usr/bin/env bash
# linking.sh SOURCE_DIR BUILD_DIR: relocatable device code, libraries, g++'s objects and OpenMP.
# shellcheck source=tests/install/common.sh
source "$1/tests/install/common.sh"
export POLYKERN_BACKEND=cpu
nvcc=$build_dir/bin/polykern-nvcc here=$source_dir/tests/nvcc

cat >plain.c <<'C'
#include <cuda_runtime_api.h>
int from_c(void) {
  int class = 0;
  return cudaGetDeviceCount(&class) == cudaSuccess && class > 0;
}
C
"$nvcc" -dc "$here/linked/main.cu" "$here/linked/other.cu" "$here/linked/host.cc" plain.c
"$nvcc" -rdc=true -lib -DFACTOR=3 "$here/linked/scaled.cu" -o libscaled.a
"$nvcc" -rdc=true -shared -Xcompiler -fPIC "$here/linked/library.cu" -o libown.so
objects=(main.o other.o host.o plain.o)

"$nvcc" "${objects[@]}" -L. -lscaled,own -Xlinker -rpath,"$PWD" -o by-nvcc
./by-nvcc

"$nvcc" -dlink main.o other.o libscaled.a -o device.o
g++ "${objects[@]}" device.o libscaled.a ./libown.so -L"$build_dir/lib" -lpolykern-cudart -Wl,-rpath,"$build_dir/lib" -o by-g++
./by-g++

# The link fails if device code lacks a function, or has two.
fails_with __device___Z6scaledi "$nvcc" "${objects[@]}" -L. -lown
"$nvcc" -dc "$here/linked/library.cu"
fails_with 'multiple definition' "$nvcc" "${objects[@]}" library.o -Xlinker --whole-archive libscaled.a
fails_with 'compile with -rdc=true' "$nvcc" -c "$here/linked/main.cu" -o whole.o

# Without -rdc, two objects share nothing on the device.
cat >twice.cu <<'CUDA'
__constant__ int number = NUMBER;
template <class T> __global__ void show() { printf("%d", number); }
void NAME() {
  show<int><<<1, 1>>>();
  cudaDeviceSynchronize();
}
CUDA
echo 'void first(), second(); int main() { first(), second(); }' >both.cpp
"$nvcc" -c twice.cu -DNUMBER=1 -DNAME=first -o first.o
prints 12 "$nvcc" twice.cu -DNUMBER=2 -DNAME=second first.o both.cpp -run

"$nvcc" -O1 -Xcompiler -fopenmp "$here/openmp.cu" -run
printf 'int main() {\n#pragma omp task\n;\n}\n' >task.cu
fails_with 'move that code to a .cpp file' "$nvcc" -Xcompiler -fopenmp -c task.cu

# The host compiler makes an object of what -cuda writes, and a needless -lcuda does no harm.
"$nvcc" -cuda -g twice.cu -DNUMBER=3 -DNAME=second
g++ -g twice.cu.cpp.ii first.o both.cpp -L"$build_dir/lib/polykern/cuda/lib64" -lcuda -lcudart \
  -Wl,-rpath,"$build_dir/lib" -o from-host-source
prints 13 ./from-host-source
