// CUDA's 16-bit floats in a file that g++ builds.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>

#include "check.h"

__half2 scaled_by_gxx(__half2 pair, __nv_bfloat16 factor) { return pair * __float2half2_rn(__bfloat162float(factor)); }

// Each finite value, and the points between it and the next, in every rounding mode.
#define CHECK_ROUNDING(name, fraction_bits, bias, infinity)                                                    \
  for (unsigned short bits = 0; bits < infinity; ++bits) {                                                     \
    const int field = bits >> fraction_bits;                                                                   \
    const double step = std::ldexp(1, (field == 0 ? 1 : field) - bias - fraction_bits);                        \
    const double value = step * ((bits & ((1 << fraction_bits) - 1)) + (field == 0 ? 0 : 1 << fraction_bits)); \
    const auto tie = static_cast<float>(value + step / 2);                                                     \
    CHECK(__##name##2float(__ushort_as_##name(bits)) == value);                                                \
    CHECK(__##name##_as_ushort(__float2##name##_ru(static_cast<float>(value))) == bits);                       \
    CHECK(__##name##_as_ushort(__float2##name(tie)) == bits + (bits & 1));                                     \
    CHECK(__##name##_as_ushort(__double2##name(std::nextafter(double(tie), 0))) == bits);                      \
    CHECK(__##name##_as_ushort(__double2##name(std::nextafter(double(tie), INFINITY))) == bits + 1);           \
    CHECK(__##name##_as_ushort(__float2##name##_rz(-tie)) == 0x8000 + bits);                                   \
    CHECK(__##name##_as_ushort(__float2##name##_rd(-tie)) == 0x8000 + bits + 1);                               \
    CHECK(__##name##_as_ushort(__float2##name##_rd(tie)) == bits);                                             \
  }

void check_small_floats() {
  CHECK_ROUNDING(half, 10, 15, 0x7c00)
  CHECK_ROUNDING(bfloat16, 7, 127, 0x7f80)
  CHECK(__hisnan(__float2half(NAN)) && __hisinf(__float2half_rz(-INFINITY)) == -1);
  CHECK(__bfloat162float(__ll2bfloat16_rn((1LL << 60) + (1LL << 52) + 1)) == std::ldexp(129.f, 53));
  CHECK(__half2float(__int2half_rz(-70000)) == -65504 && __half2short_rz(__float2half(40000)) == 32767);

  half x = 2048;
  x += half(1);
  CHECK(x == half(2048) && -x < half(0) && static_cast<int>(x / half(3)) == 682);
  CHECK(__half_as_ushort(__hmin(half(0.f), half(-0.f))) == 0x8000 && __half2float(CUDART_ONE_FP16) == 1);
  CHECK(__hlt2_mask(make_half2(half(1), half(2)), __float2half2_rn(2)) == 0xffff);
}
