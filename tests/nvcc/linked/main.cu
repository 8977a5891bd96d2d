// With -rdc. The device function and the variables are in an archive that host code does not need.
#include "../check.h"

extern __device__ int offset;
extern __managed__ int calls;
__device__ int scaled(int value);
int run_other();
int from_cpp();
int from_shared_library();
extern "C" int from_c(void);

static __device__ int own = 1;
static __global__ void read_own(int* result) { *result = own; }
__global__ void combine(int* result) { *result = scaled(4) + offset; }

int run(void (*kernel)(int*)) {
  int* place = nullptr;
  int result = 0;
  CHECK(cudaMalloc(&place, sizeof result) == cudaSuccess);
  kernel<<<1, 1>>>(place);
  CHECK(cudaMemcpy(&result, place, sizeof result, cudaMemcpyDeviceToHost) == cudaSuccess);
  return result;
}

int main() {
  const int given = 30;
  CHECK(cudaMemcpyToSymbol(offset, &given, sizeof given) == cudaSuccess);
  CHECK(run(combine) == 42 && from_cpp() == 42 && calls == 2);
  CHECK(run(read_own) == 1 && run_other() == 2);
  CHECK(from_shared_library() == 400 && from_c() == 1);
}
