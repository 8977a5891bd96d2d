// The parts of C++ that kernels lean on.
#include "conformance/kernels/common.hpp"

#include <cstring>

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

TEST_CASE("template kernels are found by their name as written") {
  const Module module = compile(
      R"(
    namespace image { __global__ void blur(int* out) { *out = 1; } }
    extern "C" __global__ void plain(int* out) { *out = 2; }
    template <class T, int N> __global__ void scale(T* values) { values[threadIdx.x] *= N; }
    template <class... T> __global__ void sum(double* out, T... values) { *out = (0.0 + ... + values); }
    struct Add { int amount; __device__ int operator()(int x) const { return x + amount; } };
    template <class F> __global__ void apply(F f, int* values) { values[threadIdx.x] = f(values[threadIdx.x]); })",
      {.instantiations = {"scale<float, 16>", "scale<int, -3>", "sum<>", "sum<char, float, long long>", "apply<Add>"}});
  const Buffer<int> integers({0, 5});
  module.run("image::blur", {1, 1}, integers);
  check_values(integers, {1, 5});
  module.run("plain", {1, 1}, integers);
  module.run("scale<int, -3>", {1, 2}, integers);
  module.run("apply<Add>", {1, 2}, std::array{100}, integers);
  check_values(integers, {94, 85});

  const Buffer<float> floats({0.5f, 2});
  module.run("scale<float,16>", {1, 2}, floats);
  check_values(floats, {8, 32});

  const Buffer<double> total(1);
  module.run("sum<char, float, long long>", {1, 1}, total, '\3', 0.25f, 1ll << 40);
  check_values(total, {0x1p40 + 3.25});
  module.run("sum<>", {1, 1}, total);
  check_values(total, {0});
}

TEST_CASE("defines reach the source") {
  const Buffer<int> out(1);
  compile("__global__ void k(int* out) { *out = VALUE + FLAG; }", {.defines = {"VALUE=(6 * 7)", "FLAG"}})
      .run("k", {1, 1}, out);
  check_values(out, {43});
}

// clang-format off
HOST_AND_DEVICE(abstractions,
  template <class F> __device__ u64 repeat(int times, u64 x, F f) { while (times-- > 0) x = f(x); return x; }
  __device__ u64 lambdas(u64 a, u64 b) {
    u32 calls = 0;
    auto mix = [&calls, b](auto x) { ++calls; return x * 3 + b; };
    auto counter = [n = a]() mutable { return n += 2; };
    counter();
    u64 result = repeat(b % 7, a, mix) + counter();
    return result + calls;
  }

  struct Affine { u64 scale, shift; __device__ u64 operator()(u64 x) const { return x * scale + shift; } };
  __device__ Affine operator*(Affine f, Affine g) { return {f.scale * g.scale, f(g.shift)}; }
  __device__ u64 functors(u64 a, u64 b) { return repeat(a % 5, b, Affine{a, b} * Affine{b, 7}); }

  __device__ u64 fold() { return 1; }
  template <class T, class... Rest> __device__ u64 fold(T first, Rest... rest) { return first + 31 * fold(rest...); }
  __device__ u64 variadic(u64 a, u64 b) { return fold(u8(a), i16(b), a, u32(b), true); }

  struct Guard {
    u64& log; u64 mark;
    __device__ ~Guard() { log = log * 10 + mark; }
  };
  __device__ u64 destructors(u64 a, u64 b) {
    u64 log = 0;
    for (u64 i = 0; i < 4; ++i) {
      Guard outer{log, 1};
      if (i == a % 5) continue;
      Guard inner{log, 2};
      if (i == b % 5) break;
      log += i;
    }
    return log;
  }

  struct Big { u8 tag; u64 words[5]; u16 tail; };
  __noinline__ __device__ Big make_big(u64 a, u8 tag) { return {tag, {a, a + 1, a * a, ~a, a >> 3}, u16(a)}; }
  __noinline__ __device__ u64 take_big(Big big, u32 i) { big.words[i % 5] = big.tag; return big.words[i / 5 % 5] + big.tail; }
  __noinline__ __device__ void swap_through(u64& x, u64* y) { u64 t = x; x = *y; *y = t; }
  __noinline__ __device__ i8 narrow_call(i8 x, u16 y, bool negate) { return i8(negate ? -x : x + y); }
  __device__ u64 calls(u64 a, u64 b) {
    swap_through(a, &b);
    Big big = make_big(a, u8(b));
    u64 first = take_big(big, u32(b));
    return first + take_big(big, u32(a)) + u64(narrow_call(i8(a), u16(b), a & 1));
  }

  struct Shape2 { u32 w, h; __device__ u64 area() const { return u64(w) * h; } };
  __device__ u64 members(u64 a, u64 b) {
    Shape2 shape{u32(a), u32(b)};
    u32 Shape2::*side = a & 1 ? &Shape2::w : &Shape2::h;
    shape.*side += 3;
    auto [w, h] = shape;
    return shape.area() + w - h;
  }
)

HOST_AND_DEVICE(local_memory,
  __device__ u64 sorted(u64 a, u64 b) {
    u16 values[12];
    for (int i = 0; i < 12; ++i) values[i] = u16((a >> 4 * i) ^ (b >> 3 * i));
    for (int i = 1; i < 12; ++i)
      for (int j = i; j > 0 && values[j - 1] > values[j]; --j) { u16 t = values[j]; values[j] = values[j - 1]; values[j - 1] = t; }
    return values[a % 12] * 65536ull + values[b % 12];
  }
  __device__ u64 histogram(u64 a, u64 b) {
    u8 counts[16] = {};
    for (int i = 0; i < 16; ++i) ++counts[a >> 4 * i & 15];
    return counts[b % 16] + 32 * counts[0];
  }
  __device__ u64 matrix(u64 a, u64 b) {
    u64 cells[20][25];
    for (u32 i = 0; i < 500; ++i) cells[i % 20][i / 20] = a + i * b;
    cells[b % 20][a % 25] = 1;
    return cells[a % 20][b % 25] ^ cells[19][24];
  }
  __device__ u64 tables(u64 a, u64 b) {
    const i16 primes[] = {2, 3, 5, 7, 11, 13, -17};
    static const u64 wide[] = {1ull << 60, 5, ~0ull};
    const char* const words[] = {"zero", "one!", "two?"};
    u32 changed[] = {9, 8, 7, 6, 5};
    changed[a % 5] = u32(b);
    return primes[a % 7] + wide[b % 3] + words[a % 3][b % 4] + changed[b % 5];
  }
  __device__ u64 copies(u64 a, u64 b) {
    u8 bytes[40], other[40];
    memset(bytes, int(a & 255), sizeof bytes);
    memset(other, 0, sizeof other);
    memcpy(bytes + a % 32, &b, 8);
    memcpy(other + b % 7, bytes + 1, a % 33);
    __builtin_memmove(other + a % 5, other + b % 5, 20 + b % 11);
    u64 result = 0;
    for (int i = 0; i < 40; i += 8) { u64 word; memcpy(&word, other + i, 8); result = result * 33 + word; }
    return result;
  }
  __device__ u64 unions(u64 a, u64 b) {
    union { u64 whole[2]; u32 halves[4]; u16 quarters[8]; u8 bytes[16]; } u = {{a, b}};
    u.bytes[b % 16] ^= 0x5A;
    u.quarters[a % 8] += 1;
    return u.whole[a & 1] + u.halves[b % 4];
  }
  __device__ u64 bit_fields(u64 a, u64 b) {
    struct { u32 low : 5; i32 sign : 11; u64 wide : 37; bool flag : 1; } fields[3] = {};
    fields[a % 3].sign = i32(b);
    fields[b % 3].wide = a;
    fields[a % 3].low = u32(a);
    fields[0].flag = b & 4;
    return u64(fields[1].sign) + u64(fields[1].wide) + fields[2].low + fields[a % 3].flag;
  }
)
// clang-format on

TEST_CASE("lambdas, functors, variadic templates, destructors and calls") {
  compare_with_host(abstractions, {NAMED(lambdas), NAMED(functors), NAMED(variadic), NAMED(destructors), NAMED(calls),
                                   NAMED(members)});
}

TEST_CASE("local arrays, constant tables, memcpy, unions and bit-fields") {
  compare_with_host(local_memory, {NAMED(sorted), NAMED(histogram), NAMED(matrix), NAMED(tables), NAMED(copies),
                                   NAMED(unions), NAMED(bit_fields)});
}

TEST_CASE("__align__ holds for local and shared variables") {
  const Module module = compile(R"(
    struct __align__(32) Block { u8 bytes[3]; };
    __noinline__ __device__ u64 touch(void* pointer) { *(volatile u8*)pointer = 1; return (u64)pointer; }
    __global__ void aligned(u64* out, volatile u64* mask) {
      u8 before[3];
      Block local[2];
      __shared__ u8 odd[5];
      __shared__ __align__(16) u8 shared[7];
      touch(before);
      touch(odd);
      out[0] = sizeof(Block);
      out[1] = touch(&local[1]) & mask[0];
      out[2] = touch(shared) & mask[1];
    })");
  const Buffer<u64> out({9, 9, 9});
  module.run("aligned", {1, 1}, out, Buffer<u64>({31, 15, 0}));
  check_values(out, {32, 0, 0});
}

TEST_CASE("editing a function that is reached only through another recompiles both kernels") {
  const pk_source source{"countdown.cu", R"(
    template <int N> __device__ int b();
    #include "a.h"
    template <int N> __device__ int b() { if constexpr (N == 0) return 0; else return a<N - 1>(); }
    __global__ void from_a(int* out) { out[0] = a<5>(); }
    __global__ void from_b(int* out) { out[1] = b<5>(); })"};
  for (const int step : {1, 10}) {
    const std::string text = "template <int N> __device__ int a() { if constexpr (N == 0) return 0; else return " +
                             std::to_string(step) + " + b<N - 1>(); }";
    const pk_source header{"a.h", text.c_str()};
    const pk_compile_options options{.struct_size = sizeof options, .headers = &header, .header_count = 1};
    pk_module created = nullptr;
    ok(pk_module_link(device(), &source, 1, &options, &created));
    const Module module(created);
    const Buffer<int> out(2);
    module.run("from_a", {1, 1}, out);
    module.run("from_b", {1, 1}, out);
    check_values(out, {3 * step, 2 * step});
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
