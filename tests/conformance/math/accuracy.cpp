// The error bounds of docs/math.md, against the host's long double.
#include <cmath>
#include <numbers>

#include "evaluate.hpp"
#include "support/harness.hpp"

namespace pk::test::math {
namespace {

constexpr Real pi = std::numbers::pi_v<Real>;
constexpr Real root_of_2 = std::numbers::sqrt2_v<Real>;

// Both reductions are exact.
Real sine_of_half_turns(Real x) {
  const Real turn = remainderl(x, 2);
  const Real folded = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(pi * folded);
}

Real cosine_of_half_turns(Real x) { return sinl(pi * (0.5L - fabsl(remainderl(x, 2)))); }

Real scaled_erfc(Real x) {
  if (x < -200) return HUGE_VALL;
  if (!(x > 100)) return expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x);
  const Real t = 1 / (2 * x * x);
  return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)))) / (x * sqrtl(pi));
}

// The second term is the first-order effect of rounding the argument.
Real normal_distribution(Real x) {
  constexpr Real high = 0x1.6a09e667f3bcc908p-1L, low = 0x1.65f626cdd52afa7cp-66L;
  const Real argument = -x * high;
  if (!(fabsl(x) < 100)) return erfcl(argument) / 2;
  return erfcl(argument) / 2 - (fmal(-x, high, -argument) - x * low) * expl(-argument * argument) / sqrtl(pi);
}

// The x where erf is `value` and erfc of |x| is `tail`, by Newton's method on whichever is the smaller.
Real inverse_erf(Real value, Real tail) {
  if (!(tail > 0)) return tail == 0 ? value * HUGE_VALL : NAN;
  Real x = tail > 0.5 ? 0 : sqrtl(-logl(tail));
  for (int step = 0; step < 7; ++step) {
    const Real excess = tail > 0.5 ? erfl(x) - fabsl(value) : -logl(erfcl(x) / tail) * erfcl(x);
    x -= excess * expl(x * x) * sqrtl(pi) / 2;
  }
  return copysignl(x, value);
}

Real inverse_erfc(Real x) { return inverse_erf(1 - x, x > 1 ? 2 - x : x); }

Real modified_bessel(int order, Real x) {
  if (fabsl(x) > 800) return order == 0 ? HUGE_VALL : x * HUGE_VALL;
  Real sum = order == 0 ? 1 : x / 2;
  Real term = sum;
  for (int k = 1; fabsl(term) > fabsl(sum) * 1e-22L; ++k) sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

template <class T>
constexpr double exponent_range = sizeof(T) == sizeof(float) ? 152 : 1080;

template <class T>
std::vector<Case<T>> exponentials() {
  constexpr double reach = exponent_range<T>;
  return {
      {"exp(x)", PK_WIDE(expl(x)), by_type<T>({2}, {1}), {{-0.7 * reach, 0.7 * reach}}},
      {"exp2(x)", PK_WIDE(exp2l(x)), by_type<T>({2}, {1}), {{-reach, reach}}},
      {"exp10(x)", PK_WIDE(exp10l(x)), by_type<T>({2}, {1}), {{-0.31 * reach, 0.31 * reach}}},
      {"expm1(x)", PK_WIDE(expm1l(x)), {1}, {{-20, 20}}},
      {"log(x)", PK_WIDE(logl(x)), {1}, {{0, 3}}},
      {"log2(x)", PK_WIDE(log2l(x)), {2}, {{0, 3}}},
      {"log10(x)", PK_WIDE(log10l(x)), {2}, {{0, 3}}},
      {"log1p(x)", PK_WIDE(log1pl(x)), {1}, {{-1, 2}}},
      {"sinh(x)", PK_WIDE(sinhl(x)), by_type<T>({3}, {2}), {{-0.7 * reach, 0.7 * reach}}},
      {"cosh(x)", PK_WIDE(coshl(x)), {2}, {{-0.7 * reach, 0.7 * reach}}},
      {"tanh(x)", PK_WIDE(tanhl(x)), {2}, {{-3, 3}}},
      {"asinh(x)", PK_WIDE(asinhl(x)), {3}, {{-5, 5}}},
      {"acosh(x)", PK_WIDE(acoshl(x)), {3}, {{1, 5}}},
      {"atanh(x)", PK_WIDE(atanhl(x)), by_type<T>({3}, {2}), {{-1, 1}}},
  };
}

template <class T>
std::vector<Case<T>> powers() {
  constexpr double reach = exponent_range<T>;
  const Bound power = by_type<T>({4}, {2});
  return {
      {"pow(x, y)", PK_WIDE(powl(x, y)), power, {{0, 10}, {-30, 30}}},
      {"pow(x, y)", PK_WIDE(powl(x, y)), power, {{0.68, 1.45}, {-2 * reach, 2 * reach}}, Reach::ranges},
      {"pow(x, rint(y))", PK_WIDE(powl(x, rintl(y))), power, {{-10, 10}, {-30, 30}}},
      {"pow(x, 2)", PK_SAME(x * x), {}, {{-10, 10}}},
      {"rsqrt(x)", PK_WIDE(1 / sqrtl(x)), by_type<T>({2}, {1}), {{0, 8}}},
      {"cbrt(x)", PK_WIDE(cbrtl(x)), {1}, {{-10, 10}}},
      {"rcbrt(x)", PK_WIDE(1 / cbrtl(x)), {1}, {{-10, 10}}},
      {"hypot(x, y)", PK_WIDE(hypotl(x, y)), {2}, {{-9, 9}, {-9, 9}}},
      {"rhypot(x, y)", PK_WIDE(1 / hypotl(x, y)), by_type<T>({3}, {2}), {{-9, 9}, {-9, 9}}},
      {"norm3d(x, y, z)", PK_WIDE(hypotl(hypotl(x, y), z)), {2}, {{-9, 9}, {-9, 9}, {-9, 9}}},
      {"rnorm3d(x, y, z)", PK_WIDE(1 / hypotl(hypotl(x, y), z)), by_type<T>({3}, {2}), {{-9, 9}, {-9, 9}, {-9, 9}}},
      {"norm4d(x, y, z, x)", PK_WIDE(hypotl(hypotl(x, y), hypotl(z, x))), {2}, {{-9, 9}, {-9, 9}, {-9, 9}}},
      {"rnorm4d(x, y, z, x)",
       PK_WIDE(1 / hypotl(hypotl(x, y), hypotl(z, x))),
       by_type<T>({3}, {2}),
       {{-9, 9}, {-9, 9}, {-9, 9}}},
      {"norm(3, arguments + 3 * i)", PK_WIDE(hypotl(hypotl(x, y), z)), {2}, {{-9, 9}, {-9, 9}, {-9, 9}}},
      {"rnorm(2, arguments + 3 * i)", PK_WIDE(1 / hypotl(x, y)), by_type<T>({3}, {2}), {{-9, 9}, {-9, 9}}},
  };
}

template <class T>
std::vector<Case<T>> trigonometry() {
  const double far = sizeof(T) == sizeof(float) ? 1e5 : 3e9;
  return {
      {"sin(x)", PK_WIDE(sinl(x)), {2}, {{-far, far}}},
      {"cos(x)", PK_WIDE(cosl(x)), {2}, {{-far, far}}},
      {"tan(x)", PK_WIDE(tanl(x)), {4}, {{-100, 100}}},
      {"sincos(x, &first, &second), first", PK_WIDE(sinl(x)), {2}, {{-7, 7}}},
      {"sincos(x, &first, &second), second", PK_WIDE(cosl(x)), {2}, {{-7, 7}}},
      {"sinpi(x)", PK_WIDE(sine_of_half_turns(x)), {2}, {{-5, 5}}},
      {"cospi(x)", PK_WIDE(cosine_of_half_turns(x)), {2}, {{-5, 5}}},
      {"sincospi(x, &first, &second), first", PK_WIDE(sine_of_half_turns(x)), {2}, {{-1e7, 1e7}}},
      {"sincospi(x, &first, &second), second", PK_WIDE(cosine_of_half_turns(x)), {2}, {{-1e7, 1e7}}},
      {"asin(x)", PK_WIDE(asinl(x)), {2}, {{-1, 1}}},
      {"acos(x)", PK_WIDE(acosl(x)), {2}, {{-1, 1}}},
      {"atan(x)", PK_WIDE(atanl(x)), by_type<T>({3}, {2}), {{-3, 3}}},
      {"atan2(x, y)", PK_WIDE(atan2l(x, y)), by_type<T>({3}, {2}), {{-3, 3}, {-3, 3}}},
  };
}

template <class T>
std::vector<Case<T>> special_functions() {
  const double tail = std::sqrt(0.7 * exponent_range<T>);
  const double gamma_limit = sizeof(T) == sizeof(float) ? 43 : 185;
  return {
      {"erf(x)", PK_WIDE(erfl(x)), {2}, {{-6, 6}}},
      {"erfc(x)", PK_WIDE(erfcl(x)), by_type<T>({6}, {5}), {{-3, tail}}},
      {"erfcx(x)", PK_WIDE(scaled_erfc(x)), {5}, {{-tail, tail}}},
      {"normcdf(x)", PK_WIDE(normal_distribution(x)), {7}, {{-1.5 * tail, 4}}},
      {"erfinv(x)", PK_WIDE(inverse_erf(x, 1 - fabsl(x))), {3}, {{-1, 1}}},
      {"erfcinv(x)", PK_WIDE(inverse_erfc(x)), {4}, {{0, 2}}},
      {"normcdfinv(x)", PK_WIDE(0 - root_of_2 * inverse_erfc(2 * x)), {5}, {{0, 1}}},
      {"tgamma(x)", PK_WIDE(tgammal(x)), {10}, {{-14, 14}}},
      {"tgamma(x)", PK_WIDE(tgammal(x)), {10}, {{-gamma_limit, gamma_limit}}, Reach::ranges},
      {"lgamma(fabs(x))", PK_WIDE(lgammal(fabsl(x))), {6}, {{0, 12}}},
      {"lgamma(x)", PK_WIDE(lgammal(x)), by_type<T>({6, 4e-6}, {6, 8e-15}), {{-20, 0}}},
  };
}

template <class T>
std::vector<Case<T>> bessel_functions() {
  const Bound wave = by_type<T>({16, 2.2e-6}, {16, 5e-15});
  const Bound higher = by_type<T>({40, 4e-6}, {40, 1e-14});
  const double reach = 0.7 * exponent_range<T>;
  return {
      {"j0(x)", PK_WIDE(j0l(x)), wave, {{-20, 20}}},
      {"j1(x)", PK_WIDE(j1l(x)), wave, {{-20, 20}}},
      {"y0(x)", PK_WIDE(y0l(x)), wave, {{0, 20}}},
      {"y1(x)", PK_WIDE(y1l(x)), wave, {{0, 20}}},
      {"jn(int(y), x)", PK_WIDE(jnl(int(y), x)), higher, {{-40, 40}, {0, 32}}, Reach::ranges},
      {"yn(int(y), x)", PK_WIDE(ynl(int(y), x)), higher, {{0, 40}, {0, 32}}, Reach::ranges},
      {"jn(5, x)", PK_WIDE(jnl(5, x)), higher, {{-10, 10}}},
      {"yn(4, x)", PK_WIDE(ynl(4, x)), higher, {{0, 10}}},
      {"cyl_bessel_i0(x)", PK_WIDE(modified_bessel(0, x)), {8}, {{-reach, reach}}},
      {"cyl_bessel_i1(x)", PK_WIDE(modified_bessel(1, x)), {8}, {{-16, 16}}},
  };
}

PK_MATH_TESTS("exponentials and logarithms meet their bounds", exponentials)
PK_MATH_TESTS("powers, roots and lengths meet their bounds", powers)
PK_MATH_TESTS("trigonometric functions meet their bounds", trigonometry)
PK_MATH_TESTS("error and gamma functions meet their bounds", special_functions)
PK_MATH_TESTS("Bessel functions meet their bounds", bessel_functions)

// A kernel this small is vectorised on the CPU, where neighbouring lanes then take different paths.
TEST_CASE_TEMPLATE("rare arguments among common ones get their own results", T, float, double) {
  check_cases<T>({{"sin(x)", PK_WIDE(sinl(x)), {2}, {{-7, 7}}}});
  check_cases<T>({{"pow(x, y)", PK_WIDE(powl(x, y)), {2}, {{0, 4}, {-4, 4}}}});
}

}  // namespace
}  // namespace pk::test::math
