// A kernel that outgrows the CPU's stack gets an error, and the process lives.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

// Declares an array that the optimiser can't remove.
const std::string hold = R"(
#define HOLD(name, size) volatile char name[size]; name[n] = 1; *out += name[n];
)";

TEST_CASE("local variables past the CPU's limit are a compile error that names the largest" * only_if(is_cpu_backend)) {
  fails(try_compile(hold + "__global__ void k(int* out, int n) {\n HOLD(huge, 40 << 20) }"), PK_ERROR_COMPILE,
        {"`huge`", "32 MiB", ":4:"});
  fails(try_compile(hold + R"(
    __device__ __noinline__ void inner(int* out, int n) { HOLD(second, 20 << 20) }
    __device__ void (*pointer)(int*, int) = inner;
    __global__ void k(int* out, int n) { HOLD(first, 15 << 20) pointer(out, n); })"),
        PK_ERROR_COMPILE, {"`second`", "32 MiB"});
  fails(try_compile(hold + "__global__ void k(int* out, int n) { HOLD(kept, 8 << 20) __syncthreads(); }"),
        PK_ERROR_COMPILE, {"`kept`", "4 GiB", "__launch_bounds__"});
}

TEST_CASE("local variables within the CPU's limit work" * only_if(is_cpu_backend)) {
  const Module module = compile(hold + R"(
    __device__ __noinline__ void part(int* out, int n) { HOLD(a, 31 << 20) }
    __global__ void calling(int* out, int n) { part(out, n); ++*out; }
    __global__ void __launch_bounds__(4) waiting(int* out, int n) { HOLD(b, 30 << 20) __syncthreads(); *out += b[n]; })",
                                {.portable = false});
  for (const char* kernel : {"calling", "waiting"}) {
    const Buffer<int> out(1);
    module.run(kernel, {1, 1}, out, 12345);
    check_values(out, {2});
  }
}

TEST_CASE("a recursion or an alloca that outgrows the CPU's stack is a fault" * only_if(is_cpu_backend)) {
  const Module module = compile(hold + R"(
    __device__ void descend(int* out, int n, int depth) { HOLD(a, 999) if (depth > 1) descend(out, n, depth - 1); a[0] = 0; }
    __device__ void plunge(int* out, int n, int depth) { HOLD(a, 30 << 20) if (depth > 1) plunge(out, n, depth - 1); a[0] = 0; }
    __device__ void circle(int* out, int depth);
    __device__ void (*next)(int*, int) = circle;
    __device__ void circle(int* out, int depth) { if (depth > 1) next(out, depth - 1); ++*out; }
    __global__ void small_frames(int* out, int n) { descend(out, n % 7, n); }
    __global__ void large_frames(int* out, int n) { plunge(out, n % 7, n); }
    __global__ void through_pointer(int* out, int n) { next(out, n); }
    __global__ void allocate(int* out, int n) {
      auto* bytes = (volatile char*)__builtin_alloca(n);
      bytes[0] = 1;
      atomicAdd(out, bytes[0]);
    })",
                                {.portable = false});
  for (const auto& [kernel, depth] :
       {std::pair{"small_frames", 1000}, {"large_frames", 1}, {"through_pointer", 1000}}) {
    fails(module.try_run(kernel, {1, 1}, Buffer<int>(1), 1 << 30), PK_ERROR_KERNEL_FAULT, {"recursion", "32 MiB"});
    const Buffer<int> out(1);
    module.run(kernel, {1, 1}, out, depth);
    check_values(out, {depth});
  }
  for (const int size : {40 << 20, -1})
    fails(module.try_run("allocate", {1, 1}, Buffer<int>(1), size), PK_ERROR_KERNEL_FAULT, {"alloca", "32 MiB"});
  const Buffer<int> out(1);
  module.run("allocate", {2, 64}, out, 20 << 20);
  check_values(out, {128});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
