#!/usr/bin/env bash
# pieces.sh SOURCE_DIR BUILD_DIR: a program finishes only the kernels that it launches, and they still share variables.
# shellcheck source=tests/install/common.sh
source "$1/tests/install/common.sh"

cat >pieces.cu <<'CUDA'
__device__ int registered = 1;
__device__ int unused_by_kernels = 7;
__device__ int& hidden() { static int count; return count; }
__device__ int twice(int x) { return 2 * x; }
__device__ int thrice(int x) { return 3 * x; }
__device__ int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2); }
using Function = int (*)(int);
constexpr int table[] = {4, 5};

__global__ void add_to_both() { registered += 2, hidden() += 10; }
__global__ void show_registered() { printf("%d ", registered); }
__global__ void show_hidden() { printf("%d ", hidden()); }
__global__ void store(Function* function, const int** element) { *function = thrice, *element = &table[1]; }
__global__ void compare(Function* function) { printf("%d%d ", *function == twice, *function == thrice); }
__global__ void measure(const int** element) { printf("%d ", int(*element - table)); }
__global__ void recurse(int n) { printf("%d", depth(n)); }

int main(int count, char**) {
  if (count > 1) {
    recurse<<<1, 1>>>(10);
    return cudaGetLastError() + cudaDeviceSynchronize();
  }
  Function* function;
  const int** element;
  cudaMalloc(&function, sizeof *function);
  cudaMalloc(&element, sizeof *element);
  add_to_both<<<1, 1>>>();
  show_registered<<<1, 1>>>();
  show_hidden<<<1, 1>>>();
  store<<<1, 1>>>(function, element);
  compare<<<1, 1>>>(function);
  measure<<<1, 1>>>(element);
  int value = 0;
  cudaMemcpyFromSymbol(&value, unused_by_kernels, sizeof value);
  cudaDeviceSynchronize();
  printf("%d", value);
  return cudaGetLastError();
}
CUDA
"$build_dir/bin/polykern-nvcc" pieces.cu -o pieces
prints '3 10 01 1 7' on cpu ./pieces
prints 55 on cpu ./pieces recurse
# A kernel that a backend can't run does not keep the others from running there.
prints '3 10 01 1 7' on vulkan ./pieces
fails_with 'has no recursion' on vulkan ./pieces recurse
