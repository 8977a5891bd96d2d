// Bessel functions of integer order: series up to 8, asymptotic forms beyond, and recurrences for higher orders.
#include "arithmetic.h"

namespace pk::math {

template <int order, class T, int count>
PK_INLINE T series(T x, const T (&for_order_0)[count], const T (&for_order_1)[count]) {
  return polynomial(x, order == 0 ? for_order_0 : for_order_1);
}

template <int order, class T, int count>
PK_INLINE T near_series(T x, const T (&for_order_0)[count], const T (&for_order_1)[count]) {
  return series<order>(mad(x, x / 32, T(-1)), for_order_0, for_order_1) * (order == 0 ? 1 : x);
}

// J as the cosine and Y as the sine, for x >= 8.
template <int order, class T>
PK_INLINE SineCosine<T> far_waves(T x) {
  using C = Constants<T>;
  if (x == infinity<T>) return {0, 0};
  const T ratio = 8 / x;
  const T p = series<order>(ratio * ratio, C::p0, C::p1);
  const T q = series<order>(ratio * ratio, C::q0, C::q1) * ratio;
  // The phase lags by pi/4 or 3pi/4. Subtracting that from x would round.
  const auto [sine, cosine] = library::sincos(x);
  const T lagging_sine = order == 0 ? sine - cosine : -sine - cosine;
  const T lagging_cosine = order == 0 ? sine + cosine : sine - cosine;
  const T amplitude = library::rsqrt(x) * T(0.39894228040143268);
  return {amplitude * mad(p, lagging_sine, q * lagging_cosine), amplitude * mad(p, lagging_cosine, -q * lagging_sine)};
}

template <int order, class T>
PK_INLINE T first_kind(T x) {
  if (abs(x) < 8) return order == 0 && x == 0 ? 1 : near_series<order>(x, Constants<T>::j0, Constants<T>::j1);
  const T value = far_waves<order>(abs(x)).cosine;
  return order == 1 && x < 0 ? -value : value;
}

template <int order, class T>
PK_INLINE T second_kind(T x) {
  using C = Constants<T>;
  constexpr T two_over_pi = T(0.63661977236758134);
  if (x == 0) return -infinity<T>;
  if (x >= 8) return far_waves<order>(x).sine;
  const T value =
      mad(two_over_pi * library::log(x), near_series<order>(x, C::j0, C::j1), near_series<order>(x, C::y0, C::y1));
  return order == 0 ? value : value - two_over_pi / x;
}

template <int order, class T>
PK_INLINE T modified(T x) {
  using C = Constants<T>;
  if (abs(x) < 8) return series<order>(x * x, C::i0_near, C::i1_near) * (order == 0 ? 1 : x);
  const T magnitude = at_most(abs(x), T(1000));
  const T root = library::exp(magnitude / 2);
  const T value = series<order>(16 / magnitude - 1, C::i0_far, C::i1_far) / sqrt(magnitude) * root * root;
  return order == 0 ? value : copysign(value, x);
}

// The member of order `order` of the sequence that starts with these two.
template <class T>
PK_INLINE T recur_upward(int order, T x, T previous, T current) {
#pragma nounroll
  for (int k = 1; k < order && abs(current) < infinity<T>; ++k) {
    const T next = mad(2 * T(k) / x, current, -previous);
    previous = current;
    current = next;
  }
  return order == 0 ? previous : current;
}

// J falls with the order once that passes x, and is then stable only downward. This multiplies the ratios of
// neighbouring orders, from far enough above that the start doesn't matter.
template <class T>
PK_INLINE T recur_downward(int order, T x, T j0, T j1) {
  T ratio = 0;
  T product = 1;
#pragma nounroll
  for (unsigned k = order + 16U + unsigned(6 * sqrt(abs(x))); k > 1 && product != 0; --k) {
    ratio = x / mad(-x, ratio, 2 * T(k));
    if (k <= unsigned(order)) product *= ratio;
  }
  // Starting from the larger of the two avoids the other's zeros.
  return product * (abs(j1) > abs(j0) ? j1 : j0 * x / mad(-x, ratio, T(2)));
}

// As in CUDA, a negative order gives NaN.
template <class T>
PK_INLINE T jn(int order, T x) {
  if (order < 0) return not_a_number<T>;
  const T j0 = library::j0(x), j1 = library::j1(x);
  return order > 1 && abs(x) < T(order) ? recur_downward(order, x, j0, j1) : recur_upward(order, x, j0, j1);
}

template <class T>
PK_INLINE T yn(int order, T x) {
  return order < 0 ? not_a_number<T> : recur_upward(order, x, library::y0(x), library::y1(x));
}

}  // namespace pk::math

#define PK_EXPORT_ORDER(T, f, order)                                            \
  PK_EXPORT T __pk_j##order##f(T x) { return pk::math::first_kind<order>(x); }  \
  PK_EXPORT T __pk_y##order##f(T x) { return pk::math::second_kind<order>(x); } \
  PK_EXPORT T __pk_cyl_bessel_i##order##f(T x) { return pk::math::modified<order>(x); }
#define PK_EXPORT_BESSEL(T, f)                                              \
  PK_EXPORT_ORDER(T, f, 0)                                                  \
  PK_EXPORT_ORDER(T, f, 1)                                                  \
  PK_EXPORT T __pk_jn##f(int order, T x) { return pk::math::jn(order, x); } \
  PK_EXPORT T __pk_yn##f(int order, T x) { return pk::math::yn(order, x); }
PK_EXPORT_BESSEL(float, f)
PK_EXPORT_BESSEL(double, )
