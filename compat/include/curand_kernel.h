/* cuRAND's device functions. A compiler of host code alone gets only the states, whose layouts are NVIDIA's. */
#ifndef POLYKERN_CUDA_CURAND_KERNEL_H
#define POLYKERN_CUDA_CURAND_KERNEL_H

/* Programs test this to learn whether the header is included. */
#define CURAND_KERNEL_H_

#include "curand.h"

/* Normal numbers come in pairs. A flag says for which distribution the second one waits, or is 0. */
#define __PK_SPARE_NORMALS                   \
  int boxmuller_flag, boxmuller_flag_double; \
  float boxmuller_extra;                     \
  double boxmuller_extra_double;

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  __PK_SPARE_NORMALS
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;
  __PK_SPARE_NORMALS
} curandStatePhilox4_32_10_t;

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  __PK_SPARE_NORMALS
} curandStateMRG32k3a_t;

#undef __PK_SPARE_NORMALS

#define __PK_SOBOL_STATE(name, Word)                   \
  typedef struct name {                                \
    Word i, x, c, direction_vectors[8 * sizeof(Word)]; \
  } name##_t;
__PK_SOBOL_STATE(curandStateSobol32, unsigned)
__PK_SOBOL_STATE(curandStateSobol64, unsigned long long)
__PK_SOBOL_STATE(curandStateScrambledSobol32, unsigned)
__PK_SOBOL_STATE(curandStateScrambledSobol64, unsigned long long)
#undef __PK_SOBOL_STATE

#ifdef __CUDA__
#define __PK_RANDOM __host__ __device__ __forceinline__
#include <polykern/curand/mrg32k3a.h>
#include <polykern/curand/philox.h>
#include <polykern/curand/sobol.h>
#include <polykern/curand/xorwow.h>

/* These call the generators above. */
#include <polykern/curand/distributions.h>
#undef __PK_RANDOM
#endif

#endif
