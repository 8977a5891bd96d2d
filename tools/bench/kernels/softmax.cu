// Combines the values of a block of 256 threads, and gives each the result.
template <class Combine>
__device__ float combine_block(float value, Combine combine) {
  __shared__ float of_warps[8];
  for (int distance = 16; distance > 0; distance /= 2) value = combine(value, __shfl_xor_sync(~0u, value, distance));
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warps[0];
  for (int warp = 1; warp < 8; ++warp) value = combine(value, of_warps[warp]);
  return value;
}

// A block for each row.
extern "C" __global__ void softmax(int columns, const float* in, float* out) {
  in += static_cast<long long>(blockIdx.x) * columns;
  out += static_cast<long long>(blockIdx.x) * columns;
  float largest = -3e38f;
  for (int at = threadIdx.x; at < columns; at += 256) largest = fmaxf(largest, in[at]);
  largest = combine_block(largest, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int at = threadIdx.x; at < columns; at += 256) sum += expf(in[at] - largest);
  sum = combine_block(sum, [](float a, float b) { return a + b; });
  for (int at = threadIdx.x; at < columns; at += 256) out[at] = expf(in[at] - largest) / sum;
}
