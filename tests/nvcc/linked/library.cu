// A shared library's device code is linked apart from the executable's, so `scaled` is its own.
int run(void (*kernel)(int*));

__device__ int scaled(int value) { return 100 * value; }
__global__ void scale(int* result) { *result = scaled(4); }

int from_shared_library() { return run(scale); }
