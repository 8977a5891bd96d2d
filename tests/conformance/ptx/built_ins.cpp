// Clang's __nvvm built-ins, and the device functions that came with newer toolkits.
#include "conformance/ptx/instructions.hpp"

namespace pk::test::ptx {
namespace {

TEST_SUITE_BEGIN("ptx");

TEST_CASE("Clang's built-ins for NVIDIA's instructions") {
  const auto real = [](u64 x) { return static_cast<float>(i16(x)) / 8; };
  compare("__device__ float real(u64 x) { return i16(x) / 8.f; }",
          {
              EXPRESSION("__nvvm_mulhi_i(a, b)", i32(i64{i32(a)} * i32(b) >> 32)),
              EXPRESSION("__nvvm_mulhi_ull(a, b)", u64(__uint128_t{a} * b >> 64)),
              EXPRESSION("__nvvm_mul24_ui(a, b)", u32((a & 0xffffff) * (b & 0xffffff))),
              EXPRESSION("__nvvm_sad_ui(a, b, c)", u32(std::max<u32>(a, b) - std::min<u32>(a, b) + c)),
              EXPRESSION("__nvvm_prmt(a, b, 0x1054)", u32(u16(b) | a << 16)),
              EXPRESSION("__nvvm_f2i_rm(real(a))", i32(std::floor(real(a)))),
              EXPRESSION("__nvvm_f2ull_rp_ftz(real(a))", u64(std::max(std::ceil(real(a)), 0.0F))),
              EXPRESSION("__nvvm_ui2f_rz(a)", float(FloatFormat{24, 127}.round(u32(a), modes[1]))),
              EXPRESSION("__nvvm_floor_f(real(a)) + __nvvm_round_f(real(b))", std::floor(real(a)) + std::rint(real(b))),
              EXPRESSION("__nvvm_saturate_f(real(a))", std::clamp(real(a), 0.0F, 1.0F)),
              EXPRESSION("__nvvm_fabs_f(real(a))", std::fabs(real(a))),
              EXPRESSION("__nvvm_fmax_ftz_nan_f(real(a), real(b))", std::max(real(a), real(b))),
              EXPRESSION("__nvvm_mul_rp_f(real(a), real(b))",
                         float(FloatFormat{24, 127}.round(1.0L * real(a) * real(b), modes[3]))),
              EXPRESSION("__nvvm_fma_rn_ftz_f(real(a), real(b), 1)", std::fma(real(a), real(b), 1.0F)),
              EXPRESSION("__nvvm_sqrt_rn_f(u16(a))", std::sqrt(float(u16(a)))),
              EXPRESSION("__builtin_bit_cast(u32, __nvvm_ff2f16x2_rn(1, -2))", 0x3c00c000),
              EXPRESSION("__nvvm_d2i_hi(__nvvm_lohi_i2d(a, b & 0xfffff))", b & 0xfffff),
              EXPRESSION("__nv_bswap16(a)", u16(u8(a) << 8 | u8(a >> 8))),
              EXPRESSION("__nv_bswap32(0x01020304 ^ u8(a))", u32(0x04030201 ^ a << 24)),
              EXPRESSION("__nv_bswap64(a) >> 56", u8(a)),
          },
          integer_operands());
}

using Combination = std::function<i128(i128, i128, i128)>;

Expression on_each_lane(const std::string& call, const IntegerType& lane, const Combination& combine) {
  return {"u32(" + call + ")", [=](u64 a, u64 b, u64 c) {
            u64 result = 0;
            for (unsigned shift = 0; shift < 32; shift += lane.bits) {
              const i128 value = combine(lane.value(a >> shift), lane.value(b >> shift), lane.value(c >> shift));
              result |= IntegerType{"", lane.bits, false}.value(value) << shift;
            }
            return result;
          }};
}

TEST_CASE("the DPX functions") {
  Instructions all;
  for (const std::string extreme : {"min", "max"}) {
    const auto pick = [is_least = extreme == "min"](i128 a, i128 b) { return (a < b) == is_least ? a : b; };
    for (const std::string type : {"s32", "u32", "s16x2", "u16x2"}) {
      const IntegerType lane = integer_type(type);
      const auto with_relu = [&](const std::string& name, const std::string& operands, const Combination& combine) {
        if (lane.is_signed) {
          all.push_back(on_each_lane(name + "_relu" + operands, lane,
                                     [=](i128 a, i128 b, i128 c) { return std::max<i128>(combine(a, b, c), 0); }));
        }
        if (operands == "(a, b, c)") all.push_back(on_each_lane(name + operands, lane, combine));
      };
      const Combination of_two = [=](i128 a, i128 b, i128) { return pick(a, b); };
      with_relu("__vi" + extreme + "_" + type, "(a, b)", of_two);
      with_relu("__vi" + extreme + "3_" + type, "(a, b, c)",
                [=](i128 a, i128 b, i128 c) { return pick(pick(a, b), c); });
      with_relu("__viadd" + extreme + "_" + type, "(a, b, c)",
                [=](i128 a, i128 b, i128 c) { return pick(lane.value(a + b), c); });
      const std::string choice = "[&] { bool high = false, low; const u32 chosen = __vib" + extreme + "_" + type +
                                 (lane.bits == 16 ? "(a, b, &high, &low)" : "(a, b, &low)") + "; return ";
      all.push_back(on_each_lane(choice + "chosen; }()", lane, of_two));
      all.push_back(
          on_each_lane(choice + "high << 16 | low; }()", lane, [=](i128 a, i128 b, i128) { return pick(a, b) == a; }));
    }
  }
  compare("", all, integer_operands());
}

TEST_CASE("nvcc's atomic functions with an order and a scope") {
  const char* source = R"(
    __global__ void run(int* words, float* real) {
      const int i = threadIdx.x;
      __nv_atomic_add(words, i, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
      __nv_atomic_min(words + 1, -i, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_BLOCK);
      __nv_atomic_or(words + 2, 1 << i % 8, __NV_ATOMIC_SEQ_CST);
      __nv_atomic_sub(words + 3, __nv_atomic_fetch_add(words + 4, 1, __NV_ATOMIC_ACQ_REL), __NV_ATOMIC_RELAXED);
      __nv_atomic_xor(words + 5, __nv_atomic_exchange_n(words + 6, 6, __NV_ATOMIC_ACQUIRE), __NV_ATOMIC_RELAXED);
      __nv_atomic_add(real, 0.5f, __NV_ATOMIC_RELAXED);
      int seen = __nv_atomic_load_n(words + 7, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_CLUSTER);
      while (!__nv_atomic_compare_exchange_n(words + 7, &seen, seen + 2, true, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_RELAXED)) {}
      __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE);
      __nv_atomic_store_n(words + 8, 9, __NV_ATOMIC_RELEASE);
    })";
  const Buffer<i32> words(std::vector<i32>(9));
  const Buffer<float> real(std::vector{0.0F});
  compile(source).run("run", {1, 40}, words, real);
  check_values(words, {780, -39, 255, -780, 40, 6, 6, 80, 9});
  check_values(real, {20.0F});
  const std::string text = compile_to(source, "cuda:sm_90", PK_FORMAT_ASSEMBLY);
  for (const char* instruction : {"atom.release.cta.min.s32", "atom.acq_rel.sys.add"})
    CHECK(text.find(instruction) != std::string::npos);
}

// The host's own conversions round correctly.
TEST_CASE("conversions between floats and 128-bit integers") {
  using u128 = __uint128_t;
  const auto wide = [](u64 a, u64 b, u64 c) { return (u128{a} << 64 | b) >> c % 128; };
  const auto real = [](u64 a, u64 b) { return std::ldexp(static_cast<double>(i64(a) >> 11), int(b % 100) - 20); };
  const auto mixed = [](u128 x) { return u64(x >> 64) * 3 + u64(x); };
  const auto saturated = [](long double x, bool is_signed) -> u128 {
    const long double end = is_signed ? 0x1p127L : 0x1p128L;
    if (x >= end) return ~u128{0} >> is_signed;
    return is_signed ? static_cast<i128>(std::max(x, -end)) : static_cast<u128>(std::max(x, 0.0L));
  };
  const char* preamble = R"(
    using u128 = unsigned __int128;
    __device__ u128 wide(u64 a, u64 b, u64 c) { return (u128(a) << 64 | b) >> c % 128; }
    __device__ double real(u64 a, u64 b) { return ldexp(double(i64(a) >> 11), int(b % 100) - 20); }
    __device__ u64 mixed(u128 x) { return u64(x >> 64) * 3 + u64(x); })";
  compare(preamble,
          {
              EXPRESSION("float(wide(a, b, c))", float(wide(a, b, c))),
              EXPRESSION("double(wide(a, b, c))", double(wide(a, b, c))),
              EXPRESSION("float(__int128(-wide(a, b, c)))", float(i128(-wide(a, b, c)))),
              EXPRESSION("double(__int128(-wide(a, b, c)))", double(i128(-wide(a, b, c)))),
              EXPRESSION("mixed(__int128(real(a, b)))", mixed(saturated(real(a, b), true))),
              EXPRESSION("mixed(u128(real(a, b)))", mixed(saturated(real(a, b), false))),
              EXPRESSION("mixed(__int128(float(real(a, b))))", mixed(saturated(float(real(a, b)), true))),
              EXPRESSION("mixed(u128(float(real(a, b))))", mixed(saturated(float(real(a, b)), false))),
          },
          integer_operands());
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::ptx
