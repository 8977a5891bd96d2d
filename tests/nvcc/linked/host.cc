// g++ compiles this, and knows the kernel by its plain name.
#include <cuda_runtime.h>

__global__ void combine(int* result);
int run(void (*kernel)(int*));

int from_cpp() { return run(combine); }
