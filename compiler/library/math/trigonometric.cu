// Sines, cosines and tangents.
#include "arithmetic.h"
#include "wide_integer.h"

namespace pk::math {

// An angle of `integer` quarter turns plus `value`, which is about pi/4 at most.
template <class T>
using Angle = WithInteger<T>;

// A reduced angle is below 1 and never tiny, so its exponent starts with the bits 01. A quadrant can travel in their
// place.
constexpr int quadrant_shift = 29;

template <class T>
PK_INLINE T with_quadrant(T x, unsigned quadrant) {
  return with_top_word(x, (top_word(x) & ~(3U << quadrant_shift)) | (quadrant & 3) << quadrant_shift);
}

// Payne and Hanek's reduction: multiplies by just those bits of 2/pi that give neither whole turns nor too little to
// matter.
template <class T>
PK_OUT_OF_LINE T reduce_huge(T x) {
  const auto [significand, exponent] = unpack(x);
  const unsigned position = exponent + 62;
  const auto window = [position](int index) __attribute__((always_inline)) {
    const Word* words = two_over_pi_bits + position / 64 + index;
    return (Wide{words[0], words[1]} << int(position % 64)).high;
  };
  Wide turns = Wide{significand * window(0), 0} + wide_product(significand, window(1));
  if constexpr (!is_float<T>) turns = turns + Wide{0, wide_product(significand, window(2)).high};

  const int quadrant = int((turns.high + (Word(1) << 61)) >> 62);
  const Wide offset = turns << 2;
  const bool before = offset.high >> 63 != 0;
  const Wide distance = before ? Wide{} - offset : offset;
  const int shift = leading_zeros(distance.high | 1);
  constexpr Word half_pi = 0x3243f6a8885a308d;  // times 2^61
  const T radians = add_to_exponent(T(wide_product(half_pi, (distance << shift).high).high), -61 - shift);
  return with_quadrant(before != sign_bit(x) ? -radians : radians, sign_bit(x) ? -quadrant : quadrant);
}

template <class T>
PK_INLINE Angle<T> reduce(T x) {
  using C = Constants<T>;
  if (!magnitude_below(x, by_type<T>(0x1p16, 0x1p31))) [[unlikely]] {
    const T both = reduce_huge(x);
    return {magnitude_below(x, infinity<T>) ? with_quadrant(both, 1) : not_a_number<T>,
            int(top_word(both) >> quadrant_shift)};
  }
  const auto [whole, quadrant] = nearest_integer(x, T(0.63661977236758134));
  const T rest = precise_mad(whole, -C::half_pi[1], precise_mad(whole, -C::half_pi[0], x));
  return {mad(whole, -C::half_pi[2], rest), quadrant};
}

// The angle pi * x.
template <class T>
PK_INLINE Angle<T> reduce_half_turns(T x) {
  const T within_a_turn = mad(rint(x / 2), T(-2), x);
  const auto [whole, quadrant] = nearest_integer(within_a_turn, T(2));
  const T rest = mad(within_a_turn, T(2), -whole);
  return {mad(rest, Constants<T>::half_pi[0], rest * Constants<T>::half_pi[1]), quadrant};
}

template <class T>
PK_INLINE T negate_if_bit_1(T x, int bits) {
  return with_top_word(x, top_word(x) ^ (unsigned(bits) << 30 & 0x80000000));
}

template <class T>
PK_INLINE SineCosine<T> sine_and_cosine(Angle<T> angle) {
  const auto [x, quadrant] = angle;
  const T square = x * x;
  const T sine = odd_series(x, Constants<T>::sin);
  const T cosine = mad(square, polynomial(square, Constants<T>::cos), T(1));
  const bool odd = (quadrant & 1) != 0;
  return {negate_if_bit_1(odd ? cosine : sine, quadrant), negate_if_bit_1(odd ? sine : cosine, quadrant + 1)};
}

// The sine of an angle some quarter turns further on.
template <class T>
PK_INLINE T sine(Angle<T> angle, int quarter_turns) {
  using C = Constants<T>;
  const int quadrant = angle.integer + quarter_turns;
  // In double, choosing the coefficients costs a GPU less than evaluating both series.
  if (is_float<T> || !on_gpu()) return sine_and_cosine<T>({angle.value, quadrant}).sine;
  constexpr int count = sizeof C::sin / sizeof(T);
  const bool odd = (quadrant & 1) != 0;
  const T square = angle.value * angle.value;
  T series = odd ? C::cos[count] : 0;
#pragma unroll
  for (int i = count - 1; i >= 0; --i) series = mad(series, square, odd ? T(C::cos[i]) : T(C::sin[i]));
  return negate_if_bit_1(finish_series(odd ? 1 : angle.value, square, series), quadrant);
}

template <class T>
PK_INLINE T sin(T x) {
  return sine(reduce(x), 0);
}

template <class T>
PK_INLINE T cos(T x) {
  return sine(reduce(x), 1);
}

template <class T>
PK_INLINE T tan(T x) {
  const auto [sine, cosine] = sine_and_cosine(reduce(x));
  return quick_divide(sine, cosine);
}

// An exact zero of the sine has the argument's sign, and one of the cosine is positive.
template <class T>
PK_INLINE SineCosine<T> sincospi(T x) {
  const auto [sine, cosine] = sine_and_cosine(reduce_half_turns(x));
  return {sine == 0 ? copysign(sine, x) : sine, cosine == 0 ? 0 : cosine};
}

template <class T>
PK_INLINE T sinpi(T x) {
  return sincospi(x).sine;
}

template <class T>
PK_INLINE T cospi(T x) {
  return sincospi(x).cosine;
}

}  // namespace pk::math

PK_EXPORT_UNARY(sin)
PK_EXPORT_UNARY(cos)
PK_EXPORT_UNARY(tan)
PK_EXPORT_UNARY(sinpi)
PK_EXPORT_UNARY(cospi)

#define PK_EXPORT_PAIRS(T, f)                                                                                      \
  PK_EXPORT pk::math::SineCosine<T> __pk_sincos##f(T x) { return pk::math::sine_and_cosine(pk::math::reduce(x)); } \
  PK_EXPORT pk::math::SineCosine<T> __pk_sincospi##f(T x) { return pk::math::sincospi(x); }
PK_EXPORT_PAIRS(float, f)
PK_EXPORT_PAIRS(double, )
