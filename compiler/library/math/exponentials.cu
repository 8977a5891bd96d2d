// exp, exp2, exp10 and expm1.
#include "exponential.h"

namespace pk::math {

// 2^(x * factor) under has_close_exp2(). The power of two stops at the ends of the
// normal range, and leaves overflow, infinities and NaN to the instruction.
PK_INLINE float exp_by_instruction(float x, const float (&factor)[2]) {
  constexpr float shift = rounding_shift<float> + exponent_bias<float>;
  const float shifted = __builtin_fminf(__builtin_fmaxf(fma(x, factor[0], shift), shift - 126), shift + 127);
  const float rest = fma(x, factor[1], fma(x, factor[0], shift - shifted));
  return __pk_approximate_exp2(rest) * from_bits<float>(bits_of(shifted) << fraction_bits<float>);
}

template <class T>
PK_INLINE T exp(T x) {
  if constexpr (is_float<T>) {
    if (has_close_exp2()) return exp_by_instruction(x, Constants<T>::log2_e);
  }
  return join_exp(split_exp(x), x, exp_normal_limit<T>);
}

template <class T>
PK_INLINE T exp2(T x) {
  if constexpr (is_float<T>) {
    if (has_close_exp2()) {
      const bool denormal = x < -126;
      const float result = __pk_approximate_exp2(denormal ? x + 32 : x);
      return denormal ? result * 0x1p-32f : result;
    }
  }
  const auto [whole, exponent] = nearest_integer(x, T(1));
  return join_exp<T>({exp_near_zero((x - whole) * T(0.69314718055994531)), exponent}, x, exponent_bias<T> - 2);
}

template <class T>
PK_INLINE T exp10(T x) {
  using C = Constants<T>;
  if constexpr (is_float<T>) {
    if (has_close_exp2()) return exp_by_instruction(x, C::log2_10);
  }
  const auto [whole, exponent] = nearest_integer(x, C::log2_10[0]);
  const T rest = mad(whole, -C::log10_2[0], x);
  const T natural = precise_mad(rest, C::ln_10[0], mad(rest, C::ln_10[1], whole * (-C::log10_2[1] * C::ln_10[0])));
  return join_exp<T>({exp_near_zero(natural), exponent}, x, by_type<T>(37, 307));
}

template <class T>
PK_INLINE T expm1(T x) {
  using C = Constants<T>;
  const T bounded = at_least(at_most(x, by_type<T>(89, 710)), T(-40));
  const auto [whole, exponent] = nearest_integer(bounded, C::log2_e[0]);
  const T high = mad(whole, -C::ln_2[0], bounded), low = whole * -C::ln_2[1];
  const T rest = high + low;
  const T tail = mad(rest * rest, polynomial(rest, C::expm1), low);
  // The whole scale may overflow where the result doesn't.
  const T half_scale = power_of_two<T>(exponent - 1);
  const T half = mad(half_scale, tail, mad(half_scale, high, half_scale - T(0.5)));
  return magnitude_below(x, T(0x1p-60)) ? x : 2 * half;
}

}  // namespace pk::math

PK_EXPORT_UNARY(exp)
PK_EXPORT_UNARY(exp2)
PK_EXPORT_UNARY(exp10)
PK_EXPORT_UNARY(expm1)
