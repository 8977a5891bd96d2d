// The 8-bit floats E4M3 and E5M2, alone and in pairs and quads. They only store numbers, and have no arithmetic.
#pragma once

#include <cuda_bf16.h>

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

__PK_HOST_TOO(begin)
#include <polykern/detail/float8.h>

__PK_BUILTIN __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2 pair, __nv_saturation_t saturation,
                                                           __nv_fp8_interpretation_t format) {
  using namespace pk::detail;
  const bool saturates = saturation == __NV_SATFINITE;
#if __CUDA_ARCH__ >= 900
  if (saturates) {
    __nv_fp8x2_storage_t result;
    if (format == __NV_E4M3) {
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(result) : "f"(pair.y), "f"(pair.x));
    } else {
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(result) : "f"(pair.y), "f"(pair.x));
    }
    return result;
  }
#endif
  return format == __NV_E4M3 ? narrow_to_float8_pair<e4m3>(pair.x, pair.y, saturates)
                             : narrow_to_float8_pair<e5m2>(pair.x, pair.y, saturates);
}

__PK_BUILTIN __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t pair, __nv_fp8_interpretation_t format) {
  using namespace pk::detail;
  unsigned halves;
#if __CUDA_ARCH__ >= 900
  if (format == __NV_E4M3) {
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(pair));
  } else {
    asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(halves) : "h"(pair));
  }
#else
  halves = format == __NV_E4M3 ? widen_float8_pair<e4m3>(pair) : widen_float8_pair<e5m2>(pair);
#endif
  return __builtin_bit_cast(__half2_raw, halves);
}

__PK_BUILTIN __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8x2_to_halfraw2(x, format).x};
}

namespace pk::detail {

// A float that rounds to 8 bits as `x` does. An integer that a float can't hold is far out of range.
template <class Source>
__PK_BUILTIN float before_float8(Source x) {
  if constexpr (__is_same(Source, double)) {
    return to_odd_float(x);
  } else {
    return static_cast<float>(x);
  }
}

template <class Source>
__PK_BUILTIN __nv_fp8x2_storage_t to_float8_pair(Source low, Source high, __nv_saturation_t saturation,
                                                 __nv_fp8_interpretation_t format) {
  return __nv_cvt_float2_to_fp8x2({before_float8(low), before_float8(high)}, saturation, format);
}

}  // namespace pk::detail

#define __PK_TO_FLOAT8(name, Given, Source)                                                       \
  __PK_BUILTIN __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(Given x, __nv_saturation_t saturation, \
                                                           __nv_fp8_interpretation_t format) {    \
    return pk::detail::to_float8_pair<Source>(x, Source(), saturation, format);                   \
  }
#define __PK_TO_FLOAT8_PAIR(name, Given, Pair)                                                            \
  __PK_BUILTIN __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Given pair, __nv_saturation_t saturation, \
                                                                __nv_fp8_interpretation_t format) {       \
    return pk::detail::to_float8_pair(Pair(pair).x, Pair(pair).y, saturation, format);                    \
  }
__PK_TO_FLOAT8(float, float, float)
__PK_TO_FLOAT8(double, double, double)
__PK_TO_FLOAT8(halfraw, __half_raw, __half)
__PK_TO_FLOAT8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat16)
__PK_TO_FLOAT8_PAIR(double, double2, double2)
__PK_TO_FLOAT8_PAIR(halfraw, __half2_raw, __half2)
__PK_TO_FLOAT8_PAIR(bfloat16raw, __nv_bfloat162_raw, __nv_bfloat162)
#undef __PK_TO_FLOAT8_PAIR
#undef __PK_TO_FLOAT8

#define __PK_FORMAT __NV_E4M3
#define __PK_NAME(count) __nv_fp8##count##_e4m3
#include <polykern/detail/float8_types.inc>

#define __PK_FORMAT __NV_E5M2
#define __PK_NAME(count) __nv_fp8##count##_e5m2
#include <polykern/detail/float8_types.inc>
__PK_HOST_TOO(end)
