// Operands that C++ leaves undefined, and for which CUDA has an answer. The expected values follow
// the PTX manual's `cvt`, `shl` and `shr`, and the instructions that nvcc picks for each cast.
#include <bit>
#include <cmath>
#include <limits>

#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

template <class Integer>
Integer saturated(long double x, bool from_double) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(x)) return from_double || sizeof(Integer) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
  return x >= Limits::max() ? Limits::max() : x <= Limits::min() ? Limits::min() : Integer(x);
}

// To i8, u8, i16, u16, i32, u32, i64 and u64. Only the classes of 16-bit floats saturate in narrow types.
void add_conversions(std::vector<u64>& results, long double x, bool from_double, bool is_class = false) {
  const i32 whole = saturated<i32>(x, from_double);
  const u32 natural = saturated<u32>(x, from_double);
  if (is_class) {
    results.insert(results.end(), {u64(saturated<i8>(x, false)), saturated<u8>(x, false), u64(saturated<i16>(x, false)),
                                   saturated<u16>(x, false)});
  } else {
    results.insert(results.end(), {u64(i8(whole)), u8(natural), u64(i16(whole)), u16(natural)});
  }
  results.insert(results.end(), {u64(whole), natural, u64(saturated<i64>(x, false)), saturated<u64>(x, false)});
}

const Module& conversion_kernels() {
  static const Module module = compile(
      R"(
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    #define CONVERT(x) \
      *out++ = i8(x); *out++ = u8(x); *out++ = i16(x); *out++ = u16(x); \
      *out++ = i32(x); *out++ = u32(x); *out++ = i64(x); *out++ = u64(x);
    template <class Stored, class Float> __global__ void convert(const Stored* in, u64* out) {
      const Float x = in[global_id()];
      out += 8 * global_id();
      CONVERT(x)
    }
    __device__ void convert_argument(u64*& out, float x) { CONVERT(x) }
    __global__ void fold(u64* out) {
      CONVERT(3e10f) CONVERT(NAN) CONVERT(-2.f) CONVERT(300.f) CONVERT(-1e30) CONVERT(double(NAN))
      convert_argument(out, -INFINITY);
      const u8 narrow = u8(300.f);
      const i64 table[] = {i64(NAN), i32(double(NAN)), i16(70000.f), narrow};
      for (const i64 value : table) *out++ = value;
    }
    __global__ void round_down(const float* in, u64* out) {
      const float x = in[global_id()];
      out += 4 * global_id();
      out[0] = __float2int_rd(x); out[1] = __float2uint_rd(x); out[2] = __float2ll_rd(x); out[3] = __float2ull_rd(x);
    })",
      {.instantiations = {"convert<float, float>", "convert<double, double>", "convert<float, _Float16>",
                          "convert<float, __half>", "convert<float, __nv_bfloat16>"}});
  return module;
}

template <class Float>
std::vector<Float> edge_values() {
  std::vector<Float> values{0, NAN, INFINITY, 0.75, 2, 300.5, 70000, 3e10, 1e30};
  for (const int bits : {7, 8, 15, 16, 31, 32, 63, 64}) {
    const Float power = std::ldexp(Float(1), bits);
    values.insert(values.end(), {power, std::nextafter(power, Float(0)), std::nextafter(power, 2 * power)});
  }
  for (const Float value : std::vector(values)) values.push_back(-value);
  return values;
}

template <class Float>
void check_conversions(const char* kernel, const std::vector<Float>& values, bool is_class = false) {
  INFO(std::string(kernel));
  std::vector<u64> expected;
  for (const Float value : values) add_conversions(expected, value, sizeof(Float) == 8, is_class);
  const Buffer<u64> out(expected.size());
  conversion_kernels().run(kernel, {1, u32(values.size())}, Buffer(values), out);
  check_values(out, expected);
}

TEST_CASE("casts from floats to integers give CUDA's values") {
  check_conversions("convert<float, float>", edge_values<float>());
  if (has_feature(PK_FEATURE_FLOAT64)) check_conversions("convert<double, double>", edge_values<double>());
  // Both 16-bit formats hold these exactly.
  const std::vector<float> small{NAN, INFINITY, -INFINITY, 1.5, -2, 128, 300, -300, 32768, 49152, -49152};
  check_conversions("convert<float, _Float16>", small);
  check_conversions("convert<float, __half>", small, true);
  check_conversions("convert<float, __nv_bfloat16>", small, true);
}

TEST_CASE("casts from constant floats to integers give the same") {
  std::vector<u64> expected;
  for (const float value : {3e10f, NAN, -2.f, 300.f}) add_conversions(expected, value, false);
  for (const double value : {-1e30, double(NAN)}) add_conversions(expected, value, true);
  add_conversions(expected, -INFINITY, false);
  expected.insert(expected.end(), {u64(INT64_MIN), u64(INT32_MIN), 70000 - 65536, 300 - 256});
  const Buffer<u64> out(expected.size());
  conversion_kernels().run("fold", {1, 1}, out);
  check_values(out, expected);
}

TEST_CASE("the rounding conversions saturate like casts") {
  const std::vector<float> values = edge_values<float>();
  std::vector<u64> expected;
  for (const float value : values) {
    const float x = std::floor(value);
    expected.insert(expected.end(), {u64(saturated<i32>(x, false)), saturated<u32>(x, false),
                                     u64(saturated<i64>(x, false)), saturated<u64>(x, false)});
  }
  const Buffer<u64> out(expected.size());
  conversion_kernels().run("round_down", {1, u32(values.size())}, Buffer(values), out);
  check_values(out, expected);
}

// One bit at a time.
template <class T>
u64 shifted(u64 value, u32 count, bool left) {
  T result = T(value);
  for (u32 step = 0; step < std::min(count, 200U); ++step) result = left ? result << 1 : result >> 1;
  return u64(result);
}

TEST_CASE("a shift by the width or more shifts out all bits") {
  compare_with_host(
      R"(
    __device__ u64 left32(u64 a, u64 b) { return u32(a) << u32(b); }
    __device__ u64 right32(u64 a, u64 b) { return u32(a) >> u32(b); }
    __device__ u64 signed32(u64 a, u64 b) { return i32(a) >> i32(b); }
    __device__ u64 digit(u64 a, u64 b) { return u32(a) >> u32(b) & 255; }
    __device__ u64 left64(u64 a, u64 b) { return a << b; }
    __device__ u64 near64(u64 a, u64 b) { return a >> b % 70; }
    __device__ u64 signed64(u64 a, u64 b) { return i64(a) >> u32(b); }
    __device__ u64 right128(u64 a, u64 b) { return __int128(i64(a)) >> u32(b); }
    __device__ u32 low_bits(int count) { return (1u << count) - 1; }
    __device__ u64 folded(u64 a, u64 b) { return a & low_bits(32) & low_bits(b % 2 != 0 ? 40 : 8); }
    template <int count> struct Mask { static __device__ u32 get() { const u32 mask = (1u << count) - 1; return mask; } };
    __device__ u64 literal(u64 a, u64) { return (a & Mask<32>::get()) + (1ull << 64) + (-8 >> 33); }
    __device__ u64 zeros(u64 a, u64 b) { return __builtin_clz(a) * 100 + __builtin_ctzll(b); })",
      {{"left32", [](u64 a, u64 b) { return shifted<u32>(a, b, true); }},
       {"right32", [](u64 a, u64 b) { return shifted<u32>(a, b, false); }},
       {"signed32", [](u64 a, u64 b) { return shifted<i32>(a, b, false); }},
       {"digit", [](u64 a, u64 b) { return shifted<u32>(a, b, false) & 255; }},
       {"left64", [](u64 a, u64 b) { return shifted<u64>(a, b, true); }},
       {"near64", [](u64 a, u64 b) { return shifted<u64>(a, b % 70, false); }},
       {"signed64", [](u64 a, u64 b) { return shifted<i64>(a, b, false); }},
       {"right128", [](u64 a, u64 b) { return shifted<i64>(a, b, false); }},
       {"folded", [](u64 a, u64 b) -> u64 { return b % 2 != 0 ? u32(a) : u8(a); }},
       {"literal", [](u64 a, u64) { return u64(u32(a)) - 1; }},
       {"zeros", [](u64 a, u64 b) -> u64 { return std::countl_zero(u32(a)) * 100 + std::countr_zero(b); }}});
}

// In a wider type, nothing overflows.
template <class T>
u64 quotient(u64 a, u64 b) {
  return T(b) == 0 ? T(-1) : T(__int128(T(a)) / T(b));
}

template <class T>
u64 remainder(u64 a, u64 b) {
  return T(b) == 0 ? T(-1) : T(__int128(T(a)) % T(b));
}

TEST_CASE("integer division by zero sets all bits, and the lowest integer by -1 wraps") {
  std::string source = R"(
    __device__ __int128 wide(u64 a) { return __int128(a) << 64; }
    __device__ u64 div128(u64 a, u64 b) { return wide(a) / i64(b % 3 - 1) >> 64; }
    __device__ u64 rem128(u64 a, u64 b) { return (unsigned __int128)a % b; }
    __device__ int divide(int a, int b) { return a / b; }
    __device__ u64 folded(u64 a, u64) { return divide(a, 0) + u32(INT_MIN / -1) + (7 % 0 + 1); })";
  for (const std::string type : {"i8", "u16", "i32", "u32", "i64", "u64"}) {
    for (const auto& [name, symbol] : {std::pair{"div_", " / "}, {"rem_", " % "}}) {
      source += "\n__device__ u64 " + (name + type) + "(u64 a, u64 b) { return " + type + "(" + type + "(a)" + symbol +
                type + "(b)); }";
    }
  }
  compare_with_host(source.c_str(), {{"div_i8", quotient<i8>},
                                     {"rem_i8", remainder<i8>},
                                     {"div_u16", quotient<u16>},
                                     {"rem_u16", remainder<u16>},
                                     {"div_i32", quotient<i32>},
                                     {"rem_i32", remainder<i32>},
                                     {"div_u32", quotient<u32>},
                                     {"rem_u32", remainder<u32>},
                                     {"div_i64", quotient<i64>},
                                     {"rem_i64", remainder<i64>},
                                     {"div_u64", quotient<u64>},
                                     {"rem_u64", remainder<u64>},
                                     {"div128", [](u64 a, u64 b) { return quotient<i64>(a, b % 3 - 1); }},
                                     {"rem128", remainder<u64>},
                                     {"folded", [](u64, u64) -> u64 { return 0x7fffffff; }}});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
