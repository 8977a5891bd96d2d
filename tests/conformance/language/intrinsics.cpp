// Integer, bit and packed intrinsics, against plain loops and wider arithmetic on the host.
#include <algorithm>
#include <limits>

#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

std::vector<Operands> integer_operands() {
  return operands_from({0, 1, 5, 31, 32, 33, 0x7f80ff01, 0x7fff8000, 0x800000, 0x7fffffff, 0x80000000, 0xffffffff,
                        1ull << 32, 1ull << 63, ~0ull},
                       200);
}

u64 reversed(u64 bits, int width) {
  u64 result = 0;
  for (int i = 0; i < width; ++i) result = result << 1 | (bits >> i & 1);
  return result;
}

u32 permuted(u64 bytes, u32 selector) {
  const auto source = std::bit_cast<std::array<u8, 8>>(bytes);
  return std::bit_cast<u32>(std::array{source[selector & 7], source[selector >> 4 & 7], source[selector >> 8 & 7],
                                       source[selector >> 12 & 7]});
}

u32 nth_set_bit(u32 mask, u32 base, int offset) {
  std::vector<u32> found;
  for (u32 bit = 0; bit < 32; ++bit) {
    const bool in_reach = offset == 0 ? bit == base : (offset > 0 ? bit >= base : bit <= base);
    if ((mask >> bit & 1) != 0 && in_reach) found.insert(offset > 0 ? found.end() : found.begin(), bit);
  }
  const size_t index = std::max(std::abs(offset), 1) - 1;
  return index < found.size() ? found[index] : ~0u;
}

u64 joined(u64 low, u64 high) { return high << 32 | u32(low); }
i64 low_24_bits(u64 x) { return i64(x & 0x7fffff) - i64(x & 0x800000); }

TEST_CASE("integer and bit intrinsics") {
  __extension__ using u128 = unsigned __int128;
  __extension__ using i128 = __int128;
  compare("",
          {
              EXPRESSION("__popc(a)", std::popcount(u32(a))),
              EXPRESSION("__popcll(a)", std::popcount(a)),
              EXPRESSION("__clz(a)", std::countl_zero(u32(a))),
              EXPRESSION("__clzll(a)", std::countl_zero(a)),
              EXPRESSION("__ffs(a)", (std::countr_zero(u32(a)) + 1) % 33),
              EXPRESSION("__ffsll(a)", (std::countr_zero(a) + 1) % 65),
              EXPRESSION("__brev(a)", reversed(a, 32)),
              EXPRESSION("__brevll(a)", reversed(a, 64)),
              EXPRESSION("__fns(a, b % 32, int(c % 15) - 7)", nth_set_bit(a, b % 32, int(c % 15) - 7)),
              EXPRESSION("__byte_perm(a, b, c)", permuted(joined(a, b), c)),
              EXPRESSION("__funnelshift_l(a, b, c)", joined(a, b) << c % 32 >> 32),
              EXPRESSION("__funnelshift_r(a, b, c)", u32(joined(a, b) >> c % 32)),
              EXPRESSION("__funnelshift_lc(a, b, c)", joined(a, b) << std::min(u32(c), 32u) >> 32),
              EXPRESSION("__funnelshift_rc(a, b, c)", u32(joined(a, b) >> std::min(u32(c), 32u))),
              EXPRESSION("__mul24(a, b)", i32(low_24_bits(a) * low_24_bits(b))),
              EXPRESSION("__umul24(a, b)", u32(a % (1 << 24) * (b % (1 << 24)))),
              EXPRESSION("__mulhi(a, b)", i128(i32(a)) * i32(b) >> 32),
              EXPRESSION("__umulhi(a, b)", u128(u32(a)) * u32(b) >> 32),
              EXPRESSION("__mul64hi(a, b)", i128(i64(a)) * i64(b) >> 64),
              EXPRESSION("__umul64hi(a, b)", u128(a) * b >> 64),
              EXPRESSION("__hadd(a, b)", (i64(i32(a)) + i32(b)) >> 1),
              EXPRESSION("__rhadd(a, b)", (i64(i32(a)) + i32(b) + 1) >> 1),
              EXPRESSION("__uhadd(a, b)", (u64(u32(a)) + u32(b)) / 2),
              EXPRESSION("__urhadd(a, b)", (u64(u32(a)) + u32(b) + 1) / 2),
              EXPRESSION("__sad(a, b, c)", u32(std::abs(i64(i32(a)) - i32(b)) + c)),
              EXPRESSION("__usad(a, b, c)", u32(std::abs(i64(u32(a)) - u32(b)) + c)),
              EXPRESSION("__double2hiint(__hiloint2double(a & ~0x100000, b))", i32(a & ~0x100000)),
              EXPRESSION("__double2loint(__hiloint2double(a & ~0x100000, b))", i32(b)),
          },
          integer_operands());
}

TEST_CASE("min, max and abs follow CUDA's overloads") {
  compare(
      "",
      {
          EXPRESSION("min(i32(a), i32(b))", std::min(i32(a), i32(b))),
          EXPRESSION("max(i32(a), u32(b))", std::max(u32(a), u32(b))),
          EXPRESSION("min(size_t(a), long(b))", std::min(a, b)),
          EXPRESSION("max(i64(a), i64(b))", std::max(i64(a), i64(b))),
          EXPRESSION("min(i8(a), u16(b))", std::min<int>(i8(a), u16(b))),
          EXPRESSION("umin(a, b) + ullmax(a, b) + llmin(a, b)",
                     std::min(u32(a), u32(b)) + std::max(a, b) + std::min(i64(a), i64(b))),
          EXPRESSION("max(float(i16(a)), b % 2 ? NAN : 1.5f)", b % 2 ? float(i16(a)) : std::max(float(i16(a)), 1.5f)),
          EXPRESSION("min(float(i16(a)), 0.1)", std::min<double>(i16(a), 0.1)),
          EXPRESSION("max(0, i16(a) / 4.0f)", std::max(0.0f, i16(a) / 4.0f)),
          EXPRESSION("min(i64(a), 7)", std::min(i64(a), i64{7})),
          EXPRESSION("abs(i32(a))", i32(std::abs(i64(i32(a))))),
          EXPRESSION("llabs(i64(a) / 2)", std::abs(i64(a) / 2)),
          EXPRESSION("abs(i16(a) / 4.0f)", std::fabs(i16(a) / 4.0f)),
      },
      integer_operands());
}

template <class Lane>
void add_packed(std::vector<Expression>& expressions) {
  constexpr size_t count = 4 / sizeof(Lane);
  using Lanes = std::array<Lane, count>;
  const auto add = [&](const std::string& name, int (*operation)(int, int), const char* operands = "(a, b)") {
    expressions.push_back({name + std::to_string(count) + operands, [=](u64 a, u64 b, u64) {
                             auto lanes = std::bit_cast<Lanes>(u32(a));
                             for (size_t i = 0; i < count; ++i)
                               lanes[i] = operation(lanes[i], std::bit_cast<Lanes>(u32(b))[i]);
                             return u64{std::bit_cast<u32>(lanes)};
                           }});
  };
  static constexpr auto clamped = [](int x) {
    return std::clamp<int>(x, std::numeric_limits<Lane>::min(), std::numeric_limits<Lane>::max());
  };
  const std::string sign = std::is_signed_v<Lane> ? "s" : "u";
  add("__vadd" + sign + "s", [](int a, int b) { return clamped(a + b); });
  add("__vsub" + sign + "s", [](int a, int b) { return clamped(a - b); });
  add("__vavg" + sign, [](int a, int b) { return int(std::lround((a + b) / 2.0)); });
  add("__vabsdiff" + sign, [](int a, int b) { return std::abs(a - b); });
  add("__vmin" + sign, [](int a, int b) { return std::min(a, b); });
  add("__vmax" + sign, [](int a, int b) { return std::max(a, b); });
  add("__vsetlt" + sign, [](int a, int b) { return a < b ? 1 : 0; });
  add("__vcmpge" + sign, [](int a, int b) { return a >= b ? -1 : 0; });
  if (std::is_signed_v<Lane>) {
    add("__vabs", [](int a, int) { return std::abs(a); }, "(a)");
    add("__vabsss", [](int a, int) { return clamped(std::abs(a)); }, "(a)");
    add("__vnegss", [](int a, int) { return clamped(-a); }, "(a)");
  } else {
    add("__vadd", [](int a, int b) { return a + b; });
    add("__vsub", [](int a, int b) { return a - b; });
    add("__vhaddu", [](int a, int b) { return (a + b) / 2; });
    add("__vcmpeq", [](int a, int b) { return a == b ? -1 : 0; });
  }
  expressions.push_back({"__vsad" + sign + std::to_string(count) + "(a, b)", [](u64 a, u64 b, u64) {
                           u64 sum = 0;
                           for (size_t i = 0; i < count; ++i)
                             sum += std::abs(std::bit_cast<Lanes>(u32(a))[i] - std::bit_cast<Lanes>(u32(b))[i]);
                           return sum;
                         }});
}

template <class Byte>
u32 byte_dot(u64 a, u64 b) {
  return Byte(a) * Byte(b) + Byte(a >> 8) * Byte(b >> 8) + Byte(a >> 16) * Byte(b >> 16) +
         Byte(a >> 24) * Byte(b >> 24);
}

TEST_CASE("intrinsics on packed bytes and shorts") {
  std::vector<Expression> expressions = {
      EXPRESSION("__dp4a(i32(a), i32(b), i32(c))", i32(byte_dot<i8>(a, b) + c)),
      EXPRESSION("__dp4a(u32(a), u32(b), u32(c))", u32(byte_dot<u8>(a, b) + c)),
      EXPRESSION("__dp4a(make_char4(a, 2, 0, 0), make_char4(-3, b, 0, 0), 0)", -3 * i8(a) + 2 * i8(b)),
      EXPRESSION("__dp2a_lo(u32(a), u32(b), 0u)", u16(a) * u8(b) + u16(a >> 16) * u8(b >> 8)),
      EXPRESSION("__dp2a_hi(i32(a), i32(b), 0)", i16(a) * i8(b >> 16) + i16(a >> 16) * i8(b >> 24)),
  };
  add_packed<i8>(expressions);
  add_packed<u8>(expressions);
  add_packed<i16>(expressions);
  add_packed<u16>(expressions);
  compare("", expressions, integer_operands());
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language
