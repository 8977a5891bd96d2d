// The steps that exponentials and logarithms share with the functions built on them.
#pragma once

#include "arithmetic.h"

namespace pk::math {

// Whether __pk_approximate_exp2 is within 2 ulp for any argument. Vulkan promises only 3 + 2|x|.
PK_INLINE bool has_close_exp2() { return __pk_has(Trait::tight_approximate); }

// e^x, for |x| up to ln(2) / 2.
template <class T>
PK_INLINE T exp_near_zero(T x) {
  return mad(mad(polynomial(x, Constants<T>::exp), x, T(1)), x, T(1));
}

// log2(e), close enough to choose an exponent, and short enough to be part of a GPU's instruction.
template <class T>
constexpr T rough_log2_e = T(0x1.71547p+0);

// value * 2^integer = e^x.
template <class T>
PK_INLINE WithInteger<T> split_exp(T x) {
  const auto [whole, exponent] = nearest_integer(x, rough_log2_e<T>);
  const T rest = mad(whole, -Constants<T>::ln_2[0], x);
  return {exp_near_zero(mad(whole, -Constants<T>::ln_2[1], rest)), exponent};
}

// Joins the parts of an exponential of `x`. Its result is normal while |x| is below `normal_limit`, and the parts are
// meaningful up to a quarter more, where it has become zero or infinite.
template <class T>
PK_INLINE T join_exp(WithInteger<T> parts, T x, T normal_limit) {
  if (magnitude_below(x, normal_limit)) [[likely]]
    return add_to_exponent(parts.value, parts.integer);
  const int half = parts.integer >> 1;
  const T scaled = add_to_exponent(parts.value, half) * power_of_two<T>(parts.integer - half);
  return magnitude_below(x, normal_limit * T(1.25)) ? scaled : x < 0 ? 0 : x + infinity<T>;
}

template <class T>
constexpr T exp_normal_limit = by_type<T>(87, 708);

// e^(scale * x), where an error of 2 + |scale * x| ulp doesn't matter. The result must be normal, except under
// has_close_exp2().
template <class T>
PK_INLINE T quick_exp(T x, T scale = 1) {
  if constexpr (is_float<T>) {
    if (has_close_exp2()) return __pk_approximate_exp2(x * (scale * Constants<T>::log2_e[0]));
  }
  const auto [value, exponent] = split_exp(scale * x);
  return value * power_of_two<T>(exponent);
}

// x = (1 + fraction) * 2^exponent, with the first factor between sqrt(1/2) and sqrt(2).
template <class T>
struct LogArgument {
  T fraction, exponent;
};

// Where the logarithm is not finite, the exponent carries it.
template <class T>
PK_INLINE LogArgument<T> split_for_log(T x) {
  T normal = x;
  T offset = 0;
  if (!is_positive_normal(x)) [[unlikely]] {
    normal = x * T(0x1p60);
    offset = is_positive_normal(normal) ? -60 : x == 0 ? -infinity<T> : x > 0 ? x : not_a_number<T>;
  }
  const int exponent = int(top_word(normal) - top_word(T(0.70710678118654752))) >> top_fraction_bits<T>;
  return {add_to_exponent(normal, -exponent) - 1, T(exponent) + offset};
}

}  // namespace pk::math
