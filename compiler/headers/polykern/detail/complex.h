// Complex numbers, laid out as those of C, C++ and NumPy. Infinities and NaN follow C's Annex G.
#pragma once

#include <polykern/detail/complex_arithmetic.h>

namespace pk {

#define __PK_COMPLEX __host__ __PK_BUILTIN constexpr

template <detail::OneOf<float, double> Real>
struct alignas(2 * sizeof(Real)) complex {
  using value_type = Real;
  Real re, im;

  complex() = default;
  __PK_COMPLEX complex(Real re, Real im = 0) : re(re), im(im) {}

  template <class Other>
  __PK_COMPLEX explicit(sizeof(Other) > sizeof(Real)) complex(complex<Other> z) : re(z.re), im(z.im) {}

  __PK_COMPLEX Real real() const { return re; }
  __PK_COMPLEX Real imag() const { return im; }

  friend __PK_COMPLEX bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
  friend __PK_COMPLEX complex operator+(complex z) { return z; }
  friend __PK_COMPLEX complex operator-(complex z) { return {-z.re, -z.im}; }
  friend __PK_COMPLEX complex operator+(complex a, complex b) { return {a.re + b.re, a.im + b.im}; }
  friend __PK_COMPLEX complex operator-(complex a, complex b) { return {a.re - b.re, a.im - b.im}; }

  // A real operand has no imaginary part to change the sign of a zero, or to make a NaN of an infinity.
  friend __PK_COMPLEX complex operator+(complex z, Real x) { return {z.re + x, z.im}; }
  friend __PK_COMPLEX complex operator+(Real x, complex z) { return z + x; }
  friend __PK_COMPLEX complex operator-(complex z, Real x) { return {z.re - x, z.im}; }
  friend __PK_COMPLEX complex operator-(Real x, complex z) { return {x - z.re, -z.im}; }
  friend __PK_COMPLEX complex operator*(complex z, Real x) { return {z.re * x, z.im * x}; }
  friend __PK_COMPLEX complex operator*(Real x, complex z) { return z * x; }
  friend __PK_COMPLEX complex operator/(complex z, Real x) { return {z.re / x, z.im / x}; }

  // The four products alone: one that overflows or is infinite may give NaN, as in BLAS and cuComplex.h.
  friend __PK_COMPLEX complex plain_product(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  friend __PK_COMPLEX complex operator*(complex a, complex b) {
    const complex z = plain_product(a, b);
    if (__builtin_isfinite(z.re + z.im) || __pk_has(detail::Trait::fast_math)) return z;
    return {detail::real_part_of_product(a.re, a.im, b.re, b.im),
            detail::real_part_of_product(a.im, -a.re, b.re, b.im)};
  }

  friend __PK_BUILTIN complex operator/(complex a, complex b) {
    using detail::dot;
    if (!detail::are_moderate(a.re, a.im, b.re, b.im) | ((b.re == 0) & (b.im == 0))) {
      return {detail::real_part_of_quotient(a.re, a.im, b.re, b.im),
              detail::real_part_of_quotient(a.im, -a.re, b.re, b.im)};
    }
    // So that real numbers divide with one rounding.
    const Real factor = b.im == 0 ? copysign(Real(1), b.re) : b.re;
    return complex(dot(a.re, factor, a.im, b.im), dot(a.im, factor, -a.re, b.im)) / dot(b.re, factor, b.im, b.im);
  }

  template <class Other>
  __PK_COMPLEX complex& operator+=(Other other) {
    return *this = complex(*this + other);
  }
  template <class Other>
  __PK_COMPLEX complex& operator-=(Other other) {
    return *this = complex(*this - other);
  }
  template <class Other>
  __PK_COMPLEX complex& operator*=(Other other) {
    return *this = complex(*this * other);
  }
  template <class Other>
  __PK_BUILTIN complex& operator/=(Other other) {
    return *this = complex(*this / other);
  }
};

// With these, pk's overloads don't hide the real functions from code in namespace pk.
using ::abs, ::norm;

template <class Real>
__PK_COMPLEX complex<Real> conj(complex<Real> z) {
  return {z.re, -z.im};
}

// The square of the magnitude.
template <class Real>
__PK_COMPLEX Real norm(complex<Real> z) {
  return z.re * z.re + z.im * z.im;
}

template <class Real>
__PK_BUILTIN Real abs(complex<Real> z) {
  return hypot(z.re, z.im);
}

template <class Real>
__PK_BUILTIN Real arg(complex<Real> z) {
  return atan2(z.im, z.re);
}

#undef __PK_COMPLEX

}  // namespace pk
