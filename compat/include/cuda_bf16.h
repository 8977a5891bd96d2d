/* The 16-bit floats with the range of float, alone and in pairs. A C file gets the structs of their bits. */
#ifdef __CUDA__
#include_next <cuda_bf16.h>
#elif !defined(__CUDA_BF16_H__)
#define __CUDA_BF16_H__ /* a toolkit's libraries may include its own copy, before this or after */

#include "cuda_fp16.h"

#define __PK_SMALL __nv_bfloat16
#define __PK_SMALL_RAW __nv_bfloat16_raw
#define __PK_PAIR __nv_bfloat162
#define __PK_PAIR_RAW __nv_bfloat162_raw
#define __PK_FRACTION_BITS 7
#define __PK_NAME(before, after) before##bfloat16##after
#define __PK_BOTH __bfloat162bfloat162
#include "polykern/host_small_float.inc"

#ifdef __cplusplus
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#endif
