// asin, acos, atan and atan2.
#include "arithmetic.h"

namespace pk::math {

template <class T>
constexpr T half_pi = T(1.5707963267948966);

template <class T>
PK_INLINE T atan(T x) {
  const T magnitude = abs(x);
  const bool steep = magnitude > 1;
  const T angle = odd_series(steep ? quick_reciprocal(at_most(magnitude, T(0x1p60))) : magnitude, Constants<T>::atan);
  return copysign(steep ? half_pi<T> - angle : angle, x);
}

template <class T>
PK_INLINE T atan2(T y, T x) {
  const bool steep = abs(y) > abs(x);
  T ratio = abs(steep ? x : y) / abs(steep ? y : x);
  // Two zeros or two infinities have an angle too.
  if (abs(x) == abs(y)) ratio = x == 0 ? 0 : 1;
  const T angle = odd_series(ratio, Constants<T>::atan);
  const T start = steep ? half_pi<T> : sign_bit(x) ? 2 * half_pi<T> : 0;
  return copysign(start + (steep != sign_bit(x) ? -angle : angle), y);
}

// The series converges slowly towards 1, where acos(x) is 2 asin(sqrt((1 - x) / 2)) instead.
template <class T>
struct Arc {
  bool near_one;
  T angle;  // acos(|x|) / 2 if near_one, or else asin(x)
};

template <class T>
PK_INLINE Arc<T> arc(T x) {
  const bool near_one = abs(x) > T(0.5625);
  const T square = near_one ? mad(abs(x), T(-0.5), T(0.5)) : x * x;
  return {near_one, finish_series(near_one ? sqrt(square) : x, square, polynomial(square, Constants<T>::asin))};
}

// quarter_turns * pi/2 + angle.
template <class T>
PK_INLINE T turned(T quarter_turns, T angle) {
  return mad(quarter_turns, Constants<T>::half_pi[1], mad(quarter_turns, Constants<T>::half_pi[0], angle));
}

template <class T>
PK_INLINE T asin(T x) {
  const auto [near_one, angle] = arc(x);
  return near_one ? copysign(turned(T(1), -2 * angle), x) : angle;
}

template <class T>
PK_INLINE T acos(T x) {
  const auto [near_one, angle] = arc(x);
  return !near_one ? turned(T(1), -angle) : x < 0 ? turned(T(2), -2 * angle) : 2 * angle;
}

}  // namespace pk::math

PK_EXPORT_UNARY(asin)
PK_EXPORT_UNARY(acos)
PK_EXPORT_UNARY(atan)
PK_EXPORT_BINARY(atan2)
