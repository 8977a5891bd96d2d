// IEEE 754's 16-bit floats, alone and in pairs.
#pragma once

#include <polykern/detail/host_too.h>
#include <polykern/small_float_constants.h>

__PK_HOST_TOO(begin)
#include <polykern/detail/small_float.h>
#include <polykern/detail/small_float_operators.h>

#define __PK_SMALL __half
#define __PK_SMALL_RAW __half_raw
#define __PK_PAIR __half2
#define __PK_PAIR_RAW __half2_raw
#define __PK_NATIVE _Float16
#define __PK_DIGITS 11
#define __PK_MAKE_PAIR make_half2
#include <polykern/detail/small_float_types.inc>
__PK_HOST_TOO(end)

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
