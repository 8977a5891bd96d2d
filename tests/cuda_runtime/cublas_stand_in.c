/* Built as libcublas.so, for a machine without NVIDIA's. With LINKS_IT, it is a program that calls that library. */
#ifdef LINKS_IT
#include <cuda_runtime_api.h>

int cublasCreate_v2(void** handle);

int main(void) {
  void* handle = 0;
  return cublasCreate_v2(&handle) + cudaDeviceSynchronize();
}
#else
__attribute__((visibility("default"))) int cublasCreate_v2(void** handle) { return handle == 0; }
#endif
