// The arithmetic that the functions are built from. The library is compiled without contraction, so `a * b + c` rounds
// twice, and the functions here say where it may or must not.
#pragma once

#include "coefficients.h"
#include "representation.h"

// Clang has no builtin for this instruction.
extern "C" __PK_PURE double nvidia_rsqrt_seed(double) __asm__("llvm.nvvm.rsqrt.approx.ftz.d");

namespace pk::math {

template <class T>
PK_INLINE T abs(T x) {
  return __builtin_elementwise_abs(x);
}
template <class T>
PK_INLINE T copysign(T x, T sign) {
  return __builtin_elementwise_copysign(x, sign);
}
template <class T>
PK_INLINE T rint(T x) {
  return __builtin_elementwise_rint(x);
}
template <class T>
PK_INLINE T sqrt(T x) {
  return __builtin_elementwise_sqrt(x);
}
template <class T>
PK_INLINE T fma(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

// These two keep a NaN in `x`.
template <class T>
PK_INLINE T at_most(T x, T limit) {
  return x > limit ? limit : x;
}
template <class T>
PK_INLINE T at_least(T x, T limit) {
  return x < limit ? limit : x;
}

PK_INLINE bool on_nvidia() { return __pk_has(Trait::nvidia); }
PK_INLINE bool on_gpu() { return __pk_has(Trait::gpu_approximate); }
template <class T>
PK_INLINE bool fuses() {
  return __pk_has(is_float<T> ? Trait::fused_fma32 : Trait::fused_fma64);
}

// first() or second(). In float, working out both costs a GPU less than a branch on which a warp's lanes disagree.
template <class First, class Second>
PK_INLINE auto choose(bool condition, First first, Second second) {
  if constexpr (is_float<decltype(first())>) {
    const float if_true = first(), if_false = second();
    return condition ? if_true : if_false;
  } else {
    return condition ? first() : second();
  }
}

#define PK_CHOOSE(condition, first, second)                              \
  choose(                                                                \
      condition, [&]() __attribute__((always_inline)) { return first; }, \
      [&]() __attribute__((always_inline)) { return second; })

// a * b + c, fused where that is free.
template <class T>
PK_INLINE T mad(T a, T b, T c) {
#pragma clang fp contract(on)
  return a * b + c;
}

template <class T>
PK_INLINE T upper_half(T x) {
  return from_bits<T>(bits_of(x) & ~Bits<T>(0) << (fraction_bits<T> / 2 + 1));
}

// a * b + c without the product's rounding error, for finite results. Where the device doesn't fuse, Dekker's product
// gives the same result when the sum cancels, and otherwise rounds once more. The low halves must not underflow.
template <class T>
PK_INLINE T precise_mad(T a, T b, T c) {
  if (fuses<T>()) return fma(a, b, c);
  const T a_high = upper_half(a), a_low = a - a_high, b_high = upper_half(b), b_low = b - b_high;
  const T product = a * b;
  return (product + c) - (product - a_high * b_high - a_high * b_low - a_low * b_high - a_low * b_low);
}

// A number with twice the precision: the sum of the two.
template <class T>
struct Sum {
  T high, low;
};

// `a` is zero or at least as large as `b`.
template <class T>
PK_INLINE Sum<T> exact_sum(T a, T b) {
  const T high = a + b;
  return {high, (a - high) + b};
}

template <class T>
PK_INLINE Sum<T> exact_product(T a, T b) {
  const T high = a * b;
  return {high, precise_mad(a, b, -high)};
}

template <int first = 0, class T, int count>
PK_INLINE T polynomial(T x, const T (&coefficients)[count]) {
  if constexpr (first == count - 1) {
    return coefficients[first];
  } else {
    return mad(polynomial<first + 1>(x, coefficients), x, coefficients[first]);
  }
}

// factor * (1 + square * series). Adding zero keeps the sign of a factor of -0.
template <class T>
PK_INLINE T finish_series(T factor, T square, T series) {
  return mad(factor, mad(square, series, T(0)), factor);
}

// x + x^3 P(x^2).
template <class T, int count>
PK_INLINE T odd_series(T x, const T (&coefficients)[count]) {
  return finish_series(x, x * x, polynomial(x * x, coefficients));
}

// Adding this leaves a small number's nearest integer in the low bits.
template <class T>
constexpr T rounding_shift = T(Bits<T>(3) << (fraction_bits<T> - 1));

template <class T>
PK_INLINE WithInteger<T> unshift(T shifted) {
  return {shifted - rounding_shift<T>, int(bits_of(shifted) - bits_of(rounding_shift<T>))};
}

// The integer nearest to x * scale, without the conversion instructions that are slow on GPUs.
template <class T>
PK_INLINE WithInteger<T> nearest_integer(T x, T scale) {
  return unshift(mad(x, scale, rounding_shift<T>));
}

// A double's leading bits as a float, and back, for numbers in float's normal range.
PK_INLINE float truncated(double x) {
  return from_bits<float>(unsigned(bits_of(x) >> 29) - ((exponent_bias<double> - exponent_bias<float>)*1U << 23));
}
PK_INLINE double widened(float x) {
  return from_top_word<double>((bits_of(x) >> 3) + ((exponent_bias<double> - exponent_bias<float>) << 20));
}

// These two give a GPU's 19 bits or more, for normal arguments and results.
PK_INLINE double reciprocal_seed(double x) {
  if (on_nvidia()) return __nvvm_rcp_approx_ftz_d(x);
  const unsigned sign_and_scale = (top_word(x) & 0xfff00000) - top_word(1.0);
  const double seed = widened(__pk_approximate_reciprocal(truncated(with_top_word(x, top_word(x) - sign_and_scale))));
  return from_top_word<double>(top_word(seed) - sign_and_scale);
}

PK_INLINE double rsqrt_seed(double x) {
  if (on_nvidia()) return nvidia_rsqrt_seed(x);
  const int half_exponent = int(top_word(x) - top_word(1.0)) >> 21;
  return add_to_exponent(widened(__pk_approximate_rsqrt(truncated(add_to_exponent(x, -2 * half_exponent)))),
                         -half_exponent);
}

// These four are within 2.5 ulp, for normal arguments and results.
PK_INLINE float quick_reciprocal(float x) { return on_gpu() ? __pk_approximate_reciprocal(x) : 1 / x; }
PK_INLINE float quick_rsqrt(float x) { return on_gpu() ? __pk_approximate_rsqrt(x) : 1 / sqrt(x); }

PK_INLINE double quick_reciprocal(double x) {
  if (!on_gpu()) return 1 / x;
  const double seed = reciprocal_seed(x);
  const double error = mad(-x, seed, 1.0);
  return mad(seed, mad(error, error, error), seed);
}

PK_INLINE double quick_rsqrt(double x) {
  if (!on_gpu()) return 1 / sqrt(x);
  const double seed = rsqrt_seed(x);
  const double error = mad(-x * seed, seed, 1.0);
  return mad(seed * error, mad(error, 0.375, 0.5), seed);
}

// Within 1 ulp, for a divisor far from both ends of the range.
template <class T>
PK_INLINE T quick_divide(T a, T b) {
  if (!on_gpu() || !fuses<T>()) return a / b;
  const T reciprocal = quick_reciprocal(b);
  const T estimate = a * reciprocal;
  return fma(fma(estimate, b, -a), -reciprocal, estimate);
}

// Calls from one file to another, under one name for both types.
namespace library {

#define PK_OVERLOAD_UNARY(name)                              \
  PK_INLINE auto name(float x) { return __pk_##name##f(x); } \
  PK_INLINE auto name(double x) { return __pk_##name(x); }
__PK_MATH_UNARY(PK_OVERLOAD_UNARY)
__PK_MATH_APPROXIMABLE(PK_OVERLOAD_UNARY)
PK_OVERLOAD_UNARY(sincos)
#undef PK_OVERLOAD_UNARY

PK_INLINE float pow(float x, float y) { return __pk_powf(x, y); }
PK_INLINE double pow(double x, double y) { return __pk_pow(x, y); }

}  // namespace library
}  // namespace pk::math
