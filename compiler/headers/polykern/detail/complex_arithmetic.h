// The real arithmetic under complex numbers: sums of products that neither cancel nor leave the type's range.
#pragma once

namespace pk::detail {

template <class Real>
constexpr Real by_type(float for_float, double for_double) {
  return sizeof(Real) == 4 ? for_float : Real(for_double);
}

// A rounded result, and what the rounding took from it.
template <class Real>
struct Rounded {
  Real value, error;
};

template <class Real>
__PK_BUILTIN Rounded<Real> rounded_sum(Real a, Real b) {
#pragma clang fp contract(off)
  const Real sum = a + b, from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// Rounded to half of the type's digits.
template <class Real>
__PK_BUILTIN Real leading_digits(Real x) {
  using Bits = UnsignedOfSize<sizeof(Real)>;
  constexpr Bits unit = Bits(1) << (sizeof(Real) == 4 ? 12 : 27);
  return __builtin_bit_cast(Real, (__builtin_bit_cast(Bits, x) + unit / 2) & -unit);
}

template <class Real>
__PK_BUILTIN Rounded<Real> rounded_product(Real a, Real b) {
#pragma clang fp contract(off)
  const Real product = a * b;
  if (__pk_has(sizeof(Real) == 4 ? Trait::fused_fma32 : Trait::fused_fma64)) return {product, fma(a, b, -product)};
  // Dekker's product is far shorter than an emulated fma.
  const Real a_high = leading_digits(a), a_low = a - a_high, b_high = leading_digits(b), b_low = b - b_high;
  return {product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low};
}

// a * b + c * d, within two units in the last place even where it cancels.
template <class Real>
__PK_BUILTIN Real dot(Real a, Real b, Real c, Real d) {
#pragma clang fp contract(off)
  const Rounded<Real> first = rounded_product(a, b), second = rounded_product(c, d);
  // Subtracting the errors keeps the sign of a zero.
  return (first.value + second.value) - (0 - first.error - second.error);
}

// Whether the product of any two of them, and its rounding error, are normal numbers or zero.
template <class Real>
__PK_BUILTIN bool are_moderate(Real a, Real b, Real c, Real d) {
  constexpr Real limit = by_type<Real>(0x1p39f, 0x1p450);
  const auto is_not_tiny = [](Real x) { return (fabs(x) > 1 / limit) | (x == 0); };
  return (fabs(a) + fabs(b) + fabs(c) + fabs(d) < limit) & is_not_tiny(a) & is_not_tiny(b) & is_not_tiny(c) &
         is_not_tiny(d);
}

template <class Real>
struct Scaled {
  Real fraction;
  int exponent;
};

// The same as `dot`, for any finite numbers.
template <class Real>
__PK_BUILTIN Scaled<Real> scaled_dot(Real a, Real b, Real c, Real d) {
  int of_a, of_b, of_c, of_d;
  a = frexp(a, &of_a), b = frexp(b, &of_b), c = frexp(c, &of_c), d = frexp(d, &of_d);
  const int first = of_a + of_b, second = of_c + of_d;
  const int exponent = c * d == 0 || (a * b != 0 && first > second) ? first : second;
  // The exponent of a zero product may be the larger, and its other factor must not overflow.
  return {dot(ldexp(a, min(first - exponent, 0)), b, ldexp(c, min(second - exponent, 0)), d), exponent};
}

// Where either part is infinite, leaves 1 for each that is and 0 for the other, with their signs.
template <class Real>
__PK_BUILTIN bool shrink_if_infinite(Real& re, Real& im) {
  if (!isinf(re) && !isinf(im)) return false;
  re = copysign(Real(isinf(re)), re);
  im = copysign(Real(isinf(im)), im);
  return true;
}

// These two serve the few operands that the plain formulas can't. Each returns one number, so that a loop around its
// call can be vectorised. With (b, -a) for (a, b), they give the imaginary part.
#define __PK_RARE __device__ __attribute__((noinline, cold, const, nothrow))

// Of (a + bi) * (c + di).
template <class Real>
__PK_RARE Real real_part_of_product(Real a, Real b, Real c, Real d) {
  if (isfinite(a) && isfinite(b) && isfinite(c) && isfinite(d)) {
    const Scaled<Real> part = scaled_dot(a, c, -b, d);
    return ldexp(part.fraction, part.exponent);
  }
  // Beside an infinite term, a finite one counts for nothing even if it overflows.
  const auto term = [](Real x, Real y) { return isfinite(x) && isfinite(y) ? Real(0) : x * y; };
  const Real plain = term(a, c) - term(b, d);
  if (!isnan(plain) || !isnan(term(a, d) + term(b, c))) return plain;
  if (!(shrink_if_infinite(a, b) | shrink_if_infinite(c, d))) return plain;
  const auto known = [](Real x) { return isnan(x) ? Real(0) : x; };
  return (known(a) * known(c) - known(b) * known(d)) * Real(INFINITY);
}

// Of (a + bi) / (c + di).
template <class Real>
__PK_RARE Real real_part_of_quotient(Real a, Real b, Real c, Real d) {
  if (c == 0 && d == 0) return a == 0 ? Real(NAN) : a * copysign(Real(INFINITY), c);
  const bool is_finite_above = isfinite(a) && isfinite(b), is_finite_below = isfinite(c) && isfinite(d);
  if (is_finite_above && is_finite_below) {
    const Scaled<Real> above = scaled_dot(a, c, b, d), below = scaled_dot(c, c, d, d);
    return ldexp(above.fraction / below.fraction, above.exponent - below.exponent);
  }
  if (is_finite_below && shrink_if_infinite(a, b)) return (a * c + b * d) * Real(INFINITY);
  if (is_finite_above && shrink_if_infinite(c, d)) return copysign(Real(0), a * c + b * d);
  return NAN;
}

#undef __PK_RARE

}  // namespace pk::detail
