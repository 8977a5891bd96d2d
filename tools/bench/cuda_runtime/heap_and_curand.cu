// Times malloc in kernels, and cuRAND. It builds with nvcc and with polykern-nvcc, given -lcurand.
#include <curand_kernel.h>

#include <algorithm>
#include <cstdio>

__global__ void take(void** blocks, size_t size) { blocks[blockIdx.x * blockDim.x + threadIdx.x] = malloc(size); }
__global__ void give(void** blocks) { free(blocks[blockIdx.x * blockDim.x + threadIdx.x]); }

__global__ void churn(void** blocks) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned round = 0; round < 16; ++round) {
    void* volatile block = blocks[thread] = malloc(16 + (thread * 7 + round * 13) % 241);
    free(block);
  }
}

__global__ void seed(curandState* states) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(1234, thread, 0, states + thread);
}

template <class State>
__global__ void add_normals(float* sums) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  State state;
  curand_init(thread, 0, 0, &state);
  float sum = 0;
  for (int round = 0; round < 256; ++round) sum += curand_normal(&state);
  sums[thread] = sum;
}

// The best of six, of which the first may compile.
template <class Work>
void report(const char* name, Work work) {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  float best = 1e30f;
  for (int round = 0; round < 6; ++round) {
    float milliseconds = 0;
    cudaEventRecord(start);
    work();
    cudaEventRecord(end);
    if (cudaEventSynchronize(end) != cudaSuccess) return void(std::printf("%s failed\n", name));
    cudaEventElapsedTime(&milliseconds, start, end);
    best = std::min(best, milliseconds);
  }
  std::printf("%-50s %10.1f us\n", name, 1000 * best);
  std::fflush(stdout);
}

int main() {
  constexpr size_t count = 1 << 26;
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 << 20);
  float* floats = nullptr;
  if (cudaMalloc(&floats, count * sizeof(float)) != cudaSuccess) return 1;
  void** const blocks = reinterpret_cast<void**>(floats);
  report("malloc and free of 64 bytes, 65,536 threads",
         [&] { take<<<256, 256>>>(blocks, 64), give<<<256, 256>>>(blocks); });
  report("malloc and free of 16 KiB, 4,096 threads",
         [&] { take<<<16, 256>>>(blocks, 16384), give<<<16, 256>>>(blocks); });
  report("16 rounds of mixed sizes, 16,384 threads", [&] { churn<<<64, 256>>>(blocks); });
  report("curand_init of 2^20 XORWOW states", [&] { seed<<<4096, 256>>>(reinterpret_cast<curandState*>(floats)); });
  report("2^28 curand_normal, XORWOW", [&] { add_normals<curandState><<<4096, 256>>>(floats); });
  report("2^28 curand_normal, Philox", [&] { add_normals<curandStatePhilox4_32_10_t><<<4096, 256>>>(floats); });
  for (const curandRngType_t type :
       {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_QUASI_SOBOL32}) {
    curandGenerator_t generator = nullptr;
    if (curandCreateGenerator(&generator, type) != CURAND_STATUS_SUCCESS) return 1;
    std::printf("generator %d:\n", type);
    report("  curandGenerateUniform of 2^26", [&] { curandGenerateUniform(generator, floats, count); });
    report("  curandGenerateNormal of 2^26", [&] { curandGenerateNormal(generator, floats, count, 0, 1); });
    curandDestroyGenerator(generator);
  }
}
