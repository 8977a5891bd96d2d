// The error function, the normal distribution, and their inverses.
#include "exponential.h"

namespace pk::math {

template <class T>
PK_INLINE T erf_of_large(T x) {
  const T beyond_one = at_most(abs(x), by_type<T>(4, 6)) - 1;
  return copysign(1 - quick_exp(polynomial(beyond_one, Constants<T>::log_erfc)), x);
}

template <class T>
PK_INLINE T erf(T x) {
  return PK_CHOOSE(magnitude_below(x, T(1)), mad(x, polynomial(x * x, Constants<T>::erf), x), erf_of_large(x));
}

template <class T>
constexpr T erfcx_limit = T(0x1p60);

// erfcx(x) from 0 to erfcx_limit, by a series that maps all of that range to [-1, 1].
template <class T>
PK_INLINE T positive_erfcx(T x) {
  const T bounded = at_most(x, erfcx_limit<T>);
  const T reciprocal = quick_reciprocal(bounded + 3);
  const T rough = (bounded - 3) * reciprocal;
  const T residual = precise_mad(-rough, bounded, mad(rough + 1, T(-3), bounded));
  const T series = polynomial(mad(residual, reciprocal, rough), Constants<T>::erfcx);
  return quick_divide(mad(series, T(0.5), T(0.5)), bounded + T(0.5));
}

// factor * e^(scale * x^2), for a scale that is a power of two. The square's rounding error would be magnified.
template <class T>
PK_INLINE T times_gaussian(T factor, T x, T scale) {
  const T bounded = at_most(abs(x), T(64));
  const auto [high, low] = exact_product(bounded * scale, bounded);
  return library::exp(high) * mad(factor, low, factor);
}

template <class T>
PK_INLINE T erfcx(T x) {
  if (x > erfcx_limit<T>) [[unlikely]]
    return T(0.56418958354775629) / x;
  const T mirrored = positive_erfcx(abs(x));
  return x < 0 ? times_gaussian(T(2), x, T(1)) - mirrored : mirrored;
}

template <class T>
PK_INLINE T erfc(T x) {
  const T tail = times_gaussian(positive_erfcx(abs(x)), x, T(-1));
  return x < 0 ? 2 - tail : tail;
}

template <class T>
PK_INLINE T normcdf(T x) {
  const T tail = times_gaussian(positive_erfcx(abs(x) * T(0.70710678118654752)) / 2, x, T(-0.5));
  return x > 0 ? 1 - tail : tail;
}

// erfcinv(tail) for small tails, by Newton's method on log erfc, which is nearly a parabola there.
template <class T>
PK_OUT_OF_LINE T inverse_of_tail(T tail) {
  const T target = -library::log(tail);
  if (!(target < infinity<T>)) return target;
  T x = sqrt(target - library::log(T(3.14159265358979324) * target) / 2);
#pragma nounroll
  for (int step = 0; step < (is_float<T> ? 2 : 3); ++step) {
    const T scaled = positive_erfcx(x);
    x = mad(precise_mad(-x, x, target) + library::log(scaled), scaled * T(0.88622692545275801), x);
  }
  return x;
}

// erfinv(x), given 1 - |x| too, since one of the two has lost precision.
template <class T>
PK_INLINE T inverse_erf(T x, T tail) {
  const T depth = -library::log(tail * (2 - tail));
  if (depth < 5) [[likely]]
    return x * polynomial(depth - 2, Constants<T>::erfinv);
  return copysign(inverse_of_tail(tail), x);
}

template <class T>
PK_INLINE T erfinv(T x) {
  return inverse_erf(x, 1 - abs(x));
}

template <class T>
PK_INLINE T erfcinv(T x) {
  return inverse_erf(1 - x, x > 1 ? 2 - x : x);
}

template <class T>
PK_INLINE T normcdfinv(T x) {
  return mad(library::erfcinv(2 * x), T(-1.4142135623730950), T(0));
}

}  // namespace pk::math

PK_EXPORT_UNARY(erf)
PK_EXPORT_UNARY(erfc)
PK_EXPORT_UNARY(erfcx)
PK_EXPORT_UNARY(normcdf)
PK_EXPORT_UNARY(erfinv)
PK_EXPORT_UNARY(erfcinv)
PK_EXPORT_UNARY(normcdfinv)
