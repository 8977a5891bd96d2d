// The hyperbolic functions and their inverses.
#include "exponential.h"

namespace pk::math {

// (e^|x| + sign * e^-|x|) / 2. Halving in the exponent lets the result reach the largest finite number.
template <class T>
PK_INLINE T mean_of_exponentials(T x, T sign) {
  const auto [value, exponent] = split_exp(abs(x));
  const T half = join_exp<T>({value, exponent - 1}, abs(x), exp_normal_limit<T>);
  return mad(quick_reciprocal(at_most(half, T(0x1p60))), sign / 4, half);
}

template <class T>
PK_INLINE T cosh(T x) {
  return at_least(mean_of_exponentials(x, T(1)), T(1));
}

template <class T>
PK_INLINE T sinh(T x) {
  if (magnitude_below(x, T(1))) return odd_series(x, Constants<T>::sinh);
  return copysign(mean_of_exponentials(x, T(-1)), x);
}

template <class T>
PK_INLINE T tanh_of_large(T x) {
  const T magnitude = is_float<T> && has_close_exp2() ? abs(x) : at_most(abs(x), T(20));
  return copysign(mad(quick_reciprocal(quick_exp(magnitude, T(2)) + 1), T(-2), T(1)), x);
}

template <class T>
PK_INLINE T tanh(T x) {
  return PK_CHOOSE(magnitude_below(x, T(0.625)), odd_series(x, Constants<T>::tanh), tanh_of_large(x));
}

// log(1 + x + excess). For large x the excess, whose formula overflows, is about x.
template <class T>
PK_INLINE T log_with_excess(T x, T excess) {
  const bool large = x > T(0x1p54);
  return library::log1p(large ? x : x + excess) + (large ? T(0.69314718055994531) : 0);
}

template <class T>
PK_INLINE T asinh(T x) {
  return copysign(log_with_excess(abs(x), x * x * quick_reciprocal(1 + sqrt(mad(x, x, T(1))))), x);
}

template <class T>
PK_INLINE T acosh(T x) {
  const T above_one = x - 1;
  return x < 1 ? not_a_number<T> : log_with_excess(above_one, sqrt(mad(above_one, above_one, 2 * above_one)));
}

template <class T>
PK_INLINE T atanh(T x) {
  const T twice = 2 * abs(x);
  return abs(x) > 1 ? not_a_number<T> : copysign(library::log1p(mad(twice, abs(x) / (1 - abs(x)), twice)) / 2, x);
}

}  // namespace pk::math

PK_EXPORT_UNARY(cosh)
PK_EXPORT_UNARY(sinh)
PK_EXPORT_UNARY(tanh)
PK_EXPORT_UNARY(asinh)
PK_EXPORT_UNARY(acosh)
PK_EXPORT_UNARY(atanh)
