/* make_float4 and its like. */
#ifndef POLYKERN_CUDA_VECTOR_FUNCTIONS_H
#define POLYKERN_CUDA_VECTOR_FUNCTIONS_H
#define __VECTOR_FUNCTIONS_H__ /* keeps a toolkit's copy out */

#include "vector_types.h"

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __PK_MAKE(Vector, parameters, ...) \
  __host__ __device__ __forceinline__ constexpr Vector make_##Vector parameters { return Vector{__VA_ARGS__}; }
#else
#define __PK_MAKE(Vector, parameters, ...)            \
  static __inline__ Vector make_##Vector parameters { \
    Vector made = {__VA_ARGS__};                      \
    return made;                                      \
  }
#endif

#define __PK_MAKE4(Vector, T) __PK_MAKE(Vector, (T x, T y, T z, T w), x, y, z, w)

#define __PK_MAKERS(name, T)                   \
  __PK_MAKE(name##1, (T x), x)                 \
  __PK_MAKE(name##2, (T x, T y), x, y)         \
  __PK_MAKE(name##3, (T x, T y, T z), x, y, z) \
  __PK_MAKE4(name##4, T)

#define __PK_WIDE_MAKERS(name, T) __PK_MAKERS(name, T) __PK_MAKE4(name##4_16a, T) __PK_MAKE4(name##4_32a, T)

__PK_VECTOR_FAMILIES(__PK_MAKERS, __PK_WIDE_MAKERS)

#undef __PK_WIDE_MAKERS
#undef __PK_MAKERS
#undef __PK_MAKE4
#undef __PK_MAKE

#endif
