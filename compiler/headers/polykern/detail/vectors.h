// CUDA's vector types, with its sizes and alignments.
#pragma once

#include <polykern/detail/basics.h>

#ifdef __POLYKERN_NVCC__
// A program shares the runtime's with its C and C++ files.
#include <vector_functions.h>
#include <vector_types.h>
#else

#define __PK_MAKE __host__ __device__ __forceinline__ constexpr

#define __PK_VECTOR4(Vector, T, alignment) \
  struct __align__(alignment) Vector {     \
    T x, y, z, w;                          \
  };                                       \
  __PK_MAKE Vector make_##Vector(T x, T y, T z, T w) { return {x, y, z, w}; }

#define __PK_VECTORS(name, T)                                           \
  struct name##1 { T x; };                                              \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                  \
  struct name##3 { T x, y, z; };                                        \
  __PK_MAKE name##1 make_##name##1(T x) { return {x}; }                 \
  __PK_MAKE name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  __PK_MAKE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  __PK_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define __PK_WIDE_VECTORS(name, T) \
  __PK_VECTORS(name, T)            \
  __PK_VECTOR4(name##4_16a, T, 16) \
  __PK_VECTOR4(name##4_32a, T, 32)

__PK_VECTORS(char, signed char)
__PK_VECTORS(uchar, unsigned char)
__PK_VECTORS(short, short)
__PK_VECTORS(ushort, unsigned short)
__PK_VECTORS(int, int)
__PK_VECTORS(uint, unsigned)
__PK_VECTORS(float, float)
__PK_WIDE_VECTORS(long, long)
__PK_WIDE_VECTORS(ulong, unsigned long)
__PK_WIDE_VECTORS(longlong, long long)
__PK_WIDE_VECTORS(ulonglong, unsigned long long)
__PK_WIDE_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;

  __PK_MAKE dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __PK_MAKE dim3(uint3 vector) : x(vector.x), y(vector.y), z(vector.z) {}
  __PK_MAKE operator uint3() const { return {x, y, z}; }
};

#undef __PK_WIDE_VECTORS
#undef __PK_VECTORS
#undef __PK_VECTOR4
#undef __PK_MAKE

#endif
