// A file may include this header as long as its kernels don't use it.
#pragma once

#define __PK_NO_CURAND \
  __PK_UNSUPPORTED("cuRAND's device functions are not supported; use pk::philox from <polykern/kernel.h>")
#define __PK_CURAND_STATE(name) \
  typedef struct name {         \
  } name##_t;
#define __PK_CURAND_FUNCTION(name) \
  template <class... Arguments>    \
  __device__ float name(Arguments...) __PK_NO_CURAND;

__PK_CURAND_STATE(curandState)
__PK_CURAND_STATE(curandStateXORWOW)
__PK_CURAND_STATE(curandStateSobol32)
__PK_CURAND_STATE(curandStateSobol64)
__PK_CURAND_STATE(curandStateMRG32k3a)
__PK_CURAND_STATE(curandStatePhilox4_32_10)
__PK_CURAND_FUNCTION(curand)
__PK_CURAND_FUNCTION(curand_init)
__PK_CURAND_FUNCTION(curand_normal)
__PK_CURAND_FUNCTION(curand_normal_double)
__PK_CURAND_FUNCTION(curand_uniform)
__PK_CURAND_FUNCTION(curand_uniform_double)

#undef __PK_CURAND_FUNCTION
#undef __PK_CURAND_STATE
#undef __PK_NO_CURAND
