// A whole CUDA program, which nvcc builds as it is. Polykern takes its kernel and ignores the rest;
// main.c is the port of its host code.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

__constant__ float weights[3];

// Each block stages its samples, and one more on either side, in shared memory.
template <class Sample>
__global__ void smooth(const Sample* in, Sample* out, int count) {
  extern __shared__ Sample staged[];
  const int first = blockIdx.x * blockDim.x;
  for (int i = threadIdx.x; i < blockDim.x + 2; i += blockDim.x) staged[i] = in[min(max(first + i - 1, 0), count - 1)];
  __syncthreads();
  const Sample* around = staged + threadIdx.x;
  if (first + threadIdx.x < count) {
    out[first + threadIdx.x] = weights[0] * around[0] + weights[1] * around[1] + weights[2] * around[2];
  }
}

int main() {
  const int count = 1000, threads = 256;
  const size_t bytes = count * sizeof(float);
  const float binomial[3] = {0.25f, 0.5f, 0.25f};
  std::vector<float> samples(count);
  for (int i = 0; i < count; ++i) samples[i] = i * i;

  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, samples.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(weights, binomial, sizeof binomial);
  smooth<<<(count + threads - 1) / threads, threads, (threads + 2) * sizeof(float)>>>(in, out, count);
  cudaMemcpy(samples.data(), out, bytes, cudaMemcpyDeviceToHost);
  printf("%.2f %.2f %.2f\n", samples[0], samples[256], samples[count - 1]);
  cudaFree(in);
  cudaFree(out);
}
