// What threads may assume of each other in a kernel's own body, they may assume in the functions that it calls.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

const std::string reduction = R"(
  __device__ __noinline__ void step(volatile int* s, int t, int distance) { s[t] += s[t + distance]; }
  __device__ __noinline__ void reduce(volatile int* s, int t) {
    s[t] += s[t + 16]; s[t] += s[t + 8]; s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1];
  }
  #define SUM(name, ...) __global__ void name(int* out, int choice) { \
    __shared__ int s[64]; \
    const int t = threadIdx.x; \
    s[t] = t; s[t + 32] = 0; \
    __syncthreads(); \
    __VA_ARGS__; \
    if (t == 0) *out = s[0]; \
  }
)";

int sum(const Module& module, const char* kernel, int choice = 0) {
  const Buffer<int> out(1);
  module.run(kernel, {1, 32}, out, choice);
  return out.read()[0];
}

TEST_CASE("a warp keeps in step over volatile shared memory in functions that are not to be inlined") {
  const Module module = compile(reduction + R"(
    struct Tile {
      int* values;
      __device__ __noinline__ void reduce(int t) { for (int d = 16; d > 0; d /= 2) step(values, t, d); }
    };
    SUM(direct, reduce(s, t))
    SUM(nested, Tile{s}.reduce(t))
    SUM(through_integer, reduce((int*)(((size_t)s + choice + 3) & ~size_t(3)), t)))");
  for (const char* kernel : {"direct", "nested", "through_integer"}) CHECK_MESSAGE(sum(module, kernel) == 496, kernel);
}

TEST_CASE("a warp keeps in step in functions that it calls through pointers, or that end by calling themselves" *
          only_if(has_recursion)) {
  const Module module = compile(reduction + R"(
    __device__ void first_step(volatile int* s, int t) { step(s, t, 16); }
    __device__ void shuffle(volatile int* s, int t) { s[t] = __shfl_xor_sync(~0u, s[t], 7); __syncthreads(); }
    __device__ void (*table[])(volatile int*, int) = {reduce, first_step, shuffle};
    __device__ __noinline__ void halve(volatile int* s, int t, int d) { if (d > 0) { step(s, t, d); halve(s, t, d / 2); } }
    SUM(pointer, table[choice](s, t))
    SUM(recursive, halve(s, t, choice)))",
                                {.portable = false});
  CHECK(sum(module, "pointer", 0) == 496);
  CHECK(sum(module, "pointer", 1) == 16);
  CHECK(sum(module, "pointer", 2) == 7);
  CHECK(sum(module, "recursive", 16) == 496);
}

TEST_CASE("the CPU refuses a recursion that needs a warp in step, but not one that polls a flag" *
          only_if(is_cpu_backend)) {
  fails(try_compile(reduction + R"(
    __device__ void grow(volatile int* s, int t, int d) { if (d < 16) grow(s, t, 2 * d); step(s, t, d); }
    SUM(k, grow(s, t, choice)))"),
        PK_ERROR_COMPILE, {"volatile", "recursive"});
  const Module module = compile(reduction + R"(
    __device__ int leaves(volatile int* stop, int depth) {
      return *stop ? 0 : depth == 0 ? 1 : leaves(stop, depth - 1) + leaves(stop, depth - 1);
    }
    SUM(k, s[t] = leaves(s + 40, choice)))",
                                {.portable = false});
  CHECK(sum(module, "k", 5) == 32);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
