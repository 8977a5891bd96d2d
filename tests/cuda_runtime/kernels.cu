// Launches, the attributes of kernels, and variables.
#include "check.h"

__device__ int counter = 5;
__constant__ int weights[4] = {1, 2, 3, 4};
__managed__ int shared_total = 30;

struct Mixed {
  char letter;
  double fraction;
  int* result;
};

__global__ void take_mixed(char small, Mixed mixed, long long large) {
  *mixed.result = small + mixed.letter + static_cast<int>(4 * mixed.fraction) + static_cast<int>(large >> 40);
}

__global__ void ignore_pointers(int* result, const int* stray) { *result = stray != nullptr; }
__global__ void count_threads(int* count) { atomicAdd(count, 1); }
__global__ void __launch_bounds__(64) bounded(int* count) { atomicAdd(count, 1); }

__global__ void use_variables() {
  counter += weights[2];
  shared_total += counter;
}

__global__ void reverse(int* values) {
  __shared__ int fixed[64];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[threadIdx.x] = threadIdx.x;
  __syncthreads();
  values[threadIdx.x] = fixed[63 - threadIdx.x] + dynamic[63 - threadIdx.x];
}

void not_a_kernel() {}

#define REFUSED(code, ...) \
  __VA_ARGS__;             \
  EQUAL(cudaGetLastError(), code)

int launch_and_give(int* number, int digit) {
  append_digit<<<1, 1>>>(number, 1);
  return digit;
}

void test_launches(int* result) {
  take_mixed<<<1, 1>>>(1, {20, 75.0, result}, 4000LL << 40);
  EQUAL(value_at(result), 4321);

  OK(cudaMemset(result, 0, sizeof(int)));
  count_threads<<<dim3(2, 3, 4), dim3(5, 2, 3)>>>(result);
  void* arguments[] = {&result};
  OK(cudaLaunchKernel(count_threads, 2, 3, arguments));
  cudaLaunchConfig_t config{};
  config.gridDim = config.blockDim = 2;
  OK(cudaLaunchKernelEx(&config, count_threads, result));
  EQUAL(value_at(result), 730);

  OK(cudaMemset(result, 0, sizeof(int)));
  append_digit<<<1, 1>>>(result, launch_and_give(result, 2));
  EQUAL(value_at(result), 12);

  int* freed = device_array<int>(1);
  OK(cudaFree(freed));
  for (const int* stray : {freed, &differences, reinterpret_cast<int*>(3)}) {
    ignore_pointers<<<1, 1>>>(result, stray);
    OK(cudaGetLastError());
    EQUAL(value_at(result), 1);
  }
}

void test_bad_launches(int* result) {
  cudaDeviceProp device{};
  OK(cudaGetDeviceProperties(&device, 0));
  OK(cudaMemset(result, 0, sizeof(int)));
  REFUSED(cudaErrorInvalidValue, count_threads<<<0, 1>>>(result));
  REFUSED(cudaErrorInvalidValue, count_threads<<<1, 0>>>(result));
  REFUSED(cudaErrorInvalidValue, count_threads<<<1, device.maxThreadsPerBlock + 1>>>(result));
  REFUSED(cudaErrorInvalidValue, count_threads<<<1, dim3(64, 64)>>>(result));
  REFUSED(cudaErrorInvalidValue, count_threads<<<dim3(1, device.maxGridSize[1] + 1U), 1>>>(result));
  REFUSED(cudaErrorInvalidValue, count_threads<<<1, 1, 49153>>>(result));
  REFUSED(cudaErrorInvalidValue, bounded<<<1, 65>>>(result));
  void* arguments[] = {&result};
  FAILS(cudaLaunchKernel(static_cast<const void*>(nullptr), 1, 1, arguments, 0, 0), cudaErrorInvalidDeviceFunction);
  FAILS(cudaLaunchKernel(not_a_kernel, 1, 1, arguments), cudaErrorInvalidResourceHandle);
  bounded<<<1, 64>>>(result);
  EQUAL(value_at(result), 64);
}

void test_attributes(int* result) {
  cudaDeviceProp device{};
  OK(cudaGetDeviceProperties(&device, 0));
  cudaFuncAttributes attributes{};
  OK(cudaFuncGetAttributes(&attributes, bounded));
  EQUAL(attributes.maxThreadsPerBlock, 64);
  EQUAL(attributes.binaryVersion, 10 * device.major + device.minor);
  HOLDS(attributes.ptxVersion >= 50 && attributes.ptxVersion <= attributes.binaryVersion);
  OK(cudaFuncGetAttributes(&attributes, reverse));
  EQUAL(attributes.sharedSizeBytes, 256);
  HOLDS(attributes.maxDynamicSharedSizeBytes <= 49152 - 256);

  const int most = static_cast<int>(device.sharedMemPerBlockOptin) - 1024;
  FAILS(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, most + 1024), cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  OK(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
  reverse<<<1, 64, most>>>(result);
  OK(cudaGetLastError());
  EQUAL(value_at(result + 3), 120);

  int blocks = 0, threads = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_threads, 128, 0));
  HOLDS(blocks > 0 && 128 * blocks <= device.maxThreadsPerMultiProcessor);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_threads, 2048, 0));
  EQUAL(blocks, 0);
  FAILS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_threads, 0, 0), cudaErrorInvalidValue);
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded));
  EQUAL(threads, 64);
  HOLDS(blocks >= device.multiProcessorCount);
}

void test_variables() {
  EQUAL(shared_total, 30);
  const int weight = 100;
  int value = 0;
  OK(cudaMemcpyToSymbol(weights, &weight, sizeof weight, 2 * sizeof(int)));
  shared_total += 1000;
  use_variables<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  EQUAL(value, 105);
  EQUAL(shared_total, 1135);
  OK(cudaMemcpyToSymbol(shared_total, &weight, sizeof weight));
  OK(cudaDeviceSynchronize());
  EQUAL(shared_total, 100);

  size_t size = 0;
  void* address = nullptr;
  OK(cudaGetSymbolSize(&size, weights));
  EQUAL(size, sizeof weights);
  OK(cudaGetSymbolAddress(&address, counter));
  append_digit<<<1, 1>>>(static_cast<int*>(address), 9);
  EQUAL(value_at(static_cast<int*>(address)), 1059);
  FAILS(cudaFree(address), cudaErrorInvalidValue);
  FAILS(cudaMemcpyToSymbol(weights, &weight, sizeof weight, sizeof weights), cudaErrorInvalidValue);
  FAILS(cudaMemcpyToSymbol(value, &weight, sizeof weight), cudaErrorInvalidSymbol);
  FAILS(cudaMemcpyToSymbol("counter", &weight, sizeof weight), cudaErrorInvalidSymbol);
  FAILS(cudaMemcpyToSymbol(counter, &weight, 4, 0, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);
}

void test_reset(int* result) {
  int value = 0;
  OK(cudaDeviceReset());
  FAILS(cudaFree(result), cudaErrorInvalidValue);
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  EQUAL(value, 5);
  result = device_array<int>(1);
  count_threads<<<2, 2>>>(result);
  EQUAL(value_at(result), 4);
}

// It is destroyed after the runtime has heard of the exit.
struct FreedAtExit {
  ~FreedAtExit() {
    const cudaError_t error = cudaFree(memory);
    if (error != cudaSuccess && error != cudaErrorCudartUnloading) _exit(100);
  }

  int* memory = nullptr;
} freed_at_exit;

int main() {
  test_variables();
  int* result = device_array<int>(64);
  test_launches(result);
  test_bad_launches(result);
  test_attributes(result);
  test_reset(result);
  freed_at_exit.memory = device_array<int>(1);
  return finish();
}
