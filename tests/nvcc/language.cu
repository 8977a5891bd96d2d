// What a whole program has beyond a module's source: launches that instantiate templates, the system's headers on
// both sides, and variables that the host names.
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include "check.h"

// These are keywords only from C++20 on.
#if __cplusplus < 202002L
const int concept = 1,
          requires
= 2;
#endif

template <class Function>
__global__ void apply(double* result, Function function) {
  *result = function();
}

template <class Function>
double on_device(Function function) {
  double* place = nullptr;
  double result = -1;
  CHECK(cudaMalloc(&place, sizeof result) == cudaSuccess);
  apply<<<1, 1>>>(place, function);
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(cudaMemcpy(&result, place, sizeof result, cudaMemcpyDeviceToHost) == cudaSuccess);
  CHECK(cudaFree(place) == cudaSuccess);
  return result;
}

__constant__ int factors[2];
__device__ int counter = 40;
static __device__ int only_for_host = 7;
static __constant__ int step;
const __device__ int primes[3] = {2, 3, 5};

template <class Number>
__device__ Number instance = 3;

__managed__ int total = 100;
namespace inner {
static __device__ __managed__ double table[3] = {0.5, 1.5, 2.5};
}

namespace {
__global__ void count() {
  cooperative_groups::this_thread_block().sync();
  atomicAdd(&counter, factors[1]);
  atomicAdd(&total, 1);
  if (threadIdx.x == 0) inner::table[2] += inner::table[0] + instance<int>;
}
}  // namespace

// It comes before the host's first use of `step`.
__global__ void add_step(int index) { counter += step * primes[index]; }

struct Named {
  int number;
  std::string name() const { return "n" + std::to_string(number); }
  friend std::ostream& operator<<(std::ostream& stream, const Named& named) { return stream << named.name(); }
  __host__ __device__ int twice() const { return 2 * max(number, 0); }
};

__host__ __device__ int architecture() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__;
#else
  return 0;
#endif
}

double from_constructor = on_device([] __device__() { return 9; });

void check_variables() {
  const int given[2] = {0, 2};
  CHECK(cudaMemcpyToSymbol(factors, given, sizeof given) == cudaSuccess);
  CHECK(cudaMemcpyToSymbol(instance<int>, &given[1], sizeof(int)) == cudaSuccess);
  CHECK(total == 100 && inner::table[1] == 1.5);
  inner::table[0] = 10;
  count<<<1, 3>>>();
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(total == 103 && inner::table[2] == 14.5);
  int value = 0;
  CHECK(cudaMemcpyFromSymbol(&value, counter, sizeof value) == cudaSuccess && value == 46);
  CHECK(cudaMemcpyFromSymbol(&value, only_for_host, sizeof value) == cudaSuccess && value == 7);
  CHECK(cudaMemcpyFromSymbol(&value, primes, sizeof value, 2 * sizeof value) == cudaSuccess && value == 5);
  CHECK(cudaMemcpyToSymbol(step, &value, sizeof value) == cudaSuccess);
  [](int index) { add_step<<<1, 1>>>(index); }(1);
  CHECK(cudaMemcpyFromSymbol(&value, counter, sizeof value) == cudaSuccess && value == 61);
}

void check_library() {
  const std::vector<float> values = {0.5f, -2};
  const float x = values[0];
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-6; };
  CHECK(near(on_device([=] __device__() { return std::sin(x) + exp(x) + std::pow(x, 3); }), 2.2531468093));
  CHECK(on_device([=] __device__() { return sizeof(std::sqrt(x)) + 10 * sizeof(sqrt(2)); }) == 84);
  CHECK(on_device([=] __device__() { return std::isnan(std::log(-x)) && std::abs(-x) == x; }) == 1);
  CHECK(on_device([=] __device__() { return std::min(x, std::numeric_limits<float>::max()); }) == 0.5);
  const std::array<int, 3> array = {{4, 5, 6}};
  CHECK(on_device([=] __device__() { return array[1]; }) == 5);
  const Named named{21};
  CHECK(on_device([=] __device__() { return named.twice(); }) == named.twice() && named.name() == "n21");

  CHECK(min(3, 4u) == 3 && rsqrtf(4) == 0.5f && cuCabsf(make_cuComplex(3, 4)) == 5);
  const __half half = __float2half(1.0009765625f);
  const __nv_bfloat16 brain = __float2bfloat16(1.01171875f);
  CHECK(__half2float(half) == 1.0009765625f && __bfloat162float(brain) == 1.015625f);
  CHECK(on_device([=] __device__() { return __half2float(half + half); }) == 2.001953125);
}

void check_architecture() {
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, count) == cudaSuccess);
  cudaDeviceProp properties;
  CHECK(cudaGetDeviceProperties(&properties, 0) == cudaSuccess);
  const int expected = properties.major >= 9 ? 900 : 800;
  CHECK(architecture() == 0 && on_device([] __device__() { return architecture(); }) == expected);
  CHECK(10 * attributes.ptxVersion == expected);
}

int main() {
  CHECK(from_constructor == 9);
  check_variables();
  check_library();
  check_architecture();
  std::cout << Named{1} << '\n';
}
