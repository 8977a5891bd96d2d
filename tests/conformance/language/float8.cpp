// The 8-bit floats, against a search for the nearest among all their values.
#include "conformance/language/matrix_numbers.hpp"

namespace pk::test::matrices {
namespace {

TEST_SUITE_BEGIN("language");

struct Float8 : Number {
  const char* interpretation;
  unsigned largest;

  bool is_infinite(unsigned code) const { return exponent_bits == 5 && code % 128 == largest + 1; }
  double exact(unsigned code) const {
    if (is_infinite(code)) return code < 128 ? HUGE_VAL : -HUGE_VAL;
    return code % 128 > largest ? NAN : static_cast<double>(value(code));
  }

  // The code after the largest counts as the number that it would be if the format went on.
  unsigned nearest(double x, bool saturates) const {
    if (std::isnan(x)) return 0x7f;
    unsigned low = 0;
    for (unsigned step = 64; step != 0; step /= 2)
      low += low + step <= largest && value(low + step) <= std::fabs(x) ? step : 0;
    const long double middle = (value(low) + value(low + 1)) / 2;
    const unsigned code = low + (std::fabs(x) > middle || (std::fabs(x) == middle && low % 2 != 0));
    return (saturates ? std::min(code, largest) : code) | (std::signbit(x) ? 0x80 : 0);
  }

  std::string preamble() const {
    const std::string name = ptx;
    return "#include <cuda_fp8.h>\nusing One = __nv_fp8_" + name + "; using Two = __nv_fp8x2_" + name +
           "; using Four = __nv_fp8x4_" + name + "; constexpr auto format = " + interpretation + ";\n";
  }
};

const std::array<Float8, 2> formats{{{e4m3, "__NV_E4M3", 0x7e}, {e5m2, "__NV_E5M2", 0x7b}}};

double small_value(const Number& type, unsigned code) {
  const unsigned infinity = ((1U << type.exponent_bits) - 1) << type.fraction_bits();
  if (code % 0x8000 < infinity) return static_cast<double>(type.value(code));
  return code % 0x8000 > infinity ? NAN : code < 0x8000 ? HUGE_VAL : -HUGE_VAL;
}

TEST_CASE("every 16-bit float rounds to the nearest 8-bit one") {
  for (const Float8& format : formats) {
    INFO(std::string(format.ptx));
    const Module module(format.preamble() + R"(
      __global__ void k(unsigned* out) {
        const unsigned short i = blockIdx.x * blockDim.x + threadIdx.x;
        const __half x = __ushort_as_half(i);
        const __nv_bfloat16 y = __ushort_as_bfloat16(i);
        out[2 * i] = __nv_cvt_halfraw_to_fp8(x, __NV_NOSAT, format) | One(x).__x << 8 |
                     __nv_cvt_bfloat16raw_to_fp8(y, __NV_NOSAT, format) << 16 | One(y).__x << 24;
        out[2 * i + 1] = (__nv_cvt_halfraw2_to_fp8x2(__half2(x, 1), __NV_NOSAT, format) & 0xff) |
                         (Two(__half2(1, x)).__x & 0xff00) |
                         __nv_cvt_bfloat16raw2_to_fp8x2(__nv_bfloat162(y, 0), __NV_NOSAT, format) << 16 |
                         Four(__nv_bfloat162(0, 0), __nv_bfloat162(0, y)).__x;
      })");
    const Buffer<uint32_t> out(2 << 16);
    module.run("k", {256, 256}, out);
    const std::vector<uint32_t> codes = out.read();
    int wrong = 0;
    for (size_t bits = 0; bits < 1 << 16; ++bits) {
      const double x = small_value(f16, bits);
      const double y = small_value(bf16, bits);
      const uint32_t expected = format.nearest(x, false) | format.nearest(x, true) << 8 |
                                format.nearest(y, false) << 16 | format.nearest(y, true) << 24;
      wrong += codes[2 * bits] != expected || codes[2 * bits + 1] != expected;
    }
    CHECK(wrong == 0);
  }
}

// Each value of the format, each point half way between two, and their neighbours.
template <class Float>
void check_wide(const Float8& format, const std::string& name) {
  std::vector<Float> values{NAN, -NAN, INFINITY, -INFINITY, std::numeric_limits<Float>::max()};
  for (unsigned code = 0; code <= format.largest; ++code) {
    for (const long double point : {format.value(code), (format.value(code) + format.value(code + 1)) / 2}) {
      for (const Float x : {static_cast<Float>(point), static_cast<Float>(-point)})
        values.insert(values.end(), {x, std::nextafter(x, Float{0}), std::nextafter(x, 2 * x + 1)});
    }
  }
  const Module module(format.preamble() + "#define FROM(rest) __nv_cvt_" + name + "##rest\nusing T = " + name +
                      "; using T2 = " + name + "2; using T4 = " + name + "4;" + R"(
    __global__ void k(const T* in, unsigned* out) {
      const T x = in[blockIdx.x];
      out[2 * blockIdx.x] = FROM(_to_fp8)(x, __NV_NOSAT, format) | One(x).__x << 8 |
                            FROM(2_to_fp8x2)(T2{-x, x}, __NV_NOSAT, format) << 16;
      out[2 * blockIdx.x + 1] = Four(T4{x, 1, -x, 3}).__x;
    })");
  const Buffer<uint32_t> out(2 * values.size());
  module.run("k", {static_cast<uint32_t>(values.size()), 1}, Buffer(values), out);
  std::vector<uint32_t> expected;
  for (const Float x : values) {
    expected.push_back(format.nearest(x, false) * 0x1000001 | format.nearest(x, true) << 8 |
                       format.nearest(-x, false) << 16);
    expected.push_back(format.nearest(x, true) | format.nearest(1, true) << 8 | format.nearest(-x, true) << 16 |
                       format.nearest(3, true) << 24);
  }
  CHECK(out.read() == expected);
}

TEST_CASE("floats and doubles round to 8 bits once") {
  for (const Float8& format : formats) {
    INFO(std::string(format.ptx));
    check_wide<float>(format, "float");
    if (has_feature(PK_FEATURE_FLOAT64)) check_wide<double>(format, "double");
  }
}

TEST_CASE("every 8-bit float widens exactly, and converts to and from integers") {
  struct Results {
    std::array<float, 4> floats;
    uint32_t half;
    int32_t byte, unsigned_short, whole, truth;
    uint32_t from_integer;
  };
  for (const Float8& format : formats) {
    const Module module(format.preamble() + R"(
      static_assert(sizeof(One) == 1 && alignof(Two) == 2 && alignof(Four) == 4 && __is_trivial(Four));
      struct Results { float floats[4]; unsigned half; int byte, unsigned_short, whole, truth; unsigned from_integer; };
      __global__ void k(void* out) {
        const int i = threadIdx.x;
        One x; Two two; Four four;
        x.__x = i; two.__x = i << 8; four.__x = i << 16;
        static_cast<Results*>(out)[i] = {{float(x), float(__nv_bfloat16(x)), float2(two).y, float4(four).z},
                                         __half_as_ushort(__half(x)), (signed char)x, (unsigned short)x, int(x), bool(x),
                                         One((i - 128) * (i - 128) * (i - 128)).__x};
      })");
    const Buffer<Results> out(256);
    module.run("k", {1, 256}, out);
    const std::vector<Results> all = out.read();
    for (unsigned code = 0; code < all.size(); ++code) {
      INFO(std::string(format.ptx), " ", code);
      const double x = format.exact(code);
      const auto is_x = [&](double y) {
        return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
      };
      const auto whole = [&](double least, double most) {
        return std::isnan(x) ? 0 : std::clamp(std::trunc(x), least, most);
      };
      const Results& got = all[code];
      CHECK(std::ranges::all_of(got.floats, is_x));
      CHECK(is_x(small_value(f16, got.half)));
      CHECK(got.byte == whole(INT8_MIN, INT8_MAX));
      CHECK(got.unsigned_short == whole(0, UINT16_MAX));
      CHECK(got.whole == whole(INT32_MIN, INT32_MAX));
      CHECK(got.truth == (x != 0));
      CHECK(got.from_integer == format.nearest(std::pow(code - 128.0, 3), true));
    }
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::matrices
