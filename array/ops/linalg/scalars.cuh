// Arithmetic that reads the same for real and complex numbers.
#pragma once

namespace pk::array::linalg {

using Real = ScalarPart;
constexpr bool is_double = sizeof(Real) == 8;
constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
constexpr Real infinity = std::numeric_limits<Real>::infinity();

// A sum of squares between these two has lost nothing. Otherwise one of the factors brings its terms into range.
constexpr Real least_safe_square = is_double ? 0x1p-900 : 0x1p-90,
               greatest_safe_square = is_double ? 0x1p1000 : 0x1p120;
constexpr Real scale_up = is_double ? 0x1p600 : 0x1p90, scale_down = is_double ? 0x1p-600 : 0x1p-80;

template <class T>
PK_INLINE Real real_part(T x) {
  return convert<Real>(x);
}

template <class T>
PK_INLINE Real imaginary_part(T x) {
  if constexpr (Complex<T>) return x.im;
  return 0;
}

template <class T>
PK_INLINE T times(T a, T b) {
  return multiply_plainly(a, b);
}

template <class T>
PK_INLINE Real squared(T x) {
  return real_part(times(conjugate(x), x));
}

// Within a factor of two of the magnitude. A NaN counts as infinite, so that a search for the largest finds it.
template <class T>
PK_INLINE Real rough_size(T x) {
  Real size = fabs(real_part(x));
  if constexpr (Complex<T>)
    size = least(size + fabs(x.im), maximum(maximum(size, fabs(x.im)), std::numeric_limits<Real>::max()));
  return is_nan(x) ? infinity : size;
}

template <class T>
PK_INLINE T quotient(T a, T b) {
  if constexpr (Complex<T>) {
    const Real size = fmax(fabs(b.re), fabs(b.im));
    const T unit = b / size;
    return times(a / size, conjugate(unit) / squared(unit));
  } else {
    return a / b;
  }
}

// Divides many numbers by one, in a few products each. A quotient that is a floating-point number comes out exact.
template <class T>
struct Reciprocal {
  T divisor, inverse;
  Real scale;

  static PK_INLINE Reciprocal of(T x) {
    const Real size = rough_size(x);
    const Real scale = size < least_safe_square ? scale_up : size > greatest_safe_square ? scale_down : 1;
    return {size == infinity ? T(0) : x * scale, quotient(T(1), x * scale), scale};
  }

  template <class Number>
  PK_INLINE Number operator()(Number x) const {
    const auto product = [](Number a, T b) PK_LAMBDA {
      if constexpr (Complex<T>) return times(a, b);
      return a * real_part(b);
    };
    x = x * scale;
    const Number estimate = product(x, inverse);
    return estimate + product(x - product(estimate, divisor), inverse);
  }
};

// The greatest power of two that is at most `size`, or the smallest normal number. Dividing by it rounds nothing.
PK_INLINE Real power_below(Real size) {
  const Real power = __builtin_bit_cast(Real, bits_of(size) & bits_of(infinity));
  return fmax(power, std::numeric_limits<Real>::min());
}

}  // namespace pk::array::linalg
