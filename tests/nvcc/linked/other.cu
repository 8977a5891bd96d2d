// Its static names are those of main.cu too.
__device__ int offset;
__managed__ int calls;
int run(void (*kernel)(int*));

static __device__ int own = 2;
static __global__ void read_own(int* result) { *result = own; }

int run_other() { return run(read_own); }
