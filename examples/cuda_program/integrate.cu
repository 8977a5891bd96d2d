// An ordinary CUDA program, which nvcc builds too. It integrates 4 / (1 + x²) from 0 to 1.
#include <cstdio>
#include <cstdlib>

constexpr int threads = 128;

template <class Function>
__global__ void integrate(Function function, int steps, float* total) {
  __shared__ float sums[threads];
  const int step = blockIdx.x * threads + threadIdx.x;
  sums[threadIdx.x] = step < steps ? function((step + 0.5f) / steps) / steps : 0;
  for (int half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}

struct Curve {
  __device__ float operator()(float x) const { return 4 / (1 + x * x); }
};

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

int main() {
  const int steps = 10000;
  float* total = nullptr;
  check(cudaMalloc(&total, sizeof *total));
  check(cudaMemset(total, 0, sizeof *total));

  integrate<<<(steps + threads - 1) / threads, threads>>>(Curve(), steps, total);
  check(cudaGetLastError());

  float result = 0;
  check(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
  check(cudaFree(total));
  std::printf("pi is about %.4f\n", result);
}
