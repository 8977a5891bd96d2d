// Operations with one right answer, against the host's own.
#include <cfenv>
#include <climits>
#include <cmath>

#include "evaluate.hpp"
#include "support/harness.hpp"

namespace pk::test::math {
namespace {

const std::vector<Range> one{{-8, 8}};
const std::vector<Range> two{{-8, 8}, {-8, 8}};
const std::vector<Range> three{{-8, 8}, {-8, 8}, {-8, 8}};

template <class T>
constexpr const char* spelling(const char* for_float, const char* for_double) {
  return std::is_same_v<T, float> ? for_float : for_double;
}

// The emulations are called by name too, since the device at hand may not need them.
template <class T>
std::vector<Case<T>> arithmetic() {
  return {
      {"x / y", PK_SAME(x / y), {}, two, Reach::hard},
      {"1 / x", PK_SAME(1 / x), {}, one, Reach::hard},
      {"x / 3", PK_SAME(x / 3), {}, one, Reach::hard},
      {"sqrt(x)", PK_SAME(std::sqrt(x)), {}, {{0, 8}}, Reach::hard},
      {"fma(x, y, z)", PK_SAME(std::fma(x, y, z)), {}, three, Reach::hard},
      {spelling<T>("__pk_soft_divide32(x, y)", "__pk_soft_divide64(x, y)"), PK_SAME(x / y), {}, two, Reach::hard},
      {spelling<T>("__pk_soft_sqrt32(x)", "__pk_soft_sqrt64(x)"), PK_SAME(std::sqrt(x)), {}, {{0, 8}}, Reach::hard},
      {spelling<T>("__pk_soft_fma32(x, y, z)", "__pk_soft_fma64(x, y, z)"),
       PK_SAME(std::fma(x, y, z)),
       {},
       three,
       Reach::hard},
      {spelling<T>("__fmul_rn(x, y) + z", "__dmul_rn(x, y) + z"), PK_SAME(T(x * y) + z), {}, three, Reach::hard},
      {spelling<T>("__fadd_rn(x * y, z)", "__dadd_rn(x * y, z)"), PK_SAME(T(x * y) + z), {}, three, Reach::hard},
      // Tiny arguments could have a denormal sum, which a device may flush.
      {spelling<T>("__fsub_rn(__fadd_rn(x, y), y)", "__dsub_rn(__dadd_rn(x, y), y)"),
       PK_SAME((x + y) - y),
       {},
       {{-8, 8}, {-1e6, 1e6}},
       Reach::ranges},
  };
}

template <class T>
std::function<Real(T, T, T)> rounding(int mode, Real (*operation)(T, T, T)) {
  return [=](T x, T y, T z) {
    // The compiler must not move the operation past the change of mode.
    Real (*volatile opaque)(T, T, T) = operation;
    std::fesetround(mode);
    const Real result = opaque(x, y, z);
    std::fesetround(FE_TONEAREST);
    return result;
  };
}

#define ROUNDED(name, suffix, mode, arguments, ranges, reference)         \
  {spelling<T>("__f" name suffix arguments, "__d" name suffix arguments), \
   rounding<T>(mode, PK_SAME(reference)),                                 \
   {},                                                                    \
   ranges,                                                                \
   Reach::hard}
#define ALL_ROUNDED(suffix, mode)                                                                                 \
  ROUNDED("add", suffix, mode, "(x, y)", two, x + y), ROUNDED("sub", suffix, mode, "(x, y)", two, x - y),         \
      ROUNDED("mul", suffix, mode, "(x, y)", two, x* y), ROUNDED("div", suffix, mode, "(x, y)", two, x / y),      \
      ROUNDED("rcp", suffix, mode, "(x)", one, 1 / x), ROUNDED("sqrt", suffix, mode, "(x)", one, std::sqrt(x)), { \
    spelling<T>("__fmaf" suffix "(x, y, z)", "__fma" suffix "(x, y, z)"),                                         \
        rounding<T>(mode, PK_SAME(std::fma(x, y, z))), {}, three, Reach::hard                                     \
  }

template <class T>
std::vector<Case<T>> rounded_intrinsics() {
  return {ALL_ROUNDED("_rn", FE_TONEAREST), ALL_ROUNDED("_rz", FE_TOWARDZERO), ALL_ROUNDED("_ru", FE_UPWARD),
          ALL_ROUNDED("_rd", FE_DOWNWARD)};
}

template <class T>
int quotient_bits(T x, T y) {
  int quotient = 0;
  return std::isnan(std::remquo(x, y, &quotient)) ? 0 : quotient % 8;
}

template <class T>
std::vector<Case<T>> exact_functions() {
  const std::vector<Range> division{{-1000, 1000}, {-8, 8}};
  return {
      {"fmod(x, y)", PK_SAME(std::fmod(x, y)), {}, division, Reach::hard},
      {"remainder(x, y)", PK_WIDE(remainderl(x, y)), {}, division, Reach::hard},
      {"first = remquo(x, y, &integer), isnan(first) ? 0 : integer % 8",
       PK_SAME(quotient_bits(x, y)),
       {},
       division,
       Reach::hard},
      {"ldexp(x, fabs(y) < 1e9f ? int(y) : 0)",
       PK_SAME(std::ldexp(x, std::abs(y) < 1e9F ? int(y) : 0)),
       {},
       {{-8, 8}, {-1200, 1200}}},
      {"scalbn(x, -200)", PK_SAME(std::scalbn(x, -200)), {}, one},
      {"scalbln(x, 1L << 40)", PK_SAME(std::scalbln(x, 1L << 40)), {}, one},
      {"frexp(x, &integer)", PK_SAME(std::isfinite(x) && x != 0 ? std::ldexp(x, -1 - std::ilogb(x)) : x), {}, one},
      {"frexp(x, &integer), integer", PK_SAME(std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0), {}, one},
      {"ilogb(x)", PK_SAME(T(std::isnan(x) ? INT_MIN : std::ilogb(x))), {}, one},
      {"logb(x)", PK_SAME(std::logb(x)), {}, one},
      {"modf(x, &first)", PK_SAME(std::modf(x, &y)), {}, one},
      {"modf(x, &first), first", PK_SAME(std::trunc(x)), {}, one},
      {"nextafter(x, y)", PK_SAME(std::nextafter(x, y)), {}, two},
      {"fdim(x, y)", PK_SAME(std::fdim(x, y)), {}, two},
      {"copysign(x, y)", PK_SAME(std::copysign(x, y)), {}, two},
      {"fabs(x)", PK_SAME(std::abs(x)), {}, one},
      // Either zero may be the larger of +0 and -0.
      {"fmax(x, y)", PK_SAME(std::fmax(x, y)), {0, 1e-320}, two},
      {"fmin(x, y)", PK_SAME(std::fmin(x, y)), {0, 1e-320}, two},
      {"ceil(x)", PK_SAME(std::ceil(x)), {}, one},
      {"floor(x)", PK_SAME(std::floor(x)), {}, one},
      {"trunc(x)", PK_SAME(std::trunc(x)), {}, one},
      {"round(x)", PK_SAME(std::round(x)), {}, one},
      {"rint(x)", PK_SAME(std::rint(x)), {}, one},
      {"nearbyint(x)", PK_SAME(std::rint(x)), {}, one},
      {"lrint(x)",
       PK_SAME(T(x >= 0x1p63   ? LONG_MAX
                 : x > -0x1p63 ? std::lrint(x)
                               : LONG_MIN)),
       {},
       one},
      {"llround(x)",
       PK_SAME(T(x >= 0x1p63   ? LONG_MAX
                 : x > -0x1p63 ? std::lround(x)
                               : LONG_MIN)),
       {},
       one},
      {"fpclassify(x)", PK_SAME(std::fpclassify(x)), {}, one},
      {"isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * isnormal(x) + 16 * signbit(x)",
       PK_SAME(std::isnan(x) + 2 * std::isinf(x) + 4 * std::isfinite(x) + 8 * std::isnormal(x) + 16 * std::signbit(x)),
       {},
       one},
      {"isless(x, y) + 2 * isgreaterequal(x, y) + 4 * islessgreater(x, y) + 8 * isunordered(x, y)",
       PK_SAME(std::isless(x, y) + 2 * std::isgreaterequal(x, y) + 4 * std::islessgreater(x, y) +
               8 * std::isunordered(x, y)),
       {},
       two},
  };
}

PK_MATH_TESTS("division, square root and fma are correctly rounded, and _rn never contracts", arithmetic)
PK_MATH_TESTS("intrinsics round in the direction that they name", rounded_intrinsics)
PK_MATH_TESTS("remainders, roundings and classification are exact", exact_functions)

}  // namespace
}  // namespace pk::test::math
