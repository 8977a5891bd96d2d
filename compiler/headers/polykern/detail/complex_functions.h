// The elementary functions of complex numbers, with the branch cuts and special values of C's Annex G. tanh and the
// inverse functions follow Kahan's "Branch cuts for complex elementary functions".
#pragma once

#include <polykern/detail/complex.h>

namespace pk {

// With these, pk's overloads don't hide the real functions from code in namespace pk.
using ::exp, ::expm1, ::log, ::log1p, ::log2, ::log10, ::pow, ::sqrt;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::sinh, ::cosh, ::tanh, ::asinh, ::acosh, ::atanh;

namespace detail {

template <class Real>
__PK_BUILTIN complex<Real> times_i(complex<Real> z) {
  return {-z.im, z.re};
}

template <class Real>
__PK_BUILTIN complex<Real> over_i(complex<Real> z) {
  return {z.im, -z.re};
}

template <class Real>
__PK_BUILTIN Real larger_part(complex<Real> z) {
  return fmax(fabs(z.re), fabs(z.im));
}

template <class Real>
__PK_BUILTIN bool is_infinite(complex<Real> z) {
  return isinf(z.re) | isinf(z.im);
}

// A number times 2^(shift * step), so that its norm is in range. `shift` is -1, 0 or 1.
template <class Real>
struct InRange {
  static constexpr Real step = by_type<Real>(90, 600), limit = by_type<Real>(0x1p50f, 0x1p500);
  static constexpr Real root = by_type<Real>(0x1p45f, 0x1p300);  // of 2^step

  __PK_BUILTIN explicit InRange(complex<Real> z)
      : shift(larger_part(z) > limit       ? -1
              : larger_part(z) < 1 / limit ? 1
                                           : 0),
        value(z * by_shift(root * root)) {}

  __PK_BUILTIN Real by_shift(Real factor) const { return shift > 0 ? factor : shift < 0 ? 1 / factor : 1; }

  Real shift;
  complex<Real> value;
};

// Where e^x would overflow, up to two factors are taken out of it, since a small sine or cosine may bring it back.
template <class Real>
struct Growth {
  static constexpr Real limit = by_type<Real>(88, 709), step = by_type<Real>(64, 512);
  static constexpr Real factor = by_type<Real>(6.235149080811617e27f, 2.2844135865397566404e222);  // e^step

  __PK_BUILTIN explicit Growth(Real x)
      : first(x > limit ? factor : 1),
        second(x > limit + step ? factor : 1),
        rest(x > limit + step ? x - 2 * step
             : x > limit      ? x - step
                              : x) {}

  // `of_rest` is the exp, sinh or cosh of `rest`.
  __PK_BUILTIN Real times(Real small, Real of_rest) const {
#pragma clang fp contract(off)
    return small * first * second * of_rest;
  }

  Real first, second, rest;
};

template <class Real>
__PK_BUILTIN complex<Real> on_unit_circle(Real angle) {
  complex<Real> unit;
  sincos(angle, &unit.im, &unit.re);
  return unit;
}

// cosh(x) * a + i sinh(x) * b, or with `is_odd` sinh(x) * a + i cosh(x) * b, where a + bi = e^(yi).
template <bool is_odd, class Real>
__PK_BUILTIN complex<Real> hyperbolic(Real x, Real y) {
  const Growth<Real> growth(fabs(x));
  const Real sine = copysign(sinh(growth.rest), x), cosine = cosh(growth.rest);
  const complex<Real> unit = on_unit_circle(y);
  complex<Real> z(growth.times(unit.re, is_odd ? sine : cosine), growth.times(unit.im, is_odd ? cosine : sine));
  // A factor of zero outweighs one that is infinite or has no value.
  if (y == 0) z.im = is_odd || !signbit(x) ? y : -y;
  if (x == 0 && !isfinite(y)) (is_odd ? z.re : z.im) = 0;
  if (isinf(x) && !isfinite(y)) z.re = INFINITY;
  return z;
}

// start + |z|², accurate where it cancels.
template <class Real>
__PK_BUILTIN Real add_norm(Real start, complex<Real> z) {
#pragma clang fp contract(off)
  const Rounded<Real> re = rounded_product(z.re, z.re), im = rounded_product(z.im, z.im);
  const Rounded<Real> first = rounded_sum(start, re.value), second = rounded_sum(first.value, im.value);
  const Rounded<Real> third = rounded_sum(second.value, first.error), fourth = rounded_sum(third.value, im.error);
  return (fourth.value + re.error) + (second.error + third.error + fourth.error);
}

// `excess` is |z|² - 1, and matters only near the unit circle, where the rounded norm has lost its digits.
template <class Real>
__PK_BUILTIN complex<Real> logarithm(complex<Real> z, Real excess) {
  constexpr Real per_shift = InRange<Real>::step * 0.693147180559945309417;
  const InRange<Real> scaled(z);
  const bool is_near = fabs(excess) < Real(0.5);
  const Real square = is_near ? 1 + excess : pk::norm(scaled.value);
  const Real lost = is_near ? excess - (square - 1) : 0;
  const Real size = (log(square) + lost * (2 - (is_near ? square : 1))) / 2 - scaled.shift * per_shift;
  return {is_infinite(z) ? Real(INFINITY) : size, pk::arg(z)};
}

}  // namespace detail

template <class Real>
__PK_BUILTIN complex<Real> polar(Real magnitude, detail::Exactly<Real> angle) {
  // An infinite magnitude times a sine of zero would be a NaN.
  if (angle == 0) return {magnitude, angle};
  return detail::on_unit_circle(angle) * magnitude;
}

// z / |z|, and 0 for 0.
template <class Real>
__PK_BUILTIN complex<Real> direction(complex<Real> z) {
  const bool has_none = isnan(z.re) | isnan(z.im) | (isinf(z.re) & isinf(z.im));
  detail::shrink_if_infinite(z.re, z.im);
  const detail::InRange<Real> scaled(z);
  const Real size = has_none ? Real(NAN) : sqrt(pk::norm(scaled.value));
  // Scaling down could cost the smaller part its digits, so a large number is only quartered.
  const Real back = scaled.shift < 0 ? scaled.root * scaled.root / 4 : 1;
  const complex<Real> unit = z * (scaled.by_shift(scaled.root * scaled.root) * back) / (size * back);
  return {size == 0 ? 0 : unit.re, size == 0 ? 0 : unit.im};
}

template <class Real>
__PK_BUILTIN complex<Real> exp(complex<Real> z) {
  const detail::Growth<Real> growth(z.re);
  const Real size = exp(growth.rest);
  const complex<Real> unit = detail::on_unit_circle(z.im);
  if (isinf(z.re) && !isfinite(z.im)) return {size, z.re < 0 ? 0 : Real(NAN)};
  return {growth.times(unit.re, size), z.im == 0 ? z.im : growth.times(unit.im, size)};
}

template <class Real>
__PK_BUILTIN complex<Real> expm1(complex<Real> z) {
  const complex<Real> power = pk::exp(z), unit = detail::on_unit_circle(z.im);
  const Real versine = unit.re > 0 ? unit.im * unit.im / (1 + unit.re) : 1 - unit.re;
  const Real near_zero = z == Real(0) ? 0 : expm1(z.re) * unit.re - versine;
  return {fabs(z.re) < 1 ? near_zero : power.re - 1, power.im};
}

template <class Real>
__PK_BUILTIN complex<Real> log(complex<Real> z) {
  return detail::logarithm(z, detail::add_norm(Real(-1), z));
}

template <class Real>
__PK_BUILTIN complex<Real> log1p(complex<Real> z) {
  return detail::logarithm(z + 1, detail::add_norm(2 * z.re, z));
}

template <class Real>
__PK_BUILTIN complex<Real> log2(complex<Real> z) {
  return pk::log(z) * Real(1.44269504088896340736);
}

template <class Real>
__PK_BUILTIN complex<Real> log10(complex<Real> z) {
  return pk::log(z) * Real(0.434294481903251827651);
}

template <class Real>
__PK_BUILTIN complex<Real> sqrt(complex<Real> z) {
  const detail::InRange<Real> scaled(z);
  const Real of_scaled = sqrt((fabs(scaled.value.re) + sqrt(pk::norm(scaled.value))) / 2);
  const Real major = detail::is_infinite(z) ? Real(INFINITY) : of_scaled * scaled.by_shift(1 / scaled.root);
  const Real minor = major == 0 || isinf(z.im) ? fabs(z.im) : fabs(z.im) / (2 * major);
  return {z.re < 0 ? minor : major, copysign(z.re < 0 ? major : minor, z.im)};
}

template <class Real>
__PK_BUILTIN complex<Real> sinh(complex<Real> z) {
  return detail::hyperbolic<true>(z.re, z.im);
}

template <class Real>
__PK_BUILTIN complex<Real> cosh(complex<Real> z) {
  return detail::hyperbolic<false>(z.re, z.im);
}

template <class Real>
__PK_BUILTIN complex<Real> tanh(complex<Real> z) {
  const Real tangent = tan(z.im), secant_squared = 1 + tangent * tangent;
  complex<Real> result;
  // From here on the real part rounds to 1, and the other formula would overflow.
  if (fabs(z.re) > 20) {
    if (!isfinite(z.im)) return isinf(z.re) ? complex<Real>(copysign(Real(1), z.re)) : complex<Real>(NAN, NAN);
    result = {copysign(Real(1), z.re), 4 * tangent / secant_squared * exp(-2 * fabs(z.re))};
  } else {
    const Real sine = sinh(z.re);
    result = complex<Real>(secant_squared * sqrt(1 + sine * sine) * sine, tangent) / (1 + secant_squared * sine * sine);
  }
  return {z.re == 0 ? z.re : result.re, z.im == 0 ? z.im : result.im};
}

namespace detail {

// What asin and acos share.
template <class Real>
struct Arc {
  __PK_BUILTIN explicit Arc(complex<Real> argument) : z(argument) {
    constexpr Real far = InRange<Real>::limit;
    // Far out, the angle is that of any multiple, and the imaginary part grows as the logarithm.
    const bool is_far = larger_part(z) > far;
    const Real scale = shrink_if_infinite(z.re, z.im) ? far : is_far ? Real(0.25) : 1;
    z *= scale;
    below = pk::sqrt(1 - z), above = pk::sqrt(1 + z);
    const Real size = asinh(fabs(below.re * above.im) + fabs(below.im * above.re));
    // Near zero, the halves in those roots could underflow.
    const Real finite = larger_part(z) < 1 / far && z == z ? z.im : size + (is_far ? Real(1.38629436111989061883) : 0);
    height = copysign(is_infinite(argument) ? Real(INFINITY) : finite, argument.im);
    if (argument != argument) z.re = below.re = NAN;
  }

  complex<Real> z, below, above;
  Real height;  // the imaginary part of asin
};

}  // namespace detail

template <class Real>
__PK_BUILTIN complex<Real> asin(complex<Real> z) {
  const detail::Arc<Real> arc(z);
  const Real angle = atan2(arc.z.re, arc.below.re * arc.above.re - arc.below.im * arc.above.im);
  return {z.re == 0 ? z.re : angle, arc.height};
}

template <class Real>
__PK_BUILTIN complex<Real> acos(complex<Real> z) {
  const detail::Arc<Real> arc(z);
  return {z.re == 0 ? Real(1.57079632679489661923) : 2 * atan2(arc.below.re, arc.above.re), -arc.height};
}

template <class Real>
__PK_BUILTIN complex<Real> acosh(complex<Real> z) {
  const complex<Real> angle = pk::acos(z);
  return {fabs(angle.im), isnan(z.im) ? angle.re : copysign(angle.re, z.im)};
}

template <class Real>
__PK_BUILTIN complex<Real> atanh(complex<Real> z) {
  const Real x = fabs(z.re), y = fabs(z.im), half_distance = hypot((1 - x) / 2, y / 2);
  // Beside the pole, the quotient would overflow.
  const bool is_at_pole = x == 1 && y < 1 / detail::InRange<Real>::limit;
  const Real growth = log1p(is_at_pole ? sqrt(Real(2)) / sqrt(y) : x / half_distance / half_distance);
  const Real size = x == 0 || isinf(half_distance) ? 0 : is_at_pole ? growth : growth / 4;
  const Real angle = isinf(y) ? Real(1.57079632679489661923) : (atan2(y, 1 + x) + atan2(y, 1 - x)) / 2;
  return {copysign(size, z.re), copysign(angle, z.im)};
}

// The others are these, turned by a right angle.
#define __PK_TURNED(name, partner)                          \
  template <class Real>                                     \
  __PK_BUILTIN complex<Real> name(complex<Real> z) {        \
    return detail::over_i(pk::partner(detail::times_i(z))); \
  }
__PK_TURNED(sin, sinh)
__PK_TURNED(tan, tanh)
__PK_TURNED(asinh, asin)
__PK_TURNED(atan, atanh)
#undef __PK_TURNED

template <class Real>
__PK_BUILTIN complex<Real> cos(complex<Real> z) {
  return pk::cosh(detail::times_i(z));
}

namespace detail {

// `count` is at least 1.
template <class Real>
__PK_BUILTIN complex<Real> repeated_product(complex<Real> z, int count) {
  complex<Real> product = z;
  for (int bit = 30 - __builtin_clz(count); bit >= 0; --bit) {
    product = plain_product(product, product);
    if ((count >> bit & 1) != 0) product = plain_product(product, z);
  }
  return product;
}

// Of a finite number other than zero, and to a power under 100 either way. It is exact where it can be.
template <class Real>
__PK_BUILTIN complex<Real> whole_power(complex<Real> z, int power) {
  const int count = power < 0 ? -power : power;
  complex<Real> product = repeated_product(z, count);
  int shift = 0;
  const bool is_in_range = isfinite(product.re + product.im) && (power > 0 || InRange<Real>(product).shift <= 0);
  if (!is_in_range && count > 1) {
    if (power == 2) return z * z;
    frexp(larger_part(z), &shift);
    product = repeated_product(complex<Real>(ldexp(z.re, -shift), ldexp(z.im, -shift)), count);
    shift *= power;
  }
  if (power < 0) product = Real(1) / product;
  return shift == 0 ? product : complex<Real>(ldexp(product.re, shift), ldexp(product.im, shift));
}

}  // namespace detail

template <class Real>
__PK_BUILTIN complex<Real> pow(complex<Real> base, detail::Exactly<complex<Real>> exponent) {
  if (exponent == Real(0)) return 1;
  if (base == Real(0) && exponent.re > 0) return 0;
  const bool is_real = exponent.im == 0;
  if (is_real && base.im == 0 && base.re > 0)
    return {pow(base.re, exponent.re), signbit(exponent.re) ? -base.im : base.im};
  const bool is_ordinary = isfinite(base.re) && isfinite(base.im) && base != Real(0);
  if (is_real && is_ordinary && fabs(exponent.re) < 100 && exponent.re == floor(exponent.re)) {
    return detail::whole_power(base, static_cast<int>(exponent.re));
  }
  const complex<Real> logarithm = pk::log(base);
  return pk::exp(is_real ? logarithm * exponent.re : logarithm * exponent);
}

}  // namespace pk
