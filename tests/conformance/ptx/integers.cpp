// PTX's instructions on integers and bits.
#include "conformance/ptx/instructions.hpp"

namespace pk::test::ptx {
namespace {

TEST_SUITE_BEGIN("ptx");

const IntegerType s32 = integer_type("s32");

u64 bit(u64 value, u64 position) { return value >> position & 1; }
i128 distance(i128 a, i128 b) { return a < b ? b - a : a - b; }

// The product of two 64-bit numbers may not fit a signed one of 128 bits.
i128 high_half(const IntegerType& type, u64 a, u64 b) {
  return static_cast<__uint128_t>(type.value(a)) * type.value(b) >> type.bits;
}

Instructions arithmetic(const IntegerType& type) {
  const std::string name = type.name;
  const std::string two = type.kinds(3);
  const std::string three = type.kinds(4);
  const auto v = [type](u64 raw) { return type.value(raw); };
  return {
      INSTRUCTION("add." + name, two, a + b),
      INSTRUCTION("sub." + name, two, a - b),
      INSTRUCTION("mul.lo." + name, two, a * b),
      INSTRUCTION("mul.hi." + name, two, high_half(type, a, b)),
      INSTRUCTION("mad.lo." + name, three, a * b + c),
      INSTRUCTION("mad.hi." + name, three, high_half(type, a, b) + c),
      INSTRUCTION("sad." + name, three, distance(v(a), v(b)) + c),
      INSTRUCTION("div." + name, two, b == 0 ? unspecified : v(a) / v(b)),
      INSTRUCTION("rem." + name, two, b == 0 ? unspecified : v(a) % v(b)),
      INSTRUCTION("min." + name, two, std::min(v(a), v(b))),
      INSTRUCTION("max." + name, two, std::max(v(a), v(b))),
      INSTRUCTION("shr." + name, type.kinds(2) + "r", v(a) >> std::min<u64>(b, 64)),
      INSTRUCTION("setp.lt." + name, "p" + type.kinds(2), v(a) < v(b)),
      INSTRUCTION("setp.ge.xor." + name, "p" + type.kinds(2) + "p", (v(a) >= v(b)) ^ c),
      INSTRUCTION("set.le.u32." + name, "r" + type.kinds(2), v(a) <= v(b) ? ~0U : 0),
      INSTRUCTION("set.gt.and.f32." + name, "r" + type.kinds(2) + "p", v(a) > v(b) && c != 0 ? 0x3f800000 : 0),
      INSTRUCTION("slct." + name + ".s32", two + "r", s32.value(c) >= 0 ? a : b),
  };
}

Instructions words(const IntegerType& type) {
  const std::string name = type.name;
  const auto v = [type](u64 raw) { return type.value(raw); };
  const IntegerType half{"", 16, type.is_signed};
  const IntegerType low24{"", 24, type.is_signed};
  const std::string half_name = name.substr(0, 1) + "16";
  const auto each_half = [half](u64 a, u64 b, auto operation) -> u64 {
    return u16(operation(half.value(a), half.value(b))) | u32(operation(half.value(a >> 16), half.value(b >> 16)))
                                                              << 16;
  };
  return {
      INSTRUCTION("mul.wide." + name, "lrr", v(a) * v(b)),
      INSTRUCTION("mad.wide." + name, "lrrl", v(a) * v(b) + c),
      INSTRUCTION("mul.wide." + half_name, "rhh", half.value(a) * half.value(b)),
      INSTRUCTION("mad.wide." + half_name, "rhhr", half.value(a) * half.value(b) + c),
      INSTRUCTION("mul24.lo." + name, "rrr", low24.value(a) * low24.value(b)),
      INSTRUCTION("mad24.hi." + name, "rrrr", (low24.value(a) * low24.value(b) >> 16) + c),
      INSTRUCTION("add." + half_name + "x2", "rrr", each_half(a, b, std::plus())),
      INSTRUCTION("max." + half_name + "x2", "rrr", each_half(a, b, std::ranges::max)),
      INSTRUCTION("szext.clamp." + name, "rrr",
                  b == 0 ? 0 : IntegerType{"", u32(std::min<u64>(b, 32)), type.is_signed}.value(a)),
      INSTRUCTION("szext.wrap." + name, "rrr", b % 32 == 0 ? 0 : IntegerType{"", u32(b % 32), type.is_signed}.value(a)),
  };
}

TEST_CASE("PTX's integer arithmetic") {
  Instructions all{
      INSTRUCTION("add.sat.s32", "rrr", s32.clamp(s32.value(a) + s32.value(b))),
      INSTRUCTION("sub.sat.s32", "rrr", s32.clamp(s32.value(a) - s32.value(b))),
      INSTRUCTION("mad.hi.sat.s32", "rrrr", s32.clamp((s32.value(a) * s32.value(b) >> 32) + s32.value(c))),
      INSTRUCTION("abs.s32", "rr", distance(s32.value(a), 0)),
      INSTRUCTION("abs.s64", "ll", distance(i64(a), 0)),
      INSTRUCTION("neg.s16", "hh", -a),
      INSTRUCTION("min.relu.s32", "rrr", std::max(std::min(i32(a), i32(b)), 0)),
      INSTRUCTION("setp.eq.b32", "prr", a == b),
      INSTRUCTION("setp.ne.or.b64", "pllp", a != b || c != 0),
      INSTRUCTION("setp.lo.u32", "prr", a < b),
      INSTRUCTION("setp.ls.u16", "phh", a <= b),
      INSTRUCTION("setp.hi.u64", "pll", a > b),
      INSTRUCTION("setp.hs.u32", "prr", a >= b),
      INSTRUCTION("{ .reg .pred p, q; setp.lt.and.u32 p|q, %1, %2, 1; selp.u32 %0, 5, 9, q; }", "rrr", a < b ? 9 : 5),
      INSTRUCTION("selp.b64", "lllp", c != 0 ? a : b),
  };
  for (const char* name : {"s16", "u16", "s32", "u32", "s64", "u64"}) add(all, arithmetic(integer_type(name)));
  for (const char* name : {"s32", "u32"}) add(all, words(integer_type(name)));
  compare_instructions(all, integer_operands());
}

TEST_CASE("PTX's carry flag") {
  Instructions all;
  for (const IntegerType& type : {integer_type("u32"), integer_type("u64")}) {
    const auto chain = [&](const std::string& first, const std::string& second) {
      return "{ .reg ." + type.name + " low; " + first + "." + type.name + " low, %1, %2" +
             (first.starts_with("mad") ? ", %3; " : "; ") + second + "." + type.name + " %0, %3, low" +
             (second.starts_with("mad") ? ", %1; }" : "; }");
    };
    const auto carry = [type](u64 a, u64 b) -> u64 { return (type.value(a) + type.value(b)) >> type.bits; };
    const std::string kinds = type.kinds(4);
    add(all, {
                 INSTRUCTION(chain("add.cc", "addc"), kinds, c + (a + b) + carry(a, b)),
                 INSTRUCTION(chain("sub.cc", "subc"), kinds, c - (a - b) - (a < b)),
                 INSTRUCTION(chain("sub.cc", "addc"), kinds, c + (a - b) + (a >= b)),
                 INSTRUCTION(chain("add.cc", "subc"), kinds, c - (a + b) - 1 + carry(a, b)),
                 INSTRUCTION(chain("mad.lo.cc", "madc.lo"), kinds, c * (a * b + c) + a + carry(a * b, c)),
                 INSTRUCTION(chain("mad.hi.cc", "addc.cc"), kinds,
                             c + high_half(type, a, b) + c + carry(high_half(type, a, b), c)),
             });
  }
  all.push_back(INSTRUCTION("{ .reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %3, 0xffffffff; addc.u32 %0, 0, 0; }",
                            "rrrr", (c + 0xffffffff + ((a + b) >> 32)) >> 32));
  compare_instructions(all, integer_operands());
}

u64 extract(const IntegerType& type, u64 a, u64 position, u64 length) {
  const u64 top = type.bits - 1;
  const u64 sign = type.is_signed && length != 0 ? bit(a, std::min(position + length - 1, top)) : 0;
  u64 result = 0;
  for (u64 i = 0; i <= top; ++i) result |= (i < length && position + i <= top ? bit(a, position + i) : sign) << i;
  return result;
}

u64 insert(u64 field, u64 base, u64 position, u64 length) {
  for (u64 i = 0; i < length && position + i < 64; ++i)
    base ^= (bit(base, position + i) ^ bit(field, i)) << (position + i);
  return base;
}

u64 top_bit(const IntegerType& type, u64 a, bool as_shift) {
  for (int i = static_cast<int>(type.bits) - 1; i >= 0; --i) {
    if (bit(a, i) != (type.value(a) < 0)) return as_shift ? type.bits - 1 - i : i;
  }
  return ~0U;
}

u64 reversed(u64 a, unsigned bits) {
  u64 result = 0;
  for (unsigned i = 0; i < bits; ++i) result = result << 1 | bit(a, i);
  return result;
}

u64 permute(u64 a, u64 b, const std::function<u64(u64)>& selector_for) {
  u64 result = 0;
  for (u64 byte = 0; byte < 4; ++byte) {
    const u64 selector = selector_for(byte);
    const u64 chosen = (b << 32 | a) >> selector % 8 * 8 & 0xff;
    result |= (selector < 8 ? chosen : bit(chosen, 7) * 0xff) << byte * 8;
  }
  return result;
}

// The manual defines the 64-bit forms only for positions and lengths under 256.
Instructions fields(const IntegerType& type) {
  const std::string plain = "b" + std::to_string(type.bits);
  const std::string one = type.kinds(1);
  Instructions all{
      INSTRUCTION("bfe." + type.name, one + one + "rr",
                  type.bits == 64 && (b | c) > 255 ? unspecified : extract(type, a, b & 0xff, c & 0xff)),
      INSTRUCTION("bfind." + type.name, "r" + one, top_bit(type, a, false)),
      INSTRUCTION("bfind.shiftamt." + type.name, "r" + one, top_bit(type, a, true)),
  };
  if (type.is_signed) return all;
  add(all, {
               INSTRUCTION(
                   "{ .reg .b32 p, n; and.b32 p, %3, 0xff; bfe.u32 n, %3, 1, 8; bfi." + plain + " %0, %1, %2, p, n; }",
                   type.kinds(3) + "r", insert(a, b, c & 0xff, c >> 1 & 0xff)),
               INSTRUCTION("popc." + plain, "r" + one, std::popcount(a)),
               INSTRUCTION("clz." + plain, "r" + one, type.bits - std::bit_width(a)),
               INSTRUCTION("brev." + plain, one + one, reversed(a, type.bits)),
           });
  return all;
}

TEST_CASE("PTX's logic, shifts and fields") {
  Instructions all{
      INSTRUCTION("and.pred", "ppp", a & b),
      INSTRUCTION("or.pred", "ppp", a | b),
      INSTRUCTION("xor.pred", "ppp", a ^ b),
      INSTRUCTION("not.pred", "pp", !a),
      INSTRUCTION("shf.l.clamp.b32", "rrrr", (b << 32 | a) << std::min<u64>(c, 32) >> 32),
      INSTRUCTION("shf.l.wrap.b32", "rrrr", (b << 32 | a) << c % 32 >> 32),
      INSTRUCTION("shf.r.clamp.b32", "rrrr", (b << 32 | a) >> std::min<u64>(c, 32)),
      INSTRUCTION("shf.r.wrap.b32", "rrrr", (b << 32 | a) >> c % 32),
      INSTRUCTION("bmsk.clamp.b32", "rrr", insert(~0ULL, 0, a, b)),
      INSTRUCTION("bmsk.wrap.b32", "rrr", insert(~0ULL, 0, a % 32, b % 32)),
      INSTRUCTION("lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | ~0xaa & 0xff;", "rrrr", (a & b) | ~c),
      INSTRUCTION("lop3.b32 %0, %1, %2, %3, 0x96;", "rrrr", a ^ b ^ c),
      INSTRUCTION("lop3.b32 %0, %1, %2, %3, 202;", "rrrr", (a & b) | (~a & c)),
      INSTRUCTION("prmt.b32", "rrrr", permute(a, b, [=](u64 i) { return c >> 4 * i & 15; })),
      INSTRUCTION("prmt.b32.f4e", "rrrr", permute(a, b, [=](u64 i) { return c % 4 + i; })),
      INSTRUCTION("prmt.b32.b4e", "rrrr", permute(a, b, [=](u64 i) { return (c % 4 - i) % 8; })),
      INSTRUCTION("prmt.b32.rc8", "rrrr", permute(a, b, [=](u64) { return c % 4; })),
      INSTRUCTION("prmt.b32.ecl", "rrrr", permute(a, b, [=](u64 i) { return std::max(i, c % 4); })),
      INSTRUCTION("prmt.b32.ecr", "rrrr", permute(a, b, [=](u64 i) { return std::min(i, c % 4); })),
      INSTRUCTION("prmt.b32.rc16", "rrrr", permute(a, b, [=](u64 i) { return c % 2 * 2 + i % 2; })),
      INSTRUCTION("fns.b32 %0, %1, 4, 1;", "rr", a >> 4 == 0 ? ~0U : 4 + std::countr_zero(a >> 4)),
      INSTRUCTION("mov.b64 %0, {%1, %2};", "lrr", a | b << 32),
      INSTRUCTION("{ .reg .b16 h<4>; mov.b64 {h0, h1, _, h3}, %1; mov.b32 %0, {h3, h1}; }", "rl",
                  a >> 48 | (a & 0xffff0000)),
  };
  for (const IntegerType& type : {integer_type("b16"), integer_type("b32"), integer_type("b64")}) {
    add(all, {
                 INSTRUCTION("and." + type.name, type.kinds(3), a & b),
                 INSTRUCTION("or." + type.name, type.kinds(3), a | b),
                 INSTRUCTION("xor." + type.name, type.kinds(3), a ^ b),
                 INSTRUCTION("not." + type.name, type.kinds(2), ~a),
                 INSTRUCTION("cnot." + type.name, type.kinds(2), a == 0),
                 INSTRUCTION("shl." + type.name, type.kinds(2) + "r", b < 64 ? a << b : 0),
             });
  }
  for (const char* name : {"s32", "u32", "s64", "u64"}) add(all, fields(integer_type(name)));
  compare_instructions(all, integer_operands());
}

TEST_CASE("PTX's conversions between integers") {
  Instructions all{
      INSTRUCTION("cvt.pack.sat.s16.s32", "rrr",
                  integer_type("s16").clamp(i32(a)) << 16 | u16(integer_type("s16").clamp(i32(b)))),
      INSTRUCTION("cvt.pack.sat.u8.s32.b32", "rrrr",
                  c << 16 | std::clamp(i32(a), 0, 255) << 8 | std::clamp(i32(b), 0, 255)),
      INSTRUCTION("cvt.pack.sat.s4.s32.b32", "rrrr",
                  c << 8 | (std::clamp(i32(a), -8, 7) & 15) << 4 | (std::clamp(i32(b), -8, 7) & 15)),
  };
  const auto names = {"s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64"};
  for (const char* to_name : names) {
    for (const char* from_name : names) {
      const IntegerType to = integer_type(to_name);
      const IntegerType from = integer_type(from_name);
      const std::string types = to.name + "." + from.name;
      const std::string kinds = to.kinds(1) + from.kinds(1);
      all.push_back(INSTRUCTION("cvt." + types, kinds, to.value(from.value(a))));
      const auto fits = [&](i128 far) { return to.clamp(from.clamp(far)) == from.clamp(far); };
      if (!fits(i128{1} << 64) || !fits(-(i128{1} << 64)))
        all.push_back(INSTRUCTION("cvt.sat." + types, kinds, to.clamp(from.value(a))));
    }
  }
  compare_instructions(all, integer_operands());
}

// `types` has the first letters of the types of the result and of the two sources.
u64 on_lanes(unsigned bits, std::string_view types, u64 a, u64 b, const u64* sum, bool saturates,
             i128 (*operation)(i128, i128)) {
  const auto type = [&](size_t index) { return IntegerType{"", bits, types[index] == 's'}; };
  u64 result = sum != nullptr ? *sum : 0;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    i128 lane = operation(type(1).value(a >> shift), type(2).value(b >> shift));
    if (saturates) lane = type(0).clamp(lane);
    result += sum != nullptr ? lane : IntegerType{"", bits, false}.value(lane) << shift;
  }
  return result;
}

TEST_CASE("PTX's video instructions and dot products") {
  const std::vector<std::pair<std::string, i128 (*)(i128, i128)>> operations{
      {"vadd", [](i128 a, i128 b) { return a + b; }},
      {"vsub", [](i128 a, i128 b) { return a - b; }},
      {"vabsdiff", distance},
      {"vmin", [](i128 a, i128 b) { return std::min(a, b); }},
      {"vmax", [](i128 a, i128 b) { return std::max(a, b); }}};
  const auto product = [](i128 a, i128 b) { return a * b; };
  const auto average = [](i128 a, i128 b) { return (a + b >= 0 ? a + b + 1 : a + b) >> 1; };
  const auto is_less = [](i128 a, i128 b) -> i128 { return a < b; };
  Instructions all{
      INSTRUCTION("dp4a.u32.u32", "rrrr", on_lanes(8, "uuu", a, b, &c, false, product)),
      INSTRUCTION("dp4a.s32.u32", "rrrr", on_lanes(8, "ssu", a, b, &c, false, product)),
      INSTRUCTION("dp2a.lo.u32.s32", "rrrr", c + u16(a) * i8(b) + u16(a >> 16) * i8(b >> 8)),
      INSTRUCTION("dp2a.hi.s32.s32", "rrrr", c + i16(a) * i8(b >> 16) + i16(a >> 16) * i8(b >> 24)),
      INSTRUCTION("vavrg4.s32.s32.s32", "rrrr", on_lanes(8, "sss", a, b, nullptr, false, average)),
      INSTRUCTION("vavrg2.u32.u32.u32", "rrrr", on_lanes(16, "uuu", a, b, nullptr, false, average)),
      INSTRUCTION("vset4.s32.u32.lt", "rrrr", on_lanes(8, "usu", a, b, nullptr, false, is_less)),
      INSTRUCTION("vset2.u32.s32.lt.add", "rrrr", on_lanes(16, "uus", a, b, &c, false, is_less)),
      INSTRUCTION("vset.s32.u32.ge", "rrr", s32.value(a) >= i128{b}),
      INSTRUCTION("vshr.u32.u32.u32.clamp.add", "rrrr", (a >> std::min<u64>(b, 32)) + c),
      INSTRUCTION("vshl.u32.u32.u32.clamp.add", "rrrr", (a << std::min<u64>(b, 32)) + c),
      INSTRUCTION("vshr.s32.s32.u32.wrap", "rrr", s32.value(a) >> b % 32),
      INSTRUCTION("vmin.s32.s32.s32.min", "rrrr", std::min({i32(a), i32(b), i32(c)})),
      INSTRUCTION("vmax.u32.u32.u32.max", "rrrr", std::max({a, b, c})),
      INSTRUCTION("vadd.s32.s32.s32.sat.max", "rrrr", std::max(s32.clamp(s32.value(a) + s32.value(b)), s32.value(c))),
      INSTRUCTION("vadd.s32.s32.u32 %0, %1.b2, %2.h1;", "rrr", i8(a >> 16) + (b >> 16)),
      INSTRUCTION("vmad.s32.u32.s32 %0, %1.h0, %2.b3, %3;", "rrrr", u16(a) * i8(b >> 24) + c),
  };
  for (const auto& named : operations) {
    const std::string name = named.first;
    const auto operation = named.second;
    add(all, {
                 INSTRUCTION(name + ".u32.u32.u32.add", "rrrr", on_lanes(32, "uuu", a, b, &c, false, operation)),
                 INSTRUCTION(name + ".s32.s32.u32.sat", "rrr", on_lanes(32, "ssu", a, b, nullptr, true, operation)),
                 INSTRUCTION(name + "2.s32.s32.s32.sat", "rrrr", on_lanes(16, "sss", a, b, nullptr, true, operation)),
                 INSTRUCTION(name + "4.u32.s32.u32", "rrrr", on_lanes(8, "usu", a, b, nullptr, false, operation)),
                 INSTRUCTION(name + "4.u32.u32.u32.add", "rrrr", on_lanes(8, "uuu", a, b, &c, false, operation)),
             });
  }
  compare_instructions(all, integer_operands());
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::ptx
