// The complex functions that <polykern/kernel.h> lacks, with the branch cuts of C. The inverse ones follow Kahan's
// "Branch cuts for complex elementary functions".
#pragma once

#include "polykern-array/functions.cuh"

namespace pk {

template <class Real>
PK_INLINE complex<Real> times_i(complex<Real> z) {
  return {-z.im, z.re};
}

template <class Real>
PK_INLINE complex<Real> over_i(complex<Real> z) {
  return {z.im, -z.re};
}

template <class Real>
PK_INLINE complex<Real> sinh(complex<Real> z) {
  return over_i(pk::sin(times_i(z)));
}

template <class Real>
PK_INLINE complex<Real> cosh(complex<Real> z) {
  return pk::cos(times_i(z));
}

template <class Real>
PK_INLINE complex<Real> tanh(complex<Real> z) {
  const Real tangent = ::tan(z.im), secant_squared = 1 + tangent * tangent;
  // From here on the real part rounds to 1, and the formula below would overflow.
  if (::fabs(z.re) > 20) {
    const Real small = ::isinf(z.re) ? 0 : 4 * tangent / secant_squared * ::exp(-2 * ::fabs(z.re));
    return {::copysign(Real(1), z.re), small};
  }
  const Real sine = ::sinh(z.re);
  return complex<Real>(secant_squared * ::sqrt(1 + sine * sine) * sine, tangent) / (1 + secant_squared * sine * sine);
}

template <class Real>
PK_INLINE complex<Real> tan(complex<Real> z) {
  return over_i(pk::tanh(times_i(z)));
}

template <class Real>
PK_INLINE complex<Real> asin(complex<Real> z) {
  const auto a = pk::sqrt(complex<Real>(1 - z.re, -z.im)), b = pk::sqrt(complex<Real>(1 + z.re, z.im));
  return {::atan2(z.re, a.re * b.re - a.im * b.im), ::asinh(a.re * b.im - a.im * b.re)};
}

template <class Real>
PK_INLINE complex<Real> acos(complex<Real> z) {
  const auto a = pk::sqrt(complex<Real>(1 - z.re, -z.im)), b = pk::sqrt(complex<Real>(1 + z.re, z.im));
  return {2 * ::atan2(a.re, b.re), ::asinh(b.re * a.im - b.im * a.re)};
}

template <class Real>
PK_INLINE complex<Real> acosh(complex<Real> z) {
  const complex<Real> angle = pk::acos(z);
  return {::fabs(angle.im), ::copysign(angle.re, z.im)};
}

template <class Real>
PK_INLINE complex<Real> asinh(complex<Real> z) {
  return over_i(pk::asin(times_i(z)));
}

template <class Real>
PK_INLINE complex<Real> atanh(complex<Real> z) {
  const Real x = ::fabs(z.re), distance = ::hypot(1 - x, z.im);
  const Real size = ::isinf(distance) ? 0 : ::log1p(4 * (x / distance) / distance) / 4;
  return {::copysign(size, z.re), (::atan2(z.im, 1 + x) + ::atan2(z.im, 1 - x)) / 2};
}

template <class Real>
PK_INLINE complex<Real> atan(complex<Real> z) {
  return over_i(pk::atanh(times_i(z)));
}

template <class Real>
PK_INLINE complex<Real> expm1(complex<Real> z) {
  const Real half_sine = ::sin(z.im / 2);
  return {::expm1(z.re) * ::cos(z.im) - 2 * half_sine * half_sine, z.im == 0 ? z.im : ::exp(z.re) * ::sin(z.im)};
}

template <class Real>
PK_INLINE complex<Real> log1p(complex<Real> z) {
  if (!(pk::norm(z) < Real(0.25))) return pk::log(complex<Real>(1 + z.re, z.im));
  return {::log1p(z.re * (2 + z.re) + z.im * z.im) / 2, ::atan2(z.im, 1 + z.re)};
}

template <class Real>
PK_INLINE complex<Real> log2(complex<Real> z) {
  return pk::log(z) * Real(1.44269504088896340736);
}

template <class Real>
PK_INLINE complex<Real> log10(complex<Real> z) {
  return pk::log(z) * Real(0.434294481903251827651);
}

}  // namespace pk
