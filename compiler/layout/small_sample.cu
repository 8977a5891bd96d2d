// What even the smallest compile does. See list_calls.cpp.
extern "C" __global__ void total(const float* __restrict__ x, float* sum, int count) {
  __shared__ float sums[32];
  float own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += 2.0f * x[i];
  for (int offset = 16; offset > 0; offset /= 2) own += __shfl_down_sync(0xffffffff, own, offset);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x < blockDim.x / 32) atomicAdd(sum, sums[threadIdx.x]);
}
