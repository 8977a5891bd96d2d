// tgamma. The exponential of lgamma would lose as many bits as that logarithm has before its point.
#include "arithmetic.h"

namespace pk::math {

// Steps from the nearest integer to 1, by factors that are exact.
template <class T>
PK_INLINE T gamma_of_small(T x) {
  const T offset = x - rint(x);
  T numerator = 1;
  T denominator = mad(offset, polynomial(offset, Constants<T>::gamma), T(1));
#pragma nounroll
  for (T factor = x - 1; factor > offset; factor -= 1) numerator *= factor;
#pragma nounroll
  for (T factor = x; factor <= offset; factor += 1) denominator *= factor;
  return numerator / denominator;
}

// Stirling's series, and the reflection formula. The power comes in two halves, since it overflows before the result.
template <class T>
PK_INLINE T gamma_of_large(T x) {
  const T magnitude = at_most(abs(x), by_type<T>(48, 200));
  const T half_power = library::pow(magnitude, mad(magnitude, T(0.5), T(-0.25)));
  const T rest = half_power * library::exp(-magnitude) * polynomial(1 / magnitude, Constants<T>::stirling);
  if (x > 0) return rest * half_power;
  return T(3.14159265358979324) / (magnitude * library::sinpi(x) * rest) / half_power;
}

template <class T>
PK_INLINE T tgamma(T x) {
  if (x < 0 && rint(x) == x) return not_a_number<T>;
  return abs(x) < 12 ? gamma_of_small(x) : gamma_of_large(x);
}

}  // namespace pk::math

PK_EXPORT_UNARY(tgamma)
