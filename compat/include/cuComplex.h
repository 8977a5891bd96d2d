/* CUDA's complex numbers, for C and C++. */
#ifdef __CUDA__
#include_next <cuComplex.h>
#elif !defined(CU_COMPLEX_H_)
#define CU_COMPLEX_H_ /* a toolkit's libraries may include its own copy, before this or after */

#include <math.h>

#ifndef __VECTOR_TYPES_H__ /* a toolkit's library may have brought its own */
#include "vector_types.h"
#endif

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __PK_CU_COMPLEX(Complex, Real, f)                                                                    \
  static __inline__ Complex make_##Complex(Real re, Real im) {                                               \
    Complex made;                                                                                            \
    made.x = re;                                                                                             \
    made.y = im;                                                                                             \
    return made;                                                                                             \
  }                                                                                                          \
  static __inline__ Real cuCreal##f(Complex z) { return z.x; }                                               \
  static __inline__ Real cuCimag##f(Complex z) { return z.y; }                                               \
  static __inline__ Real cuCabs##f(Complex z) { return __builtin_hypot##f(z.x, z.y); }                       \
  static __inline__ Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }                       \
  static __inline__ Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); } \
  static __inline__ Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); } \
  static __inline__ Complex cuCmul##f(Complex a, Complex b) {                                                \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                     \
  }                                                                                                          \
  /* No product of two doubles leaves the range of long double. */                                           \
  static __inline__ Complex cuCdiv##f(Complex a, Complex b) {                                                \
    const long double re = b.x, im = b.y, norm = re * re + im * im;                                          \
    return make_##Complex((Real)((a.x * re + a.y * im) / norm), (Real)((a.y * re - a.x * im) / norm));       \
  }                                                                                                          \
  static __inline__ Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); }
__PK_CU_COMPLEX(cuFloatComplex, float, f)
__PK_CU_COMPLEX(cuDoubleComplex, double, )
#undef __PK_CU_COMPLEX

static __inline__ cuComplex make_cuComplex(float re, float im) { return make_cuFloatComplex(re, im); }
static __inline__ cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_cuDoubleComplex(z.x, z.y); }
static __inline__ cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}

#endif
