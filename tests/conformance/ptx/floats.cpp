// PTX's instructions on floats, against arithmetic in long double.
#include <cfenv>
#include <climits>
#include <map>

#include "conformance/ptx/instructions.hpp"

namespace pk::test::ptx {
namespace {

TEST_SUITE_BEGIN("ptx");

using Real = long double;

struct FloatType {
  std::string name;
  char kind;
  int bits;
  FloatFormat format;

  int fraction_bits() const { return format.digits - 1; }
  Real least_normal() const { return std::ldexp(1.0L, 1 - format.max_exponent); }
  bool is_denormal(Real x) const { return x != 0 && std::fabs(x) < least_normal(); }
  Real flush(Real x) const { return is_denormal(x) ? std::copysign(0.0L, x) : x; }

  Real decode(u64 raw) const {
    const u64 fraction = raw % (u64{1} << fraction_bits());
    const int exponent = static_cast<int>((raw >> fraction_bits()) % (u64{1} << (bits - format.digits)));
    const Real size = exponent > 2 * format.max_exponent
                          ? (fraction == 0 ? HUGE_VALL : NAN)
                          : std::ldexp(static_cast<Real>(fraction | u64{exponent != 0} << fraction_bits()),
                                       std::max(exponent, 1) - format.max_exponent - fraction_bits());
    return (raw >> (bits - 1) & 1) != 0 ? -size : size;
  }

  // `x` is a number of this type.
  u64 encode(Real x) const {
    const u64 sign = u64{std::signbit(x)} << (bits - 1);
    if (!std::isfinite(x)) return sign | u64(2 * format.max_exponent + 1) << fraction_bits() | u64{std::isnan(x)};
    const int exponent = std::max(x == 0 ? INT_MIN : std::ilogb(x), 1 - format.max_exponent);
    return sign + (u64(exponent + format.max_exponent - 1) << fraction_bits()) +
           static_cast<u64>(std::ldexp(std::fabs(x), fraction_bits() - exponent));
  }
};

const FloatType f16{"f16", 'H', 16, {11, 15}};
const FloatType bf16{"bf16", 'B', 16, {8, 127}};
const FloatType f32{"f32", 'f', 32, {24, 127}};
const FloatType f64{"f64", 'd', 64, {53, 1023}};

const std::array<std::string, 4> roundings{".rn", ".rz", ".rm", ".rp"};

bool has(const std::string& name, const std::string& word) {
  return (name + ".").find(word + ".") != std::string::npos;
}

const Mode& mode_of(const std::string& name) {
  for (size_t index = 1; index < roundings.size(); ++index) {
    if (name.find(roundings.at(index)) != std::string::npos) return modes.at(index);
  }
  return modes[0];
}

// Some devices flush denormal numbers. A half's are normal as floats.
bool is_unreliable(const FloatType& type, Real x) {
  return type.kind != 'H' && type.is_denormal(x) &&
         !has_feature(type.bits == 64 ? PK_FEATURE_FLOAT64_DENORMALS : PK_FEATURE_FLOAT32_DENORMALS);
}

// What the modifiers in `name` make of an exact result.
u64 finish(const FloatType& type, const std::string& name, Real exact) {
  if (is_unreliable(type, exact)) return unspecified;
  Real result = type.format.round(exact, mode_of(name));
  if (has(name, ".ftz") && (type.bits != 16 || !name.starts_with("cvt"))) {
    // The manual does not say whether the test comes before the rounding.
    if (type.is_denormal(exact) && !type.is_denormal(result) && result != 0) return unspecified;
    result = type.flush(result);
  }
  if (has(name, ".satfinite") && std::isinf(result))
    result = type.format.round(std::copysign(1e400L, result), modes[1]);
  if (has(name, ".sat")) result = result > 0 ? std::min(result, 1.0L) : 0;
  if (has(name, ".relu") && result <= 0) result = 0;
  return type.encode(result);
}

using Operation = std::function<Real(Real, Real, Real)>;

// Rounded to odd, which a second rounding to fewer bits does not spoil. An exact zero has the sign that `mode` gives
// it.
Real to_odd(const Operation& operation, const std::array<Real, 3>& x, const Mode& mode) {
  const auto rounded = [&](int direction) {
    std::fesetround(direction);
    const Real result = operation(x[0], x[1], x[2]);
    std::fesetround(FE_TONEAREST);
    return result;
  };
  const Real below = rounded(FE_DOWNWARD);
  const Real above = rounded(FE_UPWARD);
  if (!(below < above)) return &mode == &modes[2] ? below : above;
  return std::fmod(std::ldexp(below, 63 - std::ilogb(below)), 2) != 0 ? below : above;
}

// A name that ends in x2 is that of an instruction on pairs.
Expression arithmetic(const FloatType& type, const std::string& name, size_t sources, const Operation& operation) {
  const auto one = [=](u64 a, u64 b, u64 c) {
    std::array x{type.decode(a), type.decode(b), type.decode(c)};
    for (size_t index = 0; index < sources; ++index) {
      if (is_unreliable(type, x.at(index))) return unspecified;
      if (has(name, ".ftz")) x.at(index) = type.flush(x.at(index));
    }
    return finish(type, name, to_odd(operation, x, mode_of(name)));
  };
  if (!name.ends_with("x2")) return instruction(name, std::string(sources + 1, type.kind), one);
  return instruction(name, std::string(sources + 1, type.kind == 'H' ? 'X' : 'Y'), [=](u64 a, u64 b, u64 c) {
    const u64 low = one(a, b, c);
    const u64 high = one(a >> 16, b >> 16, c >> 16);
    return low == unspecified || high == unspecified ? unspecified : low | high << 16;
  });
}

Real least(Real a, Real b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }
Real most(Real a, Real b) { return -least(-a, -b); }

struct Named {
  size_t sources;
  Operation operation;
};

// By an instruction's first word.
Named operation_of(const std::string& name) {
  const auto extreme = [name](Real a, Real b, Real) -> Real {
    if (has(name, ".NaN") && std::isunordered(a, b)) return NAN;
    const auto choose = name.starts_with("min") ? least : most;
    if (!has(name, ".xorsign")) return choose(a, b);
    return std::copysign(choose(std::fabs(a), std::fabs(b)), std::signbit(a) != std::signbit(b) ? -1 : 1);
  };
  const std::map<std::string, Named> all{{"add", {2, [](Real a, Real b, Real) { return a + b; }}},
                                         {"sub", {2, [](Real a, Real b, Real) { return a - b; }}},
                                         {"mul", {2, [](Real a, Real b, Real) { return a * b; }}},
                                         {"div", {2, [](Real a, Real b, Real) { return a / b; }}},
                                         {"fma", {3, [](Real a, Real b, Real c) { return std::fma(a, b, c); }}},
                                         {"mad", {3, [](Real a, Real b, Real c) { return std::fma(a, b, c); }}},
                                         {"rcp", {1, [](Real a, Real, Real) { return 1 / a; }}},
                                         {"sqrt", {1, [](Real a, Real, Real) { return std::sqrt(a); }}},
                                         {"abs", {1, [](Real a, Real, Real) { return std::fabs(a); }}},
                                         {"neg", {1, [](Real a, Real, Real) { return -a; }}},
                                         {"copysign", {2, [](Real a, Real b, Real) { return std::copysign(b, a); }}},
                                         {"min", {2, extreme}},
                                         {"max", {2, extreme}}};
  return all.at(name.substr(0, name.find('.')));
}

Instructions arithmetic(const FloatType& type, const std::string& suffix, const std::vector<std::string>& names) {
  Instructions all;
  for (const std::string& name : names) {
    const Named named = operation_of(name);
    all.push_back(arithmetic(type, name + "." + type.name + suffix, named.sources, named.operation));
  }
  return all;
}

Instructions comparisons(const FloatType& type) {
  const std::vector<std::pair<std::string, bool (*)(Real, Real)>> orders{
      {"eq", [](Real a, Real b) { return a == b; }}, {"ne", [](Real a, Real b) { return std::islessgreater(a, b); }},
      {"lt", [](Real a, Real b) { return a < b; }},  {"le", [](Real a, Real b) { return a <= b; }},
      {"gt", [](Real a, Real b) { return a > b; }},  {"ge", [](Real a, Real b) { return a >= b; }}};
  const auto v = [type](u64 raw) { return type.decode(raw); };
  const auto checked = [=](u64 a, u64 b, u64 result) {
    return is_unreliable(type, v(a)) || is_unreliable(type, v(b)) ? unspecified : result;
  };
  const std::string two(2, type.kind);
  Instructions all{INSTRUCTION("setp.num." + type.name, "p" + two, !std::isunordered(v(a), v(b))),
                   INSTRUCTION("setp.nan." + type.name, "p" + two, std::isunordered(v(a), v(b)))};
  for (const auto& order : orders) {
    add(all, {INSTRUCTION("setp." + order.first + "." + type.name, "p" + two, checked(a, b, order.second(v(a), v(b)))),
              INSTRUCTION("set." + order.first + "u.u32." + type.name, "r" + two,
                          checked(a, b, order.second(v(a), v(b)) || std::isunordered(v(a), v(b)) ? ~0U : 0))});
  }
  return all;
}

Instructions classes(const FloatType& type) {
  const std::string kinds{'p', type.kind};
  const auto v = [type](u64 raw) { return type.decode(raw); };
  return {
      INSTRUCTION("testp.finite." + type.name, kinds, std::isfinite(v(a))),
      INSTRUCTION("testp.infinite." + type.name, kinds, std::isinf(v(a))),
      INSTRUCTION("testp.number." + type.name, kinds, !std::isnan(v(a))),
      INSTRUCTION("testp.notanumber." + type.name, kinds, std::isnan(v(a))),
      INSTRUCTION("testp.normal." + type.name, kinds, std::isfinite(v(a)) && !type.is_denormal(v(a))),
      INSTRUCTION("testp.subnormal." + type.name, kinds, type.is_denormal(v(a))),
  };
}

// Edge values in all pairs, random bits, and random numbers near 1. A 16-bit type fills both halves of a word.
std::vector<Operands> float_operands(const FloatType& type) {
  std::vector<u64> edges{1, type.encode(type.least_normal()) - 1, type.encode(HUGE_VALL) - 1, type.encode(-1) + 1};
  for (const Real x : {0.0L, -0.0L, 1.0L, -0.5L, 2.5L, -3.5L, 256.0L, -32768.0L, 0x1p31L, 0x1p63L, 0x1p64L, HUGE_VALL,
                       -HUGE_VALL, Real{NAN}, type.least_normal(), -type.least_normal() / 4})
    edges.push_back(type.encode(type.format.round(x)));
  std::vector<Operands> operands = operands_from(edges, 400);
  for (auto near = operands.end() - 300; near != operands.end(); ++near) {
    for (u64& word : *near) word = type.encode(type.format.round(std::ldexp(Real(i64(word)), int(word % 24) - 72)));
  }
  for (size_t index = 0; index < operands.size() && type.bits == 16; ++index) {
    for (size_t source = 0; source < 3; ++source)
      operands[index][source] = u16(operands[index][source]) | u64{u16(operands[index * 7 % operands.size()][source])}
                                                                   << 16;
  }
  return operands;
}

Expression conversion(const FloatType& to, const std::string& modifiers, const FloatType& from) {
  const std::string name = "cvt" + modifiers + "." + to.name + "." + from.name;
  return instruction(name, {to.kind, from.kind}, [=](u64 a, u64, u64) {
    const Real x = has(name, ".ftz") && from.bits == 32 ? from.flush(from.decode(a)) : from.decode(a);
    if (is_unreliable(from, x) || (to.bits != from.bits && may_flush(x))) return unspecified;
    return finish(to, name, name.find("i.") != std::string::npos ? mode_of(name).round(x) : x);
  });
}

// Each integer type gets one rounding, and over the float types it gets all four.
Instructions conversions_from(const FloatType& from, size_t first_rounding) {
  Instructions all;
  size_t turn = first_rounding;
  for (const char* name : {"s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64"}) {
    const IntegerType to = integer_type(name);
    const std::string& rounding = roundings.at(turn++ % 4);
    if (to.bits == 8 && &from == &bf16) continue;
    all.push_back(instruction(
        "cvt" + rounding + "i." + to.name + "." + from.name, to.kinds(1) + from.kind, [=](u64 a, u64, u64) -> u64 {
          const Real x = from.decode(a);
          if (is_unreliable(from, x)) return unspecified;
          if (std::isnan(x)) return from.bits == 64 || to.bits == 64 ? to.value(1ULL << (to.bits - 1)) : 0;
          return to.clamp(static_cast<i128>(std::clamp(mode_of(rounding).round(x), -1e30L, 1e30L)));
        }));
  }
  for (const std::string& rounding : roundings) {
    all.push_back(conversion(from, rounding + "i", from));
    for (const FloatType* to : {&f16, &bf16, &f32}) {
      if (to->bits < from.bits) all.push_back(conversion(*to, rounding, from));
    }
  }
  for (const FloatType* to : {&f32, &f64}) {
    if (to->bits > from.bits) all.push_back(conversion(*to, "", from));
  }
  return all;
}

Instructions for_any_type(const FloatType& type, size_t first_rounding) {
  Instructions all = arithmetic(type, "", {"add", "sub.rn", "mul", "fma.rn", "abs", "neg", "min", "max"});
  add(all, comparisons(type));
  add(all, conversions_from(type, first_rounding));
  return all;
}

u64 to_tf32(u64 a, Real (*round)(Real)) {
  const Real x = f32.decode(a);
  return std::isnan(x) || may_flush(x) ? unspecified : f32.encode(FloatFormat{11, 127}.round(x, {"", round}));
}

Expression pair_from_floats(const FloatType& to, const std::string& modifiers) {
  return instruction("cvt" + modifiers + "." + to.name + "x2.f32", to.kind == 'H' ? "Xff" : "Yff",
                     [=](u64 a, u64 b, u64) {
                       if (may_flush(f32.decode(a)) || may_flush(f32.decode(b))) return unspecified;
                       return finish(to, modifiers, f32.decode(a)) << 16 | finish(to, modifiers, f32.decode(b));
                     });
}

TEST_CASE("PTX's instructions on floats") {
  Instructions all = for_any_type(f32, 0);
  add(all, classes(f32));
  add(all,
      arithmetic(f32, "", {"add.rz",     "add.rm.ftz", "sub.rp",  "add.sat",         "sub.rm",      "mul.rz.ftz.sat",
                           "mul.rp",     "mul.ftz",    "fma.rm",  "fma.rn.ftz.sat",  "mad.rz",      "div.rn",
                           "div.rz.ftz", "rcp.rn",     "rcp.rp",  "sqrt.rn",         "sqrt.rm.ftz", "abs.ftz",
                           "neg.ftz",    "min.ftz",    "max.NaN", "min.xorsign.abs", "copysign"}));
  add(all, {
               conversion(f32, ".sat", f32),
               conversion(f32, ".rpi.ftz", f32),
               conversion(f64, ".ftz", f32),
               conversion(f16, ".rn.sat", f32),
               conversion(f16, ".rn.relu", f32),
               conversion(f16, ".rn.satfinite", f32),
               conversion(bf16, ".rz.relu.satfinite", f32),
               pair_from_floats(f16, ".rn"),
               pair_from_floats(f16, ".rz.relu"),
               pair_from_floats(bf16, ".rn"),
               INSTRUCTION("cvt.rna.tf32.f32", "rf", to_tf32(a, roundl)),
               INSTRUCTION("cvt.rn.tf32.f32", "rf", to_tf32(a, rintl)),
               INSTRUCTION("cvt.rz.tf32.f32", "rf", to_tf32(a, truncl)),
               INSTRUCTION("setp.gt.ftz.f32", "pff", f32.flush(f32.decode(a)) > f32.flush(f32.decode(b))),
               INSTRUCTION("slct.ftz.b32.f32", "rrrf", f32.flush(f32.decode(c)) >= 0 ? a : b),
               INSTRUCTION("{ .reg .pred p; setp.gt.f32 p, %1, -1.5e-1; selp.f32 %0, 0f40490FDB, -2.0, p; }", "ff",
                           f32.decode(a) > -0.15F ? 0x40490fdb : 0xc0000000),
           });
  compare_instructions(all, float_operands(f32));
}

bool has_doubles() { return has_feature(PK_FEATURE_FLOAT64); }

TEST_CASE("PTX's instructions on doubles" * only_if(has_doubles)) {
  Instructions all = for_any_type(f64, 1);
  add(all, classes(f64));
  add(all, arithmetic(f64, "",
                      {"add.rp", "mul.rm", "fma.rz", "div.rn", "div.rm", "rcp.rn", "sqrt.rn", "sqrt.rp", "copysign"}));
  add(all, {conversion(f64, ".sat", f64), conversion(f32, ".rn.ftz", f64)});
  compare_instructions(all, float_operands(f64));
}

TEST_CASE("PTX's instructions on 16-bit floats") {
  for (const FloatType* type : {&f16, &bf16}) {
    const bool is_half = type == &f16;
    const auto v = [type](u64 raw) { return type->decode(raw); };
    const auto each_less = [=](u64 a, u64 b, u64 truth) -> u64 {
      for (const u64 half : {a, b, a >> 16, b >> 16}) {
        if (is_unreliable(*type, v(half))) return unspecified;
      }
      return (v(a) < v(b)) * truth | (v(a >> 16) < v(b >> 16)) * truth << 16;
    };
    const std::string pair = type->name + "x2";
    Instructions all = for_any_type(*type, is_half ? 2 : 3);
    add(all, arithmetic(*type, "x2", {"add", "sub", "mul", "fma.rn", "fma.rn.relu", "abs", "neg", "min", "max.NaN"}));
    if (is_half)
      add(all, arithmetic(f16, "x2", {"add.ftz", "mul.sat", "fma.rn.ftz.sat", "neg.ftz", "max.xorsign.abs"}));
    add(all, {
                 conversion(is_half ? bf16 : f16, ".rn", *type),
                 INSTRUCTION("set.lt.u32." + pair, "rrr", each_less(a, b, 0xffff)),
                 INSTRUCTION("set.lt." + pair + "." + pair, "rrr", each_less(a, b, type->encode(1))),
                 INSTRUCTION("{ .reg .pred p, q; setp.lt." + pair +
                                 " p|q, %1, %2; selp.u32 %0, 1, 0, p; @q or.b32 %0, %0, 65536; }",
                             "rrr", each_less(a, b, 1)),
             });
    compare_instructions(all, float_operands(*type));
  }
}

TEST_CASE("PTX's conversions from integers to floats") {
  Instructions all;
  size_t turn = 0;
  for (const FloatType* to : {&f16, &bf16, &f32, &f64}) {
    for (const char* from_name : {"s16", "u16", "s32", "u32", "s64", "u64"}) {
      const IntegerType from = integer_type(from_name);
      for (const std::string& rounding : {roundings[0], roundings.at(1 + turn % 3)}) {
        all.push_back(INSTRUCTION("cvt" + rounding + "." + to->name + "." + from.name, to->kind + from.kinds(1),
                                  finish(*to, rounding, static_cast<Real>(from.value(a)))));
      }
      ++turn;
    }
    ++turn;
  }
  compare_instructions(all, integer_operands());
}

TEST_CASE("PTX's approximate instructions") {
  const std::vector<std::pair<std::string, Real (*)(Real)>> functions{
      {"rcp", [](Real x) { return 1 / x; }},
      {"rsqrt", [](Real x) { return 1 / std::sqrt(x); }},
      {"sqrt", sqrtl},
      {"ex2", exp2l},
      {"lg2", log2l},
      {"sin", sinl},
      {"cos", cosl},
      {"tanh", tanhl},
      {"div", [](Real x) { return 3 / x; }}};
  std::string source =
      "__global__ void run(float* out) { const float x = (threadIdx.x + 1) / 20.f; out += threadIdx.x;\n";
  std::vector<std::pair<std::string, Real (*)(Real)>> cases;
  for (const auto& [name, function] : functions) {
    cases.emplace_back(name + ".approx.f32", function);
    if (name != "tanh") cases.emplace_back(name + ".approx.ftz.f32", function);
  }
  cases.emplace_back("div.full.f32", functions.back().second);
  constexpr u32 count = 62;
  for (const auto& [name, function] : cases) {
    source += "asm(\"" + name + (name.starts_with("div") ? " %0, 3.0, %1;" : " %0, %1;") +
              "\" : \"=f\"(*out) : \"f\"(x)); out += blockDim.x;\n";
  }
  const Buffer<float> out(cases.size() * count);
  compile(source + "}").run("run", {1, count}, out);
  const std::vector<float> results = out.read();
  for (size_t index = 0; index < results.size(); ++index) {
    const auto& [name, function] = cases[index / count];
    const Real exact = function(static_cast<float>(index % count + 1) / 20);
    // Vulkan promises no more than that for a sine, and PTX no more for tanh.
    const bool is_coarse = name.starts_with("sin") || name.starts_with("cos") || name.starts_with("tanh");
    CAPTURE(cases[index / count].first);
    REQUIRE(std::fabs(results[index] - exact) <= (is_coarse ? 0x1p-11 : 0x1p-20) * std::max(1.0L, std::fabs(exact)));
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::ptx
