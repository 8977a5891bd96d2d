// Counts bytes in shared memory, with a block of 256 threads.
extern "C" __global__ void histogram(int count, const unsigned char* values, unsigned* bins) {
  __shared__ unsigned counts[256];
  const int thread = threadIdx.x;
  counts[thread] = 0;
  __syncthreads();
  const int end = min(count, static_cast<int>(blockIdx.x + 1) * 8192);
  for (int at = blockIdx.x * 8192 + thread; at < end; at += 256) atomicAdd(&counts[values[at]], 1u);
  __syncthreads();
  atomicAdd(&bins[thread], counts[thread]);
}
