// The source of kernels.pkb. Its kernels use each field of the launch record that a bundle can, and each kind of
// parameter. The bundle came from commit c806faa, and is never made again:
//   polykern compile kernels.cu --target cpu:x86-64 cuda:sm_70 hip:gfx90a level_zero vulkan --kernel 'mix<int>' -o ...
#include <polykern/kernel.h>

struct Scale {
  char offset;
  int factor;
  const int* extra;
};

__device__ int bias = 100;

template <class T>
__global__ void mix(Scale scale, pk::slice<const T> in, T* out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x] * scale.factor + scale.offset + bias + *scale.extra;
  if (threadIdx.x == 0) printf("mixed %d\n", blockDim.x);
}

// Each warp of a two-dimensional block adds its threads' numbers to a total of its own.
__global__ void sum_warps(int* totals) {
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  int sum = thread;
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (thread % 32 == 0) atomicAdd(&totals[thread / 32], sum);
}
