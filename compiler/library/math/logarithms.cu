// log, log1p, log2 and log10.
#include "exponential.h"

namespace pk::math {

// log(1 + x) - x, for the fraction of a LogArgument.
PK_INLINE float log_tail(float x) { return x * x * polynomial(x, Constants<float>::log); }

// With u = 2x / (2 + x), the logarithm is 2 atanh(u / 2), and u - x is -ux / 2.
PK_INLINE double log_tail(double x) {
  const double u = x * quick_reciprocal(mad(x, 0.5, 1.0));
  const double square = u * u;
  const double half_square = 0.5 * x * x;
  // Writing u as x - ux / 2 once more keeps its rounding error out of the largest term.
  return mad(u, mad(square, polynomial(square, Constants<double>::log), 0.5 * half_square), -half_square);
}

// log(1 + x) * factor.
template <class T>
PK_INLINE T scaled_log(T x, const T (&factor)[2]) {
  return precise_mad(x, factor[0], mad(x, factor[1], log_tail(x) * factor[0]));
}

template <class T>
PK_INLINE T join_log(T exponent, T fraction, T tail) {
  return mad(exponent, Constants<T>::ln_2[0], fraction + mad(exponent, Constants<T>::ln_2[1], tail));
}

template <class T>
PK_INLINE T log(T x) {
  const auto [fraction, exponent] = split_for_log(x);
  return join_log(exponent, fraction, log_tail(fraction));
}

template <class T>
PK_INLINE T log1p(T x) {
  const T sum = 1 + x;
  const auto [rounded_fraction, exponent] = split_for_log(sum);
  const T fraction = exponent == 0 ? x : rounded_fraction;
  const T lost = exponent != 0 && abs(exponent) < 60 ? (x - (sum - 1)) * quick_reciprocal(sum) : 0;
  return copysign(join_log(exponent, fraction, log_tail(fraction) + lost), x);
}

template <class T>
PK_INLINE T log2(T x) {
  const auto [fraction, exponent] = split_for_log(x);
  return exponent + scaled_log(fraction, Constants<T>::log2_e);
}

template <class T>
PK_INLINE T log10(T x) {
  using C = Constants<T>;
  const auto [fraction, exponent] = split_for_log(x);
  return mad(exponent, C::log10_2[0], mad(exponent, C::log10_2[1], scaled_log(fraction, C::log10_e)));
}

}  // namespace pk::math

PK_EXPORT_UNARY(log)
PK_EXPORT_UNARY(log1p)
PK_EXPORT_UNARY(log2)
PK_EXPORT_UNARY(log10)
