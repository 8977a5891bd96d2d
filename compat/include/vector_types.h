/* CUDA's vector types, with its sizes and alignments, for C and C++. */
#ifndef POLYKERN_CUDA_VECTOR_TYPES_H
#define POLYKERN_CUDA_VECTOR_TYPES_H
#define __VECTOR_TYPES_H__ /* keeps a toolkit's copy out */

#include "host_defines.h"

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __PK_CONSTEXPR constexpr
#else
#define __PK_CONSTEXPR
#endif

/* Calls `each(name, T)` for each family of vectors, and `wide(name, T)` for those of 8-byte elements. */
#define __PK_VECTOR_FAMILIES(each, wide)                                                                            \
  each(char, signed char) each(uchar, unsigned char) each(short, short) each(ushort, unsigned short) each(int, int) \
      each(uint, unsigned) each(float, float) wide(long, long) wide(ulong, unsigned long) wide(longlong, long long) \
          wide(ulonglong, unsigned long long) wide(double, double)

#define __PK_VECTOR4(Vector, T, alignment)     \
  typedef struct __align__(alignment) Vector { \
    T x, y, z, w;                              \
  } Vector;

#define __PK_VECTORS(name, T)                                 \
  typedef struct name##1 { T x; }                             \
  name##1;                                                    \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } \
  name##2;                                                    \
  typedef struct name##3 { T x, y, z; }                       \
  name##3;                                                    \
  __PK_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define __PK_WIDE_VECTORS(name, T) \
  __PK_VECTORS(name, T)            \
  __PK_VECTOR4(name##4_16a, T, 16) \
  __PK_VECTOR4(name##4_32a, T, 32)

__PK_VECTOR_FAMILIES(__PK_VECTORS, __PK_WIDE_VECTORS)

#undef __PK_WIDE_VECTORS
#undef __PK_VECTORS
#undef __PK_VECTOR4

typedef struct dim3 {
  unsigned x, y, z;

#ifdef __cplusplus
  __host__ __device__ __PK_CONSTEXPR dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
  __host__ __device__ __PK_CONSTEXPR dim3(uint3 vector) : x(vector.x), y(vector.y), z(vector.z) {}
#if __cplusplus >= 201103L
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
#endif
} dim3;

#endif
