// The elementwise functions whose meaning in NumPy is not that of a C++ operator or a <cmath> function.
#pragma once

// <polykern/kernel.h> defines it, and is included only for complex types.
namespace pk::detail {
template <class Real>
__device__ Real real_part_of_product(Real a, Real b, Real c, Real d);
}

// A product that contracted with the next function's sum would make results depend on what is fused.
#pragma clang fp contract(off)

namespace pk::array {

template <class T>
PK_INLINE T plus(T a, T b) {
  return T(wrapping(a) + wrapping(b));
}

template <class T>
PK_INLINE T times(T a, T b) {
  if constexpr (Complex<T>) {
    const T plain(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    if (__builtin_isfinite(plain.re + plain.im)) return plain;
    return {detail::real_part_of_product(a.re, a.im, b.re, b.im),
            detail::real_part_of_product(a.im, -a.re, b.re, b.im)};
  } else {
    return T(wrapping(a) * wrapping(b));
  }
}

template <class T>
PK_INLINE T subtract(T a, T b) {
  return T(wrapping(a) - wrapping(b));
}

__device__ __noinline__ inline double divide_rarely(double x, double y) { return x / y; }

// x / y, correctly rounded (Brisebarre, Muller and Raina, 2004). `reciprocal` is 1 / y if y is within 2^-100 and 2^100,
// and otherwise NaN. The correction is exact unless the quotient is near an end of the range.
PK_INLINE double divide_by(double x, double y, double reciprocal) {
  const double guess = x * reciprocal;
  const unsigned exponent = unsigned(__builtin_bit_cast(uint64_t, guess) >> 32) & 0x7FF00000;
  if (exponent - ((1023U - 800) << 20) > 1600U << 20) return divide_rarely(x, y);
  return __builtin_fma(__builtin_fma(-guess, y, x), reciprocal, guess);
}

template <class T>
PK_INLINE T negative(T x) {
  return T(-wrapping(x));
}

template <class T>
PK_INLINE T invert(T x) {
  return __is_same(T, bool) ? !x : T(~wrapping(x));
}

template <class T>
PK_INLINE auto magnitude(T x) {
  if constexpr (Integer<T>) {
    return x < T(0) ? negative(x) : x;
  } else if constexpr (Complex<T>) {
    return ::hypot(x.re, x.im);
  } else {
    return ::fabs(x);
  }
}

template <class T>
PK_INLINE T sign(T x) {
  if constexpr (Complex<T>) {
    return direction(x);
  } else {
    return is_nan(x) ? x : T((x > T(0)) - (x < T(0)));
  }
}

template <class T>
PK_INLINE auto real_part(T x) {
  if constexpr (Complex<T>) {
    return x.re;
  } else {
    return x;
  }
}

template <class T>
PK_INLINE auto imaginary_part(T x) {
  if constexpr (Complex<T>) {
    return x.im;
  } else {
    return T(0);
  }
}

template <class T>
PK_INLINE bool is_infinite(T x) {
  if constexpr (Integer<T>) {
    return false;
  } else {
    return ::isinf(real_part(x)) || ::isinf(imaginary_part(x));
  }
}

// Integers are whole already.
#define PK_ROUNDING(name, function)                \
  template <class T>                               \
  PK_INLINE T name(T x) {                          \
    if constexpr (Integer<T>) {                    \
      return x;                                    \
    } else if constexpr (Complex<T>) {             \
      return {::function(x.re), ::function(x.im)}; \
    } else {                                       \
      return ::function(x);                        \
    }                                              \
  }
PK_ROUNDING(round_up, ceil)
PK_ROUNDING(round_down, floor)
PK_ROUNDING(round_to_even, rint)
PK_ROUNDING(round_to_zero, trunc)
#undef PK_ROUNDING

// The types differ only where one is uint64 and the other signed, or for a number that the array's type can't hold.
template <class A, class B>
PK_INLINE bool less(A a, B b) {
  if constexpr (__is_same(A, B)) {
    return precedes(a, b);
  } else {
    return (a < A(0)) != (b < B(0)) ? a < A(0) : uint64_t(a) < uint64_t(b);
  }
}

template <class A, class B>
PK_INLINE bool equal(A a, B b) {
  if constexpr (__is_same(A, B)) {
    return a == b;
  } else {
    return (a < A(0)) == (b < B(0)) && uint64_t(a) == uint64_t(b);
  }
}

template <class T>
PK_INLINE T shift_left(T a, T b) {
  return wrapping(b) < 8 * sizeof(T) ? T(wrapping(a) << b) : T(0);
}

template <class T>
PK_INLINE T shift_right(T a, T b) {
  return wrapping(b) < 8 * sizeof(T) ? T(a >> b) : a < T(0) ? T(-1) : T(0);
}

// With the divisor's sign. For integers, a divisor of 0 gives 0.
template <class T>
PK_INLINE T floor_remainder(T a, T b) {
  T rest;
  if constexpr (Integer<T>) {
    rest = a % (b == 0 || (b < T(0) && b == T(-1)) ? T(1) : b);
  } else {
    rest = ::fmod(a, b);
    if (rest == 0) return ::copysign(T(0), b);
  }
  return rest != 0 && (rest < T(0)) != (b < T(0)) ? rest + b : rest;
}

template <class T>
PK_INLINE T floor_divide(T a, T b) {
  if constexpr (Integer<T>) {
    if (b == 0) return 0;
    if (b < T(0) && b == T(-1)) return negative(a);
    const T quotient = a / b;
    return quotient - (T(quotient * b) != a && (a < T(0)) != (b < T(0)));
  } else {
    if (b == 0) return a / b;
    // The remainder is exact, so this agrees with it even where a / b rounds up to a whole number.
    const T rest = ::fmod(a, b);
    const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0) return ::copysign(T(0), a / b);
    const T whole = ::floor(quotient);
    return quotient - whole > T(0.5) ? whole + 1 : whole;
  }
}

template <class T>
PK_INLINE T whole_power(T base, uint64_t exponent) {
  T result(1);
  for (; exponent != 0; exponent /= 2, base = multiply(base, base)) {
    if (exponent % 2 != 0) result = multiply(result, base);
  }
  return result;
}

template <class T>
PK_INLINE T power(T base, T exponent) {
  if constexpr (Integer<T>) {
    return whole_power(base, exponent);
  } else if constexpr (Complex<T>) {
    return pow(base, exponent);
  } else {
    return ::pow(base, exponent);
  }
}

template <Real T>
PK_INLINE T log_add_exp(T a, T b) {
  return a == b ? a + T(0.693147180559945309417) : maximum(a, b) + ::log1p(::exp(-::fabs(a - b)));
}

// The product is rounded before the sum, as NumPy's is.
template <class Factor, class T>
PK_INLINE T unfused(Factor a, T b, T c) {
  return a * b + c;
}

// In the stored type, whose steps may be wider than those of T.
template <class Stored, class T>
PK_INLINE Stored next_after(T from, T to) {
  if (is_nan(from) || is_nan(to) || from == to) return convert<Stored>(is_nan(from) ? from : to);
  using Word = Bits<sizeof(Stored)>;
  const Word from_zero = to < 0 ? Word(1) << (8 * sizeof(Word) - 1) | 1 : 1;
  const Word bits = bits_of(convert<Stored>(from)) + ((from < to) == (from > 0) ? 1 : -1);
  return __builtin_bit_cast(Stored, from == 0 ? from_zero : bits);
}

}  // namespace pk::array

#pragma clang fp contract(fast)
