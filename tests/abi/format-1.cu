// The source of format-1.pkb, which shows that this version opens the first bundles. Never make that file again: a
// later format or kernel ABI gets a file of its own. It came from
//   polykern compile format-1.cu --target cpu:x86-64 cuda:sm_70 hip:gfx90a level_zero vulkan --kernel 'mix<4>' -o ...
#include <polykern/kernel.h>

struct Scale {
  char offset;
  int factor;
};

__device__ int bias = 100;

template <int N>
__global__ void mix(Scale scale, pk::slice<const int> in, int* out) {
  __shared__ int tile[N];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[N - 1 - threadIdx.x] * scale.factor + scale.offset + bias;
  if (threadIdx.x == 0) printf("mixed %d\n", N);
}
