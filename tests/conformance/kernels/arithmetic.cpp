// Integers of every width, floats and doubles, against the same code on the host.
#include "conformance/kernels/common.hpp"

#include <bit>
#include <cstring>

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

// clang-format off
HOST_AND_DEVICE(widths,
  template <class T> __device__ u64 operate(u64 a, u64 b) {
    const T x = T(a), y = T(b), divisor = y == 0 || y == T(-1) ? T(3) : y;
    const u32 shift = b % (8 * sizeof(T));
    const T results[] = {T(u64(x) + u64(y)), T(u64(x) - u64(y)), T(u64(x) * u64(y)), T(x / divisor), T(x % divisor),
                         T(x / 7), T(x % 10), T(x / 16), T(x >> shift), T(u64(x) << shift), T(x & ~y), T(x < y ? x : y),
                         T(x > y ? x : y), T(x <= y), T(x < T(1) ? 0 - u64(x) : u64(x))};
    u64 hash = 0;
    for (T result : results) hash = hash * 1000003 + u64(result);
    return hash;
  }
  __device__ u64 with_i8(u64 a, u64 b) { return operate<i8>(a, b); }
  __device__ u64 with_u8(u64 a, u64 b) { return operate<u8>(a, b); }
  __device__ u64 with_i16(u64 a, u64 b) { return operate<i16>(a, b); }
  __device__ u64 with_u16(u64 a, u64 b) { return operate<u16>(a, b); }
  __device__ u64 with_i32(u64 a, u64 b) { return operate<i32>(a, b); }
  __device__ u64 with_u32(u64 a, u64 b) { return operate<u32>(a, b); }
  __device__ u64 with_i64(u64 a, u64 b) { return operate<i64>(a, b); }
  __device__ u64 with_u64(u64 a, u64 b) { return operate<u64>(a, b); }
  __device__ u64 with_bool(u64 a, u64 b) {
    const bool x = a & 1, y = b & 2, z = a > b;
    return (x ^ y) + 2 * (x < y) + 4 * (x == z) + 8 * (x ? y : z) + 16 * u64(-i64(y)) + u64(float(z) * 64);
  }
)

// The optimiser replaces these loops with closed forms in 33, 65 and more bits.
HOST_AND_DEVICE(odd_widths,
  template <class T, int Power> __device__ u64 power_sum(T count, T start) {
    T sum = start;
    for (T i = 0; i < count; ++i) sum += T(Power == 1 ? i : Power == 2 ? u64(i) * i : u64(i) * i * i);
    return sum;
  }
  __device__ u64 sum8(u64 a, u64 b) { return power_sum<u8, 1>(u8(a), u8(b)) + power_sum<u8, 2>(u8(b), 0); }
  __device__ u64 sum16(u64 a, u64 b) { return power_sum<u16, 1>(u16(a % 999), u16(b)) + power_sum<u16, 3>(u16(b % 99), 0); }
  __device__ u64 sum32(u64 a, u64 b) { return power_sum<u32, 1>(a % 1000, u32(b)) + power_sum<u32, 2>(b % 2000, 0); }
  __device__ u64 sum64(u64 a, u64 b) { return power_sum<u64, 1>(a % 1000, b) + power_sum<u64, 3>(b % 500, 0); }
  __device__ u64 three_bytes(u64 a, u64 b) {
    struct __attribute__((packed)) Odd { u32 x : 24; i64 y : 40; u64 z : 56; } odd[2] = {};
    odd[a & 1].x = u32(a);
    odd[b & 1].y = i64(b);
    odd[0].z = a * b;
    return odd[1].x + u64(odd[1].y) / 3 + u64(odd[b >> 1 & 1].z);
  }
  __device__ u64 wide_product(u64 a, u64 b) {
    const __uint128_t product = __uint128_t(a) * b + a;
    const __int128_t signed_product = __int128_t(i64(a)) * i64(b);
    return u64(product >> 64) ^ u64(product >> b % 128) ^ u64(signed_product >> 70) ^ (signed_product < __int128_t(a));
  }
)

// The optimiser turns these into intrinsics, which each target must then supply.
HOST_AND_DEVICE(idioms,
  __device__ u64 rotates(u64 a, u64 b) {
    const u32 x = u32(a), n = b & 31; const u8 y = u8(a); const u16 z = u16(a);
    return (x << n | x >> (-n & 31)) + (a >> (b & 63) | a << (-b & 63)) + u8(y << 3 | y >> 5) + u16(z << 5 | z >> 11) + (a << 13 | b >> 51);
  }
  __device__ u64 saturates(u64 a, u64 b) {
    const u32 x = u32(a), y = u32(b);
    const i32 sum = i16(a) + i16(b), difference = i8(a) - i8(b);
    return (x + y < x ? ~0u : x + y) + (a > b ? a - b : 0) + u64(sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum) +
           u64(difference > 127 ? 127 : difference < -128 ? -128 : difference);
  }
  template <class T> __device__ u64 overflow(T x, T y) {
    T sum, difference, product;
    const u64 flags = __builtin_add_overflow(x, y, &sum) + 2 * __builtin_sub_overflow(x, y, &difference) + 4 * __builtin_mul_overflow(x, y, &product);
    return flags + 8 * (u64(sum) ^ u64(difference) ^ u64(product));
  }
  __device__ u64 overflows(u64 a, u64 b) {
    return overflow(a, b) + 3 * overflow(i64(a), i64(b)) + 5 * overflow(u32(a), u32(b)) + 7 * overflow(i32(a), i32(b)) + 11 * overflow(i8(a), i8(b));
  }
  __device__ u64 counts_bits(u64 a, u64 b) {
    u32 ones = 0, length = 0;
    for (u64 x = a; x != 0; x &= x - 1) ++ones;
    for (u16 x = u16(b); x != 0; x >>= 1) ++length;
    return ones + 100 * length + 10000 * (b ? __builtin_ctzll(b) + 64 * __builtin_clzll(b) : 0) + (u64(__builtin_popcount(u8(a))) << 40);
  }
  __device__ u64 reverses(u64 a, u64 b) {
    u8 x = u8(b);
    x = u8(x >> 4 | x << 4);
    x = u8((x & 0xCC) >> 2 | (x & 0x33) << 2);
    x = u8((x & 0xAA) >> 1 | (x & 0x55) << 1);
    return __builtin_bswap64(a) + __builtin_bswap32(u32(b)) + __builtin_bswap16(u16(a)) + x;
  }
  __device__ u64 three_way(u64 a, u64 b) {
    return u64((a > b) - (a < b)) + 4 * u64(i32(a) < i32(b) ? -1 : i32(a) != i32(b));
  }
)

// An optimiser would turn these loops into vector reductions and searches.
HOST_AND_DEVICE(short_loops,
  __device__ u64 narrow_reductions(u64 a, u64 b) {
    u8 parity = u8(b);
    u16 total = u16(b);
    for (u32 i = 0, n = a % 40; i < n; ++i) parity ^= u8(i * i + a);
    for (u32 i = 0, n = b % 40; i < n; ++i) total ^= u16(i * a);
    return parity + 256 * total;
  }
  __device__ u64 first_match(u64 a, u64 b) {
    for (u32 i = 0; i < 32; ++i) if (u8(a * i) == u8(b)) return i;
    return 99;
  }
)

// NVIDIA's assembler can turn high(a * b) * c into high(a * c) * b, where a and c don't change in a loop.
HOST_AND_DEVICE(high_halves,
  __device__ u64 scaled_high_half(u64 a, u64 b) {
    const i64 factor = i32(b);
    for (u32 i = 0, n = b % 7; i < n; ++i) if (u32(i32(a) * factor >> 32) % 3 == 0) a = a * 31 + 1;
    return a;
  }
)

// NVIDIA's Vulkan compiler has got these wrong where it knew the operand to be 16 bits wide.
HOST_AND_DEVICE(narrow_operands,
  __device__ u64 swapped_after_branch(u64 a, u64 b) {
    u16 list[5] = {1, 2, u16(a)};
    u32 x = u32(b);
    for (u32 round = 0; round < a % 3; ++round) list[(b + round) % 5] += u16(a >> 16);
    x += __builtin_bswap32(u16(x));
    return 3 * x + (u64(__builtin_bswap32(list[b % 5])) << 32);
  }
  __device__ u64 counted_after_branch(u64 a, u64 b) {
    i16 list[5] = {-1, i16(b), i16(a), i16(~a)};
    for (u32 round = 0; round < a % 3; ++round) list[(b + round) % 5] ^= i16(a >> 16);
    return a % 5 == 0 ? b : __builtin_popcountll(u16(list[b % 5])) + 100 * __builtin_popcount(u16(b));
  }
  __device__ u64 added_in_loops(u64 a, u64 b) {
    u8 sum = u8(a);
    for (u8 outer = 0; outer < 4; ++outer) {
      for (u32 inner = 0; inner < 5 && u32(b) != 0 && u32(a) % 3 != 0; ++inner) sum += 1;
    }
    return sum;
  }
)

HOST_AND_DEVICE(magnitudes,
  __device__ u64 converted_magnitude(u64 a, u64) {
    const i32 x = i32(a);
    const float size = float(x < 0 ? -u32(x) : u32(x));
    return u64(i64(x < 0 ? -size : size));
  }
)

// No product here is both inexact and added to, so that contraction can't change a result.
HOST_AND_DEVICE(floats,
  template <class T> __device__ u64 bits(T x) { u64 result = 0; memcpy(&result, &x, sizeof x); return result; }
  template <class T> __device__ u64 rounds(u64 a, u64 b) {
    const T x = T(i64(a)) / 1024, y = T(b | 1);
    return bits(x + y) ^ bits(x - y) * 3 ^ bits(x * y) * 5 ^ bits(x / y) * 7 ^ bits(-y) * 11;
  }
  __device__ u64 with_float(u64 a, u64 b) { return rounds<float>(a, b); }
  __device__ u64 with_double(u64 a, u64 b) { return rounds<double>(a, b); }
  __device__ u64 converts(u64 a, u64 b) {
    const double x = double(i32(a)) / 8;
    return bits(float(x)) + bits(double(float(u32(b)))) + u64(i64(x)) + u64(i32(x)) + u64(double(b >> 1)) + u32(float(u16(b)) / 4) +
           u64(i8(float(i8(a)) / 2)) + bits(float(i16(b))) + bits(double(u8(a)));
  }
  __device__ u64 compares(u64 a, u64 b) {
    const double values[] = {0.0, -0.0, 1.5, -2, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
    const double x = values[a % 7], y = values[b % 7];
    const float p = float(x), q = float(y);
    return (x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * !(x > y) + 32 * (x != x) + 64 * (p >= q) + 128 * !(p < q) +
           256 * (p < q || p > q) + 512 * (p + q != p + q) + 1024 * (p == 0 && 1 / p < 0);
  }
)
// clang-format on

TEST_CASE("integer arithmetic of every width") {
  compare_with_host(widths, {NAMED(with_i8), NAMED(with_u8), NAMED(with_i16), NAMED(with_u16), NAMED(with_i32),
                             NAMED(with_u32), NAMED(with_i64), NAMED(with_u64), NAMED(with_bool)});
}

TEST_CASE("integers of odd widths, as loop sums and bit-fields make them") {
  compare_with_host(odd_widths,
                    {NAMED(sum8), NAMED(sum16), NAMED(sum32), NAMED(sum64), NAMED(three_bytes), NAMED(wide_product)});
}

TEST_CASE("loops that invite vector reductions") {
  compare_with_host(short_loops, {NAMED(narrow_reductions), NAMED(first_match)});
}

TEST_CASE("the high half of a product may be multiplied again") {
  compare_with_host(high_halves, {NAMED(scaled_high_half)});
}

// Bundles hold PTX for the oldest architecture, which the suite itself never runs.
TEST_CASE("PTX for no architecture unpacks a product in the way that ptxas gets wrong") {
  for (const char* target : {"cuda", "cuda:sm_80", "cuda:sm_90"}) {
    INFO(std::string(target));
    const std::string ptx = compile_to_text(high_halves, "scaled_high_half", target, PK_FORMAT_ASSEMBLY);
    CHECK(ptx.find("shr.u64") != std::string::npos);
    for (const char* unpacking : {"mov.b64 {", "mov.b64 \t{"}) CHECK(ptx.find(unpacking) == std::string::npos);
  }
}

TEST_CASE("byte swaps and bit counts of 16-bit values, after a branch") {
  compare_with_host(narrow_operands, {NAMED(swapped_after_branch), NAMED(counted_after_branch)});
}

TEST_CASE("unrolled additions to a byte all count") { compare_with_host(narrow_operands, {NAMED(added_in_loops)}); }

TEST_CASE("the magnitude of the lowest integer converts as an unsigned number") {
  compare_with_host(magnitudes, {NAMED(converted_magnitude)});
}

TEST_CASE("a loop sum keeps the bit that its closed form carries") {
  const Module module = compile(R"(
    template <class T> __global__ void sum(T count, T* out) { T s = 0; for (T i = 0; i < count; ++i) s += i; *out = s; })",
                                {.instantiations = {"sum<u32>"}});
  const Buffer<u32> out(1);
  module.run("sum<u32>", {1, 1}, 100001u, out);
  check_values(out, {u32(100001ull * 100000 / 2)});
}

TEST_CASE("rotations, saturation, overflow checks and bit counts") {
  compare_with_host(idioms, {NAMED(rotates), NAMED(saturates), NAMED(overflows), NAMED(counts_bits), NAMED(reverses),
                             NAMED(three_way)});
}

TEST_CASE("floats and doubles round, convert and compare as on the host") {
  compare_with_host(floats, {NAMED(with_float), NAMED(with_double), NAMED(converts), NAMED(compares)});
}

TEST_CASE("a remainder has the sign of its dividend") {
  const Module module = compile(R"(
    __global__ void remainders(int* x, const int* y) { x[threadIdx.x] %= y[threadIdx.x]; }
    __global__ void by_constant(int* x) { x[threadIdx.x] %= 768; })");
  const std::vector<int> dividends = {-1, -5, -768, -769, -1000, -1, 7, -7};
  const Buffer x(dividends), y(dividends);
  module.run("remainders", {1, 8}, x, Buffer<int>({768, 768, 768, 768, 768, 3, -3, -3}));
  check_values(x, {-1, -5, 0, -1, -232, -1, 1, -1});
  module.run("by_constant", {1, 8}, y);
  check_values(y, {-1, -5, 0, -1, -232, -1, 7, -7});
}

TEST_CASE("a double function is computed in double") {
  const Buffer<double> x({1.0, 1.0});
  compile("__global__ void k(double* x) { x[0] = atan2(x[0], x[1]); }").run("k", {1, 1}, x);
  CHECK(x.read()[0] == doctest::Approx(0.7853981633974483).epsilon(2e-16));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
