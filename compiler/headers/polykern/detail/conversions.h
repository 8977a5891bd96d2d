// Conversions between integers and floats in each of the four rounding modes.
#pragma once

#include <polykern/detail/basics.h>
#include <polykern/detail/math_library.h>

namespace pk::detail {

// Where a rounded number lies beside the exact one. A NaN is on neither side.
struct Side {
  bool above, below;
};

// Turns the float that is nearest to a value into the one that `mode` asks for.
template <Rounding mode, class Float>
__PK_BUILTIN Float redirect(Float nearest, Side side) {
  if constexpr (mode == Rounding::nearest) return nearest;
  auto bits = __builtin_bit_cast(UnsignedOfSize<sizeof(Float)>, nearest);
  const bool negative = bits >> (8 * sizeof bits - 1) != 0;
  if (mode == (negative ? Rounding::down : Rounding::up)) {
    bits += negative ? side.above : side.below;
  } else {
    bits -= negative ? side.below : side.above;
  }
  return __builtin_bit_cast(Float, bits);
}

template <class Integer>
inline constexpr Integer lowest = __is_signed(Integer) ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;

template <class Integer>
inline constexpr Integer highest = Integer(~lowest<Integer>);

// The power of two above an integer type's range.
template <class Float, class Integer>
inline constexpr Float beyond = Float(highest<Integer> / 2 + 1) * 2;

template <class Float, class Source>
__PK_BUILTIN Side rounding_side(Float nearest, Source exact) {
  if constexpr (__is_integral(Source)) {
    if (nearest >= beyond<Float, Source>) return {true, false};
  }
  const auto rounded = static_cast<Source>(nearest);
  return {(rounded > exact), (rounded < exact)};
}

template <class Float, Rounding mode, class Source>
__PK_BUILTIN Float to_float(Source x) {
  const auto nearest = static_cast<Float>(x);
  return redirect<mode>(nearest, rounding_side(nearest, x));
}

// An inexact result gets an odd last bit, so that a second rounding to a narrower type is right.
__PK_BUILTIN float make_odd(float nearest, Side side) {
  const auto bits = __builtin_bit_cast(unsigned, redirect<Rounding::toward_zero>(nearest, side));
  return __builtin_bit_cast(float, bits | (side.above || side.below));
}

template <class Source>
__PK_BUILTIN float to_odd_float(Source x) {
  const auto nearest = static_cast<float>(x);
  return make_odd(nearest, rounding_side(nearest, x));
}

// Saturates, as a cast to 32 bits or more does (passes/define_arithmetic.cpp).
template <class Integer, Rounding mode, class Float>
__PK_BUILTIN Integer to_integer(Float x) {
  if constexpr (mode == Rounding::nearest) x = __builtin_elementwise_roundeven(x);
  if constexpr (mode == Rounding::down) x = __builtin_elementwise_floor(x);
  if constexpr (mode == Rounding::up) x = __builtin_elementwise_ceil(x);
#if defined(__POLYKERN_NVCC__) && !defined(__CUDA_ARCH__)
  // The host's casts don't. It converts only floats, for the 8- and 16-bit types.
  if (x != x) return sizeof(Integer) == 8 ? static_cast<Integer>(lowest<long long>) : 0;
  if (x >= beyond<Float, Integer>) return highest<Integer>;
  if (x <= lowest<Integer>) return lowest<Integer>;
#endif
  if constexpr (sizeof(Integer) >= sizeof(int)) {
    return static_cast<Integer>(x);
  } else {
    const int whole = static_cast<int>(x);
    return whole < lowest<Integer> ? lowest<Integer> : whole > highest<Integer> ? highest<Integer> : whole;
  }
}

}  // namespace pk::detail

#define __PK_CONVERSION(name, nvidia_name, To, From, portable, mode) \
  __PK_BUILTIN To name(From x) {                                     \
    if (__pk_has(pk::detail::Trait::nvidia)) return nvidia_name(x);  \
    return pk::detail::portable<To, pk::detail::Rounding::mode>(x);  \
  }

#define __PK_CONVERSIONS(name, nvidia_name, To, From, portable)                              \
  __PK_CONVERSION(__##name##_rn, __nvvm_##nvidia_name##_rn, To, From, portable, nearest)     \
  __PK_CONVERSION(__##name##_rz, __nvvm_##nvidia_name##_rz, To, From, portable, toward_zero) \
  __PK_CONVERSION(__##name##_rd, __nvvm_##nvidia_name##_rm, To, From, portable, down)        \
  __PK_CONVERSION(__##name##_ru, __nvvm_##nvidia_name##_rp, To, From, portable, up)

__PK_CONVERSIONS(float2int, f2i, int, float, to_integer)
__PK_CONVERSIONS(float2uint, f2ui, unsigned, float, to_integer)
__PK_CONVERSIONS(float2ll, f2ll, long long, float, to_integer)
__PK_CONVERSIONS(float2ull, f2ull, unsigned long long, float, to_integer)
__PK_CONVERSIONS(double2int, d2i, int, double, to_integer)
__PK_CONVERSIONS(double2uint, d2ui, unsigned, double, to_integer)
__PK_CONVERSIONS(double2ll, d2ll, long long, double, to_integer)
__PK_CONVERSIONS(double2ull, d2ull, unsigned long long, double, to_integer)
__PK_CONVERSIONS(int2float, i2f, float, int, to_float)
__PK_CONVERSIONS(uint2float, ui2f, float, unsigned, to_float)
__PK_CONVERSIONS(ll2float, ll2f, float, long long, to_float)
__PK_CONVERSIONS(ull2float, ull2f, float, unsigned long long, to_float)
__PK_CONVERSIONS(double2float, d2f, float, double, to_float)
__PK_CONVERSIONS(ll2double, ll2d, double, long long, to_float)
__PK_CONVERSIONS(ull2double, ull2d, double, unsigned long long, to_float)

#undef __PK_CONVERSIONS
#undef __PK_CONVERSION

__PK_BUILTIN double __int2double_rn(int x) { return x; }
__PK_BUILTIN double __uint2double_rn(unsigned x) { return x; }
