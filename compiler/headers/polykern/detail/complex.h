// Complex numbers, laid out as those of C, C++ and NumPy.
#pragma once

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
  friend __PK_COMPLEX complex operator*(complex z, Real x) { return {z.re * x, z.im * x}; }
  friend __PK_COMPLEX complex operator*(Real x, complex z) { return z * x; }
  friend __PK_COMPLEX complex operator/(complex z, Real x) { return {z.re / x, z.im / x}; }

  friend __PK_COMPLEX complex operator*(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  // Smith's method: it squares nothing, so it works where |b|² is out of range.
  friend __PK_BUILTIN complex operator/(complex a, complex b) {
    if (fabs(b.re) < fabs(b.im)) {
      a = {a.im, -a.re};
      b = {b.im, -b.re};
    }
    const Real ratio = b.im == 0 ? 0 : b.im / b.re;
    return complex(a.re + a.im * ratio, a.im - a.re * ratio) / (b.re + b.im * ratio);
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
using ::abs, ::exp, ::log, ::pow, ::sqrt, ::sin, ::cos, ::norm;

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

template <class Real>
__PK_BUILTIN complex<Real> polar(Real magnitude, detail::Exactly<Real> angle) {
  // An infinite magnitude times a sine of zero would be a NaN.
  if (angle == 0) return {magnitude, angle};
  complex<Real> unit;
  sincos(angle, &unit.im, &unit.re);
  return unit * magnitude;
}

template <class Real>
__PK_BUILTIN complex<Real> exp(complex<Real> z) {
  return pk::polar(exp(z.re), z.im);
}

template <class Real>
__PK_BUILTIN complex<Real> log(complex<Real> z) {
  return {log(pk::abs(z)), pk::arg(z)};
}

template <class Real>
__PK_BUILTIN complex<Real> sin(complex<Real> z) {
  return {sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im)};
}

template <class Real>
__PK_BUILTIN complex<Real> cos(complex<Real> z) {
  return {cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im)};
}

template <class Real>
__PK_BUILTIN complex<Real> sqrt(complex<Real> z) {
  if (isinf(z.im)) return {INFINITY, z.im};
  // Scaling keeps the sum below from overflowing, and its half from vanishing.
  const Real scale = fmax(fabs(z.re), fabs(z.im)) > 1 ? Real(0.5) : Real(2);
  const complex<Real> scaled = z * (scale * scale);
  const Real major = sqrt((fabs(scaled.re) + pk::abs(scaled)) / 2) / scale;
  const Real minor = major == 0 ? 0 : fabs(z.im) / (2 * major);
  return {z.re < 0 ? minor : major, copysign(z.re < 0 ? major : minor, z.im)};
}

template <class Real>
__PK_BUILTIN complex<Real> pow(complex<Real> base, detail::Exactly<complex<Real>> exponent) {
  if (exponent == Real(0)) return 1;
  if (base == Real(0) && exponent.re > 0) return 0;
  return pk::exp(exponent * pk::log(base));
}

#undef __PK_COMPLEX

}  // namespace pk
