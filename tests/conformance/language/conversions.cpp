// Conversions in each rounding mode, against long double.
#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

constexpr FloatFormat single{24, 127};
constexpr FloatFormat binary64{53, 1023};

float as_float(u64 bits) { return std::bit_cast<float>(u32(bits)); }
double as_double(u64 bits) { return std::bit_cast<double>(bits); }

// Floats in a, and doubles in b.
std::vector<Operands> real_operands() {
  std::vector<Operands> operands;
  const auto add = [&](double x) {
    for (const double value : {x, -x})
      operands.push_back({std::bit_cast<u32>(float(value)), std::bit_cast<u64>(value), 0});
  };
  for (const double x :
       {0.0, 0.25, 0.5, 0.75, 1.5, 2.5, 1e-30, 1e-42, 1e-60, 3.4028235e38, 3.4028236e38, 1e300, HUGE_VAL, std::nan("")})
    add(x);
  for (const int power : {23, 24, 31, 32, 52, 63, 64}) {
    for (const double step : {0.0, 0.5, -0.5, 1.0, -1.0, -128.0, -2048.0}) add(std::ldexp(1, power) + step);
  }
  for (const u64 word : random_words(300)) add(std::ldexp(double(word), int(word % 72) - 70));
  return operands;
}

template <class Integer>
void add_to_integer(std::vector<Expression>& expressions, const std::string& name, const Mode& mode) {
  expressions.push_back(
      EXPRESSION("__float2" + name + mode.suffix + "(__uint_as_float(a))",
                 may_flush(as_float(a)) ? unspecified : bits_of(to_integer<Integer>(as_float(a), mode))));
  expressions.push_back(EXPRESSION("__double2" + name + mode.suffix + "(__longlong_as_double(b))",
                                   to_integer<Integer>(as_double(b), mode)));
}

TEST_CASE("floats and doubles convert to integers and floats in each rounding mode, and saturate") {
  std::vector<Expression> expressions;
  for (const Mode& mode : modes) {
    add_to_integer<i32>(expressions, "int", mode);
    add_to_integer<u32>(expressions, "uint", mode);
    add_to_integer<i64>(expressions, "ll", mode);
    add_to_integer<u64>(expressions, "ull", mode);
    expressions.push_back(
        EXPRESSION("__double2float" + std::string(mode.suffix) + "(__longlong_as_double(b))",
                   may_flush(as_double(b)) ? unspecified : bits_of(float(single.round(as_double(b), mode)))));
  }
  compare("", expressions, real_operands());
}

TEST_CASE("integers convert to floats and doubles in each rounding mode") {
  std::vector<Expression> expressions = {EXPRESSION("__int2double_rn(a)", double(i32(a))),
                                         EXPRESSION("__uint2double_rn(a)", double(u32(a)))};
  for (const Mode& mode : modes) {
    const std::string call = mode.suffix + std::string("(a)");
    expressions.insert(expressions.end(), {
                                              EXPRESSION("__int2float" + call, float(single.round(i32(a), mode))),
                                              EXPRESSION("__uint2float" + call, float(single.round(u32(a), mode))),
                                              EXPRESSION("__ll2float" + call, float(single.round(i64(a), mode))),
                                              EXPRESSION("__ull2float" + call, float(single.round(a, mode))),
                                              EXPRESSION("__ll2double" + call, double(binary64.round(i64(a), mode))),
                                              EXPRESSION("__ull2double" + call, double(binary64.round(a, mode))),
                                          });
  }
  std::vector<Operands> operands = operands_from({}, 300);
  for (const int power : {0, 24, 25, 31, 32, 53, 54, 63}) {
    for (const i64 step : {-2, -1, 0, 1, 2, 3}) {
      for (const u64 sign : {1, -1}) operands.push_back({sign * ((1ull << power) + step), 0, 0});
    }
  }
  // Just above a tie, by a bit that a conversion through double would lose.
  operands.push_back({(1ull << 60) + (1ull << 36) + 1, 0, 0});
  compare("", expressions, operands);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language
