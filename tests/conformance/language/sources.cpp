// Sources as people have them: with standard and vendor headers, host code, and in several files.
#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

// Runs the kernel `run(int* out)` of a source that is taken as it is.
void check_run(const Module& module, const Shape& shape, const std::vector<int>& expected) {
  const Buffer<int> out(expected.size());
  module.run("run", shape, out);
  check_values(out, expected);
}

TEST_CASE("the standard headers work in kernels") {
  const Module module(R"(
    #include <algorithm>
    #include <array>
    #include <bit>
    #include <cassert>
    #include <cfloat>
    #include <cinttypes>
    #include <climits>
    #include <cmath>
    #include <cstddef>
    #include <cstdint>
    #include <cstdio>
    #include <cstdlib>
    #include <cstring>
    #include <functional>
    #include <limits>
    #include <memory>
    #include <new>
    #include <numbers>
    #include <numeric>
    #include <optional>
    #include <span>
    #include <tuple>
    #include <type_traits>
    #include <utility>
    #include <cuda/std/type_traits>
    using namespace std;
    __global__ void run(int* out) {
      const int zero = out[0];
      array<int, 4> values{3 + zero, 9, 4, 1};
      auto [first, second] = make_tuple(values.front(), 2.5f);
      pair<int, int> both{1, 2};
      swap(both.first, both.second);
      const optional<int> missing = zero ? optional(1) : nullopt;
      int copy[4];
      std::copy(values.begin(), values.end(), copy);
      std::reverse(copy, copy + 4);
      for (int result : {int(first * second), both.first, accumulate(values.begin(), values.end(), 1, multiplies<>()),
                         *max_element(values.begin(), values.end()), int(find(copy, copy + 4, 9) - copy),
                         int(values == array{3, 9, 4, 1}), int(memcmp(copy, values.data(), 16) < 0), clamp(first, 5, 7),
                         span(copy).subspan(1).front(), missing.value_or(-1), popcount(uint8_t(255 - zero)),
                         int(numeric_limits<float>::max() == FLT_MAX), int(std::sqrt(16 + zero) + std::abs(-numbers::pi)),
                         int(cuda::std::is_same_v<decltype(std::pow(2.0f, 2.0f)), float>), min(INT_MAX, INT16_MAX)}) {
        new (out++) int(result);
      }
    }
    __global__ void beyond(int* out) { out[0] = array{1, 2}.at(out[0] + 2); })");
  check_run(module, {1, 1}, {7, 2, 108, 9, 2, 1, 1, 5, 4, -1, 8, 1, 7, 1, 32767});
  fails(module.try_run("beyond", {1, 1}, Buffer<int>(1)), PK_ERROR_KERNEL_FAULT, {"beyond", "exception"});
}

TEST_CASE("what nvcc has in namespace std needs no #include") {
  const Module module(R"(
    __global__ void run(int* out) {
      for (std::size_t i : {0, 1}) out[i] = std::min<std::int32_t>(std::numeric_limits<short>::max(), 40000 * i);
      out[2] = std::bool_constant<true>() + std::floor(std::move(2.5f));
    })");
  check_run(module, {1, 1}, {0, 32767, 3});
}

TEST_CASE("a source may define the fixed-width integers itself, and misplace #pragma unroll") {
  const Module module(R"(
    typedef unsigned long long uint64_t;
    typedef long long int64_t;
    typedef unsigned int uint32_t;
    __global__ void run(int* out) {
      #pragma unroll
      const int64_t low = 3;
      atomicAdd((uint64_t*)out, uint64_t(4) << 32 | low);
    })");
  check_run(module, {1, 1}, {3, 4});
}

TEST_CASE("a reduction that relies on volatile and on a warp running in step") {
  const Module module(R"(
    __global__ void run(int* out) {
      __shared__ int shared[64];
      shared[threadIdx.x] = threadIdx.x;
      __syncthreads();
      volatile int* own = shared + threadIdx.x;
      if (threadIdx.x < 32) {
        for (int distance = 32; distance > 0; distance /= 2) own[0] += own[distance];
      }
      if (threadIdx.x == 0) out[0] = shared[0];
    })");
  check_run(module, {1, 64}, {63 * 64 / 2});
}

TEST_CASE("a source's macros don't disturb the headers that follow them") {
  std::string macros = "#define T int\n";
  for (const char name : std::string("ABCKMNUVX")) macros += std::string("#define ") + name + " 3\n";
  const Module module(macros + R"(
    #include <cooperative_groups/reduce.h>
    #include <cuda_bf16.h>
    #include <hip/hip_runtime.h>
    #include <polykern/kernel.h>
    __global__ void run(T* out) { out[0] = N + X; })");
  check_run(module, {1, 1}, {6});
}

TEST_CASE("HIP's spelling") {
  const Module module(R"(
    #include <hip/hip_bfloat16.h>
    #include <hip/hip_cooperative_groups.h>
    #include <hip/hip_fp16.h>
    #include <hip/hip_runtime.h>
    __global__ void run(int* out) {
      HIP_DYNAMIC_SHARED(float, shared)
      if (hipThreadIdx_x == 0) shared[0] = 0;
      __syncthreads();
      unsafeAtomicAdd(shared, hip_bfloat16(0.5f));
      __syncthreads();
      int total = __lane_id();
      for (int offset = warpSize / 2; offset > 0; offset /= 2) total += __shfl_down(total, offset);
      const unsigned long long odd = __ballot(hipThreadIdx_x % 2);
      if (hipThreadIdx_x != 0) return;
      int4 vector = 2 * make_int4(1, 2, 3, 4) - int4(1, 1, 1, 0);
      vector += 10;
      *(int4*)out = -vector;
      out[4] = total, out[5] = __popcll(odd), out[6] = shared[0], out[7] = (vector == vector) + (vector != vector * 2);
    }
    hipError_t launch(int* out, hipStream_t stream) {
      hipLaunchKernelGGL(run, dim3(1), dim3(32), 4, stream, out);
      return hipGetLastError();
    })");
  check_run(module, {1, 32, 4}, {-11, -13, -15, -18, 496, 16, 16, 2});
}

TEST_CASE("a whole program's kernels compile, and its host code is ignored") {
  const Module module(R"(
    #include <cublas_v2.h>
    #include <cuda.h>
    #include <cuda_runtime.h>
    #include <device_launch_parameters.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/time.h>
    #include <thrust/device_vector.h>
    #include <iostream>
    #include <vector>
    #define CHECK(call) do { if ((call) != cudaSuccess) throw std::runtime_error(#call); } while (0)

    static cublasHandle_t handle;
    std::vector<int> results(4);
    cudaDeviceProp properties;
    const int scale = 3;

    struct Point {
      int x;
      __host__ __device__ int scaled() const { return x * scale; }
      void print(std::ostream& out) const { out << x; }
    };
    class Timer {
      timeval start;
     public:
      Timer() { gettimeofday(&start, nullptr); }
    };
    inline __host__ __device__ void give_up() { fprintf(stderr, "%d", rand()), exit(1); }
    constexpr int twice(int x) { return 2 * x; }

    __global__ void run(int* out) { out[threadIdx.x] = twice(Point{int(threadIdx.x)}.scaled()); }

    template <class T> void save(const std::vector<T>& values, FILE* file) { fwrite(values.data(), sizeof(T), values.size(), file); }

    int main(int argc, char** argv) try {
      int* out;
      CHECK(cudaMalloc(&out, 16));
      run<<<1, 4>>>(out);
      CHECK(cudaMemcpy(results.data(), out, 16, cudaMemcpyDeviceToHost));
      std::cout << results[3] << std::endl;
    } catch (...) {
      return 1;
    })");
  check_run(module, {1, 4}, {0, 6, 12, 18});
}

TEST_CASE("a host library's header brings the types that kernels use") {
  const Module module(R"(
    #include <cublas_v2.h>
    #include <cufft.h>
    __global__ void run(int* out) {
      const cufftComplex z = cuCmulf({1, 2}, {3, 4});
      out[0] = __nv_bfloat16(z.x), out[1] = half(z.y);
    })");
  check_run(module, {1, 1}, {-5, 10});
}

pk_status link(const std::vector<pk_source>& sources, pk_module* module) {
  return pk_module_link(device(), sources.data(), sources.size(), nullptr, module);
}

TEST_CASE("several files link into one module") {
  const pk_source caller{"caller.cu", R"(
    #include <cuda_fp16.h>
    extern __device__ int offset;
    __device__ int scaled(half x);
    static __device__ int own() { return 1; }
    __global__ void run(int* out) { out[0] = scaled(4) + offset, out[1] = own(); }
    int main() {})"};
  const pk_source library{"library.cu", R"(
    #include <cuda_fp16.h>
    __device__ int offset = 100;
    static __device__ int own() { return 5; }
    __device__ int scaled(half x) { return own() * int(x); }
    int main() {})"};
  pk_module linked = nullptr;
  ok(link({caller, library}, &linked));
  check_run(Module(linked), {1, 1}, {120, 1});

  fails(link({caller}, &linked), PK_ERROR_COMPILE, {"scaled"});
  fails(link({caller, library, {"again.cu", "__device__ int offset = 1;"}}, &linked), PK_ERROR_COMPILE, {"offset"});
}

TEST_CASE("what is not supported is an error that names it") {
  const auto refused = [](const std::string& before, const std::string& body, std::string_view name) {
    INFO(body);
    fails(try_compile(before + "\n__global__ void run(float* out) {" + body + "}"), PK_ERROR_COMPILE, {name, ":2"});
  };
  refused("__global__ void child() {}", "child<<<1, 1>>>();", "launches from a kernel");
  refused("", "*out = __shfl_down(*out, 32, 64);", "32 lanes");
  refused("#include <cooperative_groups.h>", "cooperative_groups::this_cluster();", "clusters");
  refused("", "} __global__ void __cluster_dims__(2, 1, 1) clustered() {", "clusters");
}

TEST_CASE("inline PTX runs on every backend") {
  const char* source = R"(__global__ void run(int* out) { asm("mov.u32 %0, %%laneid;" : "=r"(out[threadIdx.x])); })";
  check_run(Module(source), {1, 3}, {0, 1, 2});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language
