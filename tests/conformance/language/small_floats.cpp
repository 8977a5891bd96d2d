// __half and __nv_bfloat16, against exact arithmetic that is then rounded once.
#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

struct Small : FloatFormat {
  const char* type;
  const char* name;

  long double value(u64 bits) const {
    const int exponent = int(bits % 0x8000) >> (digits - 1);
    const int fraction = int(bits) & ((1 << (digits - 1)) - 1);
    const int significand = exponent == 0 ? 2 * fraction : fraction + (1 << (digits - 1));
    const long double special = fraction == 0 ? HUGE_VALL : NAN;
    const long double magnitude =
        exponent > 2 * max_exponent ? special : std::ldexp(significand, exponent - max_exponent - (digits - 1));
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }

  // What the device should give for `exact`, widened to float.
  u64 result(long double exact, const Mode& mode = modes[0]) const {
    return may_flush(exact) ? unspecified : bits_of(float(round(exact, mode)));
  }

  // X, Y and Z are the low bits of the operands, and P, Q and R are pairs of them.
  std::string preamble() const {
    return std::string("\n#include <cuda_bf16.h>\nusing Small = ") + type + "; using Pair = " + type + "2;" + R"(
      #define X __builtin_bit_cast(Small, u16(a))
      #define Y __builtin_bit_cast(Small, u16(b))
      #define Z __builtin_bit_cast(Small, u16(c))
      #define P Pair(Z, X)
      #define Q Pair(X, Y)
      #define R Pair(Y, Z)
      __device__ u64 bits_of(float value);
      __device__ u64 bits_of(Small value) { return bits_of(float(value)); }
    )";
  }

  std::vector<Operands> operands() const {
    const u64 one = u64(max_exponent) << (digits - 1);
    const u64 infinity = u64(2 * max_exponent + 1) << (digits - 1);
    std::vector<Operands> all =
        operands_from({0, 0x8000, 1, 0x8003, one, one + 1, one | 0x8000, one - 1, one + 0x140, infinity - 1,
                       (infinity - 1) | 0x8000, infinity, infinity | 0x8000, 0x7fff},
                      1500);
    // Products that are ties, which only a tiny addend decides, and one that an addend brings back in range.
    const u64 one_and_a_half = one + (1 << (digits - 2));
    for (const u64 tiny : {0x400, 0x8400}) all.push_back({one + 1 + (14 << (digits - 1)), one_and_a_half, tiny});
    all.push_back({infinity - 1, one_and_a_half, (infinity - 1) | 0x8000});
    std::erase_if(all, [&](const Operands& three) {
      return std::ranges::any_of(three, [&](u64 x) { return may_flush(value(x)); });
    });
    return all;
  }
};

const std::array<Small, 2> formats = {{{{11, 15}, "__half", "half"}, {{8, 127}, "__nv_bfloat16", "bfloat16"}}};

long double exact_multiply_add(long double a, long double b, long double c) {
  const long double sum = a * b + c;
  return sum == a * b && c != 0 && std::isfinite(sum) ? std::nextafter(sum, c * HUGE_VALL) : sum;
}

// The functions for which the sign of zero counts.
long double least(long double a, long double b) {
  return a == b && std::signbit(b) ? b : (a == b ? a : std::fmin(a, b));
}
long double saturated(long double x) { return x > 0 ? std::min(x, 1.0L) : 0; }

#define X format.value(a)
#define Y format.value(b)
#define Z format.value(c)
#define ROUNDED(device, exact) EXPRESSION(device, format.result(exact))

TEST_CASE("16-bit arithmetic rounds once") {
  for (const Small& format : formats) {
    INFO(std::string(format.type));
    compare(
        format.preamble(),
        {
            ROUNDED("X", X),
            ROUNDED("X + Y", X + Y),
            ROUNDED("X - Y", X - Y),
            ROUNDED("X * Y", X * Y),
            ROUNDED("X / Y", X / Y),
            ROUNDED("-X", -X),
            ROUNDED("__habs(X)", std::fabs(X)),
            ROUNDED("__hmin(X, Y)", least(X, Y)),
            ROUNDED("__hmax(X, Y)", -least(-X, -Y)),
            ROUNDED("__hmin_nan(X, Y)", std::isunordered(X, Y) ? NAN : least(X, Y)),
            ROUNDED("hsqrt(X)", std::sqrt(X)),
            ROUNDED("hfloor(X)", std::floor(X)),
            ROUNDED("hrint(X)", std::rint(X)),
            ROUNDED("hrcp(X)", 1 / X),
            ROUNDED("__habs(__hadd_sat(X, Y))", saturated(X + Y)),
            ROUNDED("[&] { Small x = X; x++; return x; }()", X + 1),
            ROUNDED("[&] { Small x = X; x -= 2.5f; return x; }()", X - 2.5),
            ROUNDED("(P + Q).y", X + Y),
            ROUNDED("__hsub2(P, Q).x", Z - X),
            ROUNDED("__high2float(P * Q)", X * Y),
            ROUNDED("__low2float(__lowhigh2highlow(P / Q))", X / Y),
            EXPRESSION("__hfma(X, Y, Z)", may_flush(X * Y) ? unspecified : format.result(exact_multiply_add(X, Y, Z))),
            EXPRESSION("__hfma2(P, Q, R).y",
                       may_flush(X * Y) ? unspecified : format.result(exact_multiply_add(X, Y, Z))),
            EXPRESSION("__hadd_rn(__hmul_rn(Z, Y), X)",
                       may_flush(Z * Y) ? unspecified : format.result(format.round(Z * Y) + X)),
            EXPRESSION("X * 3.0f", float(X) * 3.0f),
            EXPRESSION("(X < Y) + 2 * (X >= Y) + 4 * (X == Y) + 8 * (X != Y)",
                       (X < Y) + 2 * (X >= Y) + 4 * (X == Y) + 8 * (X != Y)),
            EXPRESSION("__hne(X, Y) + 2 * __hgtu(X, Y)", std::islessgreater(X, Y) + 2 * !(X <= Y)),
            EXPRESSION("__hisnan(X) + 2 * __hisinf(X)", std::isnan(X) + (std::isinf(X) ? (X < 0 ? -2 : 2) : 0)),
            EXPRESSION("__hlt2(P, Q).y", X < Y ? 1.0f : 0.0f),
            EXPRESSION("__hgt2_mask(P, Q)", (Z > X ? 0xffffu : 0) | (X > Y ? 0xffff0000u : 0)),
            EXPRESSION("__hble2(P, Q)", Z <= X && X <= Y),
        },
        format.operands());
  }
}

TEST_CASE("16-bit floats convert in each rounding mode") {
  for (const Small& format : formats) {
    INFO(std::string(format.type));
    const std::string name = format.name;
    // A number near X, often within a float's last place of a tie.
    const auto near = [=](u64 a, u64 b) {
      return double(X) * (1 + std::ldexp(1, -format.digits) * (b % 3) / 2 + (i8(b >> 8) >> 6) * 0x1p-30);
    };
    std::vector<Expression> expressions = {
        EXPRESSION("int(X)", to_integer<i32>(float(X), modes[1])),
        EXPRESSION("u8(X)", to_integer<u8>(float(X), modes[1])),
        ROUNDED("Small(i32(b) >> c % 32)", i32(b) >> c % 32),
        ROUNDED("__double2" + name +
                    "(double(X) * (1 + ldexp(1, -Small::__pk_digits) * (b % 3) / 2 + (i8(b >> 8) >> 6) * 0x1p-30))",
                near(a, b)),
        // One above a tie, by a bit that a float can't hold.
        ROUNDED("__ll2" + name + "_rn((257ll << c % 40) + 1)", (257ll << c % 40) + 1),
    };
    for (const Mode& mode : modes) {
      const std::string to = name + mode.suffix;
      expressions.insert(
          expressions.end(),
          {
              EXPRESSION("__float2" + to + "(__uint_as_float(b))", format.result(std::bit_cast<float>(u32(b)), mode)),
              EXPRESSION("__float2" + to + "(float(X) * 1.5f)", format.result(float(X) * 1.5f, mode)),
              EXPRESSION("__ll2" + to + "(i64(b) >> c % 64)", format.result(i64(b) >> c % 64, mode)),
              EXPRESSION("__ushort2" + to + "(b)", format.result(u16(b), mode)),
              EXPRESSION("__" + name + "2short" + mode.suffix + "(X)", to_integer<i16>(float(X), mode)),
              EXPRESSION("__" + name + "2ull" + mode.suffix + "(X)", to_integer<u64>(float(X), mode)),
          });
    }
    compare(format.preamble(), expressions, format.operands());
  }
}

TEST_CASE("16-bit floats are parameters, constants, shared and atomic") {
  const Module module = compile(R"(
    #include <cuda_bf16.h>
    __constant__ half weights[2] = {1.5f, 2};
    template <class Small, class Pair> __device__ void count(Small* counts, float* out) {
      __shared__ alignas(4) Small shared[4];
      if (threadIdx.x < 4) shared[threadIdx.x] = 0;
      __syncthreads();
      atomicAdd(shared + threadIdx.x % 2, 1);
      atomicAdd((Pair*)shared + 1, Pair(1, 2));
      atomicAdd(counts + threadIdx.x % 3, 1);
      __syncthreads();
      volatile Small* result = shared;
      if (threadIdx.x < 4) out[threadIdx.x] = result[threadIdx.x];
    }
    __global__ void run(half scale, half* halves, nv_bfloat16* brains, float* out) {
      count<half, half2>(halves, out);
      count<nv_bfloat16, nv_bfloat162>(brains, out + 4);
      const half sent = __shfl_xor_sync(~0u, weights[threadIdx.x % 2] * scale, 1);
      if (threadIdx.x < 2) out[8 + threadIdx.x] = sent;
      if (threadIdx.x == 0) out[10] = hexp2(scale) + h2log2(half2(1, 16)).y;
    })");
  const Buffer<u16> halves(4);
  const Buffer<u16> brains(4);
  const Buffer<float> out(11);
  const u16 three = 0x4200;
  module.run("run", {1, 96}, pk_arg_bytes(&three, 2), halves, brains, out);
  check_values(out, {48, 48, 96, 192, 48, 48, 96, 192, 6, 4.5, 12});
  // 32, three times.
  check_values(halves, {0x5000, 0x5000, 0x5000, 0});
  check_values(brains, {0x4200, 0x4200, 0x4200, 0});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language
