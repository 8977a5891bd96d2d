/* IEEE 754's 16-bit floats, alone and in pairs. A C file gets the structs of their bits. */
#ifdef __CUDA__
#include_next <cuda_fp16.h>
#elif !defined(__CUDA_FP16_H__)
#define __CUDA_FP16_H__ /* a toolkit's libraries may include its own copy, before this or after */

#include "polykern/small_float_constants.h"

#define __PK_SMALL __half
#define __PK_SMALL_RAW __half_raw
#define __PK_PAIR __half2
#define __PK_PAIR_RAW __half2_raw
#define __PK_FRACTION_BITS 10
#define __PK_NAME(before, after) before##half##after
#define __PK_BOTH __half2half2
#include "polykern/host_small_float.inc"

#ifdef __cplusplus
typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
#endif

#endif
