// The 16-bit floats with the range of float, alone and in pairs.
#pragma once

// As with CUDA's own header, sources count on getting __half too.
#include <cuda_fp16.h>

#define __PK_SMALL __nv_bfloat16
#define __PK_SMALL_RAW __nv_bfloat16_raw
#define __PK_PAIR __nv_bfloat162
#define __PK_PAIR_RAW __nv_bfloat162_raw
#define __PK_NATIVE __bf16
#define __PK_DIGITS 8
#define __PK_MAKE_PAIR make_bfloat162
__PK_HOST_TOO(begin)
#include <polykern/detail/small_float_types.inc>
__PK_HOST_TOO(end)

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
