// Addresses of functions and of shared memory, where a compiler would keep them as constant data.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

// clang-format off
HOST_AND_DEVICE(functions,
  __device__ int one_more(int x) { return x + 1; }
  __device__ int twice(int x) { return 2 * x; }
  __device__ int square(int x) { return x * x; }
  using Step = int (*)(int);
  __device__ Step steps[] = {one_more, nullptr, twice, square};
  __device__ u64 chosen(u64 a, u64) {
    const volatile Step step = a & 1 ? one_more : twice;
    return (step == one_more) + 2 * (step == twice) + 4 * (step == square) + 8 * (step == nullptr);
  }
  __device__ u64 stored(u64 a, u64) {
    const volatile Step fixed = square;
    volatile Step some[] = {one_more, square, reinterpret_cast<Step>(64)};
    return (some[a % 3] == fixed) + 2 * (fixed == twice) + 4 * (u64(some[a % 3]) == 64);
  }
  __device__ u64 in_tables(u64 a, u64 b) {
    const Step own[] = {square, twice, nullptr, one_more, twice};
    return (steps[a % 4] == own[b % 5]) + 2 * !steps[a % 4] + 4 * (u64(steps[a % 4]) == u64(twice));
  }
  struct Shape {
    __device__ virtual int sides() { return 0; }
    __device__ int first() { return 1; }
    __device__ int second() { return 2; }
  };
  struct Triangle : Shape { __device__ int sides() override { return 3; } };
  __device__ u64 members(u64 a, u64 b) {
    int (Shape::*const all[])() = {&Shape::first, &Shape::second, &Shape::sides, nullptr};
    return (all[a % 4] == all[b % 4]) + 2 * (all[a % 4] == &Shape::second) + 4 * !all[b % 4];
  }
  __device__ u64 virtual_tables(u64 a, u64 b) {
    Shape shape;
    Triangle triangle;
    Shape* const volatile both[] = {&shape, &triangle};
    const auto first_entry = [&](u64 which) { void** table; memcpy(&table, (void*)both[which % 2], sizeof table); return *table; };
    return first_entry(a) == first_entry(b);
  }
)
// clang-format on

TEST_CASE("each function has an address of its own") {
  compare_with_host(functions, {NAMED(chosen), NAMED(stored), NAMED(in_tables), NAMED(members), NAMED(virtual_tables)});
}

// Each kernel's thread i reads through the table's entry i % 4, and should find 10, 21, 32 and 43.
TEST_CASE("initialisers and switches hold addresses of shared memory") {
  const Module module = compile(R"(
    __shared__ int a[4], b[4], c[4];
    extern __shared__ int dynamic[];
    #define KERNEL(name, ...)                                                                  \
      __global__ void name(const u32* in, int* out) {                                          \
        u32 t = threadIdx.x, i = in[t];                                                        \
        a[t] = 10 + t, b[t] = 20 + t, c[t] = 30 + t, dynamic[t] = 40 + t;                      \
        __syncthreads();                                                                       \
        __VA_ARGS__;                                                                           \
      }
    struct View { char tag; int* start; int steps[20]; };
    __noinline__ __device__ int* pick(u32 i) { int* all[] = {a, b + 1, &c[2], dynamic + 3}; return all[i]; }
    __noinline__ __device__ int* const* table() { static int* const all[] = {a, b + 1, c + 2, dynamic + 3}; return all; }
    __noinline__ __device__ int* select(u32 i) {
      switch (i) { case 0: return a; case 1: return b + 1; case 2: return c + 2; case 3: return dynamic + 3; }
      return nullptr;
    }

    KERNEL(array, int* all[] = {a, b + 1, &c[2], dynamic + 3}; out[t] = *all[i])
    KERNEL(own, __shared__ int d[4], e[4]; d[t] = 10 + 11 * t; e[t] = 10 + 11 * t; __syncthreads();
           int* const both[2] = {d, e}; out[t] = both[i % 2][i])
    KERNEL(changed, int* all[] = {a, b + 1, a, dynamic + 3}; all[in[2]] = c + 2; out[t] = *all[i])
    KERNEL(structs, const View views[] = {{1, a}, {2, b, {1}}, {3, c, {2}}, {4, dynamic + 1, {2}}};
           out[t] = views[i].start[views[i].steps[in[0]]])
    KERNEL(rows, int* rows[2][2] = {{a, b + 1}, {c + 2, dynamic + 3}}; out[t] = *rows[i / 2][i % 2])
    KERNEL(integers, const u64 all[] = {u64(a), u64(b + 1), u64(c) + 8, u64(dynamic + 3)}; out[t] = *(int*)all[i])
    KERNEL(statics, static int* low[] = {a, b + 1}; static int* const high[] = {c + 2, dynamic + 3};
           static int* const* const halves[] = {high, high}; out[t] = i < 2 ? *low[i] : *halves[i % 2][i % 2])
    KERNEL(switched, int* p = a;
           switch (i) { case 1: p = b; break; case 2: p = c; break; case 3: p = dynamic; break; case 4: p = a + 1; break; }
           out[t] = p[i])
    KERNEL(in_function, out[t] = *pick(i))
    KERNEL(switched_in_function, out[t] = *select(i))
    KERNEL(returned, out[t] = *table()[i]))");
  for (const char* kernel : {"array", "own", "changed", "structs", "rows", "integers", "statics", "switched",
                             "in_function", "switched_in_function", "returned"}) {
    INFO(std::string(kernel));
    const Buffer<int> out(4);
    module.run(kernel, {1, 4, 16}, Buffer<u32>({0, 1, 2, 3}), out);
    check_values(out, {10, 21, 32, 43});
  }
}

TEST_CASE("a static variable that is written can't start out with an address in shared memory") {
  fails(try_compile("__global__ void k(int* out) { __shared__ int a[4]; static int* cursor = a; *out = *cursor++; }"),
        PK_ERROR_COMPILE, {"cursor", "__shared__", "local variable"});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
