// The bits of floats and doubles. Nothing here does floating-point arithmetic, so flushed denormals can't affect it.
#pragma once

#include <polykern/detail/math_library.h>

#define PK_INLINE static __PK_BUILTIN

// For paths that few arguments take, which would otherwise be copied into every caller. They return one number,
// since LLVM can vectorise a loop around such a call, but not around one that returns a struct.
#define PK_OUT_OF_LINE static __device__ __attribute__((noinline, cold))

#define PK_EXPORT extern "C" __device__ __attribute__((nothrow))

// Defines the float and double entry points from a template of the same name.
#define PK_EXPORT_UNARY(name)                                           \
  PK_EXPORT float __pk_##name##f(float x) { return pk::math::name(x); } \
  PK_EXPORT double __pk_##name(double x) { return pk::math::name(x); }
#define PK_EXPORT_BINARY(name)                                                      \
  PK_EXPORT float __pk_##name##f(float x, float y) { return pk::math::name(x, y); } \
  PK_EXPORT double __pk_##name(double x, double y) { return pk::math::name(x, y); }

namespace pk::math {

using detail::Rounding;
using detail::SineCosine;
using detail::Trait;
using detail::WithInteger;
using Word = unsigned long long;

template <class T>
constexpr bool is_float = sizeof(T) == 4;

// The first value for float, and the second for double.
template <class T>
consteval T by_type(double for_float, double for_double) {
  return is_float<T> ? for_float : for_double;
}

template <class T>
struct SameWidth {
  using Type = Word;
};
template <>
struct SameWidth<float> {
  using Type = unsigned;
};

// The unsigned integer as wide as T.
template <class T>
using Bits = SameWidth<T>::Type;

template <class T>
constexpr int fraction_bits = is_float<T> ? 23 : 52;
template <class T>
constexpr int top_fraction_bits = is_float<T> ? 23 : 20;
template <class T>
constexpr int exponent_bias = is_float<T> ? 127 : 1023;
template <class T>
constexpr Bits<T> sign_mask = Bits<T>(1) << (8 * sizeof(T) - 1);
template <class T>
constexpr Bits<T> infinity_bits = Bits<T>(2 * exponent_bias<T> + 1) << fraction_bits<T>;
template <class T>
constexpr T infinity = __builtin_inff();
template <class T>
constexpr T not_a_number = __builtin_nanf("");
template <class T>
constexpr T least_normal = is_float<T> ? __FLT_MIN__ : __DBL_MIN__;

template <class T>
PK_INLINE Bits<T> bits_of(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}

template <class T>
PK_INLINE T from_bits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

template <class T>
PK_INLINE Bits<T> magnitude_bits(T x) {
  return bits_of(x) & ~sign_mask<T>;
}

template <class T>
PK_INLINE bool sign_bit(T x) {
  return (bits_of(x) & sign_mask<T>) != 0;
}

template <class T>
PK_INLINE bool is_finite_nonzero(T x) {
  return magnitude_bits(x) - 1 < infinity_bits<T> - 1;
}

// The 32 bits that hold the sign and the exponent. GPUs work on these for less than on a whole double.
template <class T>
PK_INLINE unsigned top_word(T x) {
  return unsigned(bits_of(x) >> (8 * sizeof(T) - 32));
}

template <class T>
PK_INLINE T from_top_word(unsigned word) {
  return from_bits<T>(Bits<T>(word) << (8 * sizeof(T) - 32));
}

template <class T>
PK_INLINE T with_top_word(T x, unsigned word) {
  if constexpr (is_float<T>) {
    return from_bits<T>(word);
  } else {
    return from_bits<T>(Word(word) << 32 | unsigned(bits_of(x)));
  }
}

// False for NaN. A double's `limit` has no bits below its top word.
template <class T>
PK_INLINE bool magnitude_below(T x, T limit) {
  if constexpr (is_float<T>) {
    return __builtin_fabsf(x) < limit;
  } else {
    return (top_word(x) & 0x7fffffff) < top_word(limit);
  }
}

template <class T>
PK_INLINE bool is_positive_normal(T x) {
  return top_word(x) - top_word(least_normal<T>) < top_word(infinity<T>) - top_word(least_normal<T>);
}

// For results in the normal range.
template <class T>
PK_INLINE T power_of_two(int exponent) {
  return from_top_word<T>(unsigned(exponent + exponent_bias<T>) << top_fraction_bits<T>);
}

// For arguments and results in the normal range.
template <class T>
PK_INLINE T add_to_exponent(T x, int exponent) {
  return from_bits<T>(bits_of(x) + bits_of(from_top_word<T>(unsigned(exponent) << top_fraction_bits<T>)));
}

PK_INLINE int leading_zeros(unsigned x) { return __builtin_clz(x); }
PK_INLINE int leading_zeros(Word x) { return __builtin_clzll(x); }

// significand * 2^exponent, where the significand's highest bit is at fraction_bits.
template <class T>
struct Unpacked {
  Bits<T> significand;
  int exponent;
};

// The magnitude of a finite number other than zero.
template <class T>
PK_INLINE Unpacked<T> unpack(T x) {
  const Bits<T> magnitude = magnitude_bits(x);
  const int field = int(magnitude >> fraction_bits<T>);
  const int above_least = field == 0 ? 0 : field - 1;
  const Bits<T> significand = magnitude - (Bits<T>(above_least) << fraction_bits<T>);
  const int shift = leading_zeros(significand) - (8 * int(sizeof(T)) - 1 - fraction_bits<T>);
  return {significand << shift, above_least + 1 - exponent_bias<T> - fraction_bits<T> - shift};
}

}  // namespace pk::math
