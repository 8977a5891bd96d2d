// A block of 256 threads sums 1,024 elements.
extern "C" __global__ void reduction(const float* in, float* sums) {
  __shared__ float partial[256];
  const int thread = threadIdx.x;
  const int at = blockIdx.x * 1024 + thread;
  partial[thread] = in[at] + in[at + 256] + in[at + 512] + in[at + 768];
  __syncthreads();
  for (int stride = 128; stride > 0; stride /= 2) {
    if (thread < stride) partial[thread] += partial[thread + stride];
    __syncthreads();
  }
  if (thread == 0) sums[blockIdx.x] = partial[0];
}
