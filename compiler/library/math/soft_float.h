// IEEE arithmetic in integers, in any rounding mode. It is written to be short, since SPIR-V inlines it at each use.
#pragma once

#include "arithmetic.h"
#include "wide_integer.h"

namespace pk::math {

// Rounds value * 2^exponent. The value is not zero; if it is inexact, it has at least two bits more than the result,
// and the last is set.
template <class T>
PK_INLINE T pack(bool negative, Bits<T> value, int exponent, Rounding mode) {
  constexpr int width = 8 * sizeof(T);
  constexpr Bits<T> half = sign_mask<T>;
  const int shift = leading_zeros(value);
  const Bits<T> normalized = value << shift;
  const int field = exponent - shift + width - 1 + exponent_bias<T>;
  const int dropped = width - 1 - fraction_bits<T> + at_least(1 - field, 0);
  const Bits<T> kept = dropped < width ? normalized >> dropped : 0;
  const Bits<T> rest = dropped <= width ? normalized << (width - dropped) : 1;
  const bool away = mode == (negative ? Rounding::down : Rounding::up);
  const bool nearest = mode == Rounding::nearest;
  // The leading bit of `kept`, and any carry from rounding, add to the exponent.
  const bool increment = nearest ? (rest | (kept & 1)) > half : away && rest != 0;
  const Bits<T> finite = (Bits<T>(at_least(field - 1, 0)) << fraction_bits<T>)+kept + increment;
  const Bits<T> magnitude = field > 2 * exponent_bias<T> ? infinity_bits<T> - !(nearest || away) : finite;
  return from_bits<T>(magnitude | (negative ? sign_mask<T> : 0));
}

template <class Integer>
struct Division {
  Integer quotient, rest;
};

// Divides dividend * 2^steps, where the dividend is less than twice the divisor. The quotient wraps around.
template <class Integer>
PK_INLINE Division<Integer> long_division(Integer dividend, Integer divisor, int steps) {
  Integer quotient = 0;
#pragma nounroll
  for (int step = 0; step <= steps; ++step) {
    const bool fits = dividend >= divisor;
    quotient = 2 * quotient + fits;
    dividend = 2 * (fits ? dividend - divisor : dividend);
  }
  return {quotient, dividend / 2};
}

template <class T>
PK_INLINE T integer_divide(T a, T b, Rounding mode) {
  const bool negative = sign_bit(a) != sign_bit(b);
  if (!is_finite_nonzero(a) || !is_finite_nonzero(b)) {
    const Bits<T> top = magnitude_bits(a), bottom = magnitude_bits(b);
    if (top == bottom || top > infinity_bits<T> || bottom > infinity_bits<T>) return not_a_number<T>;
    return from_bits<T>((top > bottom ? infinity_bits<T> : 0) | (negative ? sign_mask<T> : 0));
  }
  constexpr int steps = fraction_bits<T> + 3;
  const Unpacked<T> dividend = unpack(a), divisor = unpack(b);
  const auto [quotient, rest] = long_division(dividend.significand, divisor.significand, steps);
  return pack<T>(negative, quotient | (rest != 0), dividend.exponent - divisor.exponent - steps, mode);
}

template <class T>
PK_INLINE T integer_sqrt(T x, Rounding mode) {
  if (sign_bit(x) && magnitude_bits(x) != 0) return not_a_number<T>;
  if (!is_finite_nonzero(x)) return x;
  constexpr int last_bit = fraction_bits<T> + 2;
  const auto [significand, exponent] = unpack(x);
  const int scale = exponent + fraction_bits<T>;
  // Both `rest` and `root` have `last_bit` bits after the point.
  Bits<T> rest = significand << (2 + (scale & 1));
  Bits<T> root = 0;
#pragma nounroll
  for (Bits<T> bit = Bits<T>(1) << last_bit; bit != 0; bit /= 2) {
    const Bits<T> trial = 2 * root + bit;
    const bool fits = rest >= trial;
    rest = 2 * (fits ? rest - trial : rest);
    root += fits ? bit : 0;
  }
  return pack<T>(false, root | (rest != 0), (scale >> 1) - last_bit, mode);
}

// What the fused multiply-add needs of an integer twice as wide as its operands.
PK_INLINE Word full_product(unsigned a, unsigned b) { return Word(a) * b; }
PK_INLINE Wide full_product(Word a, Word b) { return wide_product(a, b); }
PK_INLINE Word join(unsigned high, unsigned low) { return Word(high) << 32 | low; }
PK_INLINE Wide join(Word high, Word low) { return {high, low}; }
PK_INLINE Word with_last_bit(Word x, bool set) { return x | set; }
PK_INLINE Wide with_last_bit(Wide x, bool set) { return {x.high, x.low | set}; }
PK_INLINE unsigned sticky_half(Word x) { return unsigned(x >> 32) | (unsigned(x) != 0); }
PK_INLINE Word sticky_half(Wide x) { return x.high | (x.low != 0); }

template <class T>
PK_INLINE T integer_fma(T a, T b, T c, Rounding mode) {
  if (!is_finite_nonzero(a) || !is_finite_nonzero(b)) return mode == Rounding::down ? -(-a * b - c) : a * b + c;
  if (magnitude_bits(c) >= infinity_bits<T>) return c;
  constexpr int half_width = 8 * sizeof(T);
  constexpr int room = half_width - 2 - fraction_bits<T>;

  // Both terms start at the second or third highest bit, which leaves one for a carry.
  const Unpacked<T> first = unpack(a), second = unpack(b);
  const auto product = full_product(first.significand << (room - 1), second.significand << (room + 1)) << 1;
  const int product_exponent = first.exponent + second.exponent - 2 * room - 1;
  const Unpacked<T> third = magnitude_bits(c) == 0 ? Unpacked<T>{0, -9999} : unpack(c);
  const auto addend = join(third.significand << room, Bits<T>(0));
  const int addend_exponent = third.exponent - room - half_width;

  const int gap = product_exponent - addend_exponent;
  const auto upper = gap >= 0 ? product : addend, lower = gap >= 0 ? addend : product;
  const int distance = at_most(gap >= 0 ? gap : -gap, 2 * half_width - 1);
  const auto aligned = with_last_bit(lower >> distance, !(lower >> distance << distance == lower));

  const bool product_negative = sign_bit(a) != sign_bit(b);
  const bool subtract = product_negative != sign_bit(c);
  const bool flips = subtract && upper < aligned;
  const auto sum = !subtract ? upper + aligned : flips ? aligned - upper : upper - aligned;
  if (sum == decltype(sum){}) return mode == Rounding::down ? -T(0) : 0;
  const int shift = leading_zeros(sum);
  return pack<T>((gap >= 0 ? product_negative : sign_bit(c)) != flips, sticky_half(sum << shift),
                 at_least(product_exponent, addend_exponent) - shift + half_width, mode);
}

}  // namespace pk::math
