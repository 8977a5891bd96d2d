// The intrinsics of __half and __nv_bfloat16. Off NVIDIA's devices their arithmetic goes through
// float, whose 24 bits make the second rounding harmless.
//
// They take long to parse, so they are precompiled. The types are only declared here, since a source
// that does not include cuda_fp16.h may define its own.
#pragma once

#include <polykern/detail/bits.h>
#include <polykern/detail/conversions.h>
#include <polykern/detail/math.h>
#include <polykern/detail/vectors.h>

namespace pk::detail {

template <class Native>
using NativePair = Native __attribute__((ext_vector_type(2)));

template <class Native>
__PK_BUILTIN float widen(uint16_t bits) {
#pragma clang fp contract(off)
  if (__is_same(Native, _Float16) || __pk_has(Trait::nvidia)) return __builtin_bit_cast(Native, bits);
  return __uint_as_float(static_cast<unsigned>(bits) << 16);
}

template <class Native>
__host__ __PK_BUILTIN constexpr uint16_t narrow(float x) {
#pragma clang fp contract(off)
  if (__builtin_is_constant_evaluated() || __is_same(Native, _Float16) || __pk_has(Trait::nvidia)) {
    return __builtin_bit_cast(uint16_t, static_cast<Native>(x));
  }
  const unsigned bits = __float_as_uint(x);
  return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class Native, Rounding mode = Rounding::nearest, class Source>
__host__ __PK_BUILTIN constexpr uint16_t round_small(Source x) {
  if (mode == Rounding::nearest && __builtin_is_constant_evaluated()) {
    return __builtin_bit_cast(uint16_t, static_cast<Native>(x));
  }
  // Any integer that a float can't hold overflows a half.
  constexpr bool fits_float =
      sizeof x < 4 || __is_same(Source, float) || (__is_integral(Source) && __is_same(Native, _Float16));
  float single;
  if constexpr (fits_float) {
    single = x;
  } else {
    single = to_odd_float(x);
  }
  const uint16_t nearest = narrow<Native>(single);
  return redirect<mode>(nearest, rounding_side(widen<Native>(nearest), single));
}

// a * b + c for 16-bit operands, rounded to odd. Their product is exact unless it leaves the range.
__PK_BUILTIN float odd_multiply_add(float a, float b, float c) {
#pragma clang fp contract(off)
  const float product = a * b;
  // A product that underflowed to zero still decides the sign.
  if (c == 0 && a != 0 && b != 0) return product;
  const float sum = product + c;
  if (isinf(c) && isfinite(a) && isfinite(b)) return c;
  if (!isfinite(sum)) return (a * 0.5f * b + c * 0.5f) * 2;
  const float from_c = sum - product;
  const float error = (product - (sum - from_c)) + (c - from_c);
  return make_odd(sum, {.above = error < 0, .below = error > 0});
}

// Of two zeros, the negative one is the lesser.
__PK_BUILTIN float ordered_min(float a, float b) {
  return a == b ? __uint_as_float(__float_as_uint(a) | __float_as_uint(b)) : fminf(a, b);
}

}  // namespace pk::detail

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;

// Each function is a template whose types depend on a parameter that is never deduced. So they need
// to be complete only in a call, and arguments convert as they do for a plain function.
#define __PK_LATE              \
  template <class Late = void> \
  __host__ __PK_BUILTIN
#define __PK_NATIVE typename __PK_SMALL::__pk_native

#define __PK_SMALL pk::detail::Choose<true, __half, Late>
#define __PK_PAIR pk::detail::Choose<true, __half2, Late>
#define __PK_NAME(before, after) before##half##after
#define __PK_BOTH __half2half2
#include <polykern/detail/small_float_functions.inc>

#define __PK_SMALL pk::detail::Choose<true, __nv_bfloat16, Late>
#define __PK_PAIR pk::detail::Choose<true, __nv_bfloat162, Late>
#define __PK_NAME(before, after) before##bfloat16##after
#define __PK_BOTH __bfloat162bfloat162
#include <polykern/detail/small_float_functions.inc>

#undef __PK_NATIVE
#undef __PK_LATE
