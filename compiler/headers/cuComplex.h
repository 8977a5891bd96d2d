// CUDA's complex numbers for C.
#pragma once

#include <polykern/detail/host_too.h>

__PK_HOST_TOO(begin)
#include <polykern/detail/complex.h>
__PK_HOST_TOO(end)

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __PK_HOST_DEVICE __host__ __PK_BUILTIN
#define __PK_CU_OPERATION(name, Complex, Real, result)                          \
  __PK_HOST_DEVICE Complex name(Complex left, Complex right) {                  \
    const pk::complex<Real> a(left.x, left.y), b(right.x, right.y), z = result; \
    return {z.re, z.im};                                                        \
  }
#define __PK_CU_COMPLEX(Complex, Real, f)                                        \
  __PK_HOST_DEVICE Complex make_##Complex(Real re, Real im) { return {re, im}; } \
  __PK_HOST_DEVICE Real cuCreal##f(Complex z) { return z.x; }                    \
  __PK_HOST_DEVICE Real cuCimag##f(Complex z) { return z.y; }                    \
  __PK_HOST_DEVICE Real cuCabs##f(Complex z) { return hypot(z.x, z.y); }         \
  __PK_HOST_DEVICE Complex cuConj##f(Complex z) { return {z.x, -z.y}; }          \
  __PK_CU_OPERATION(cuCadd##f, Complex, Real, a + b)                             \
  __PK_CU_OPERATION(cuCsub##f, Complex, Real, a - b)                             \
  __PK_CU_OPERATION(cuCmul##f, Complex, Real, plain_product(a, b))               \
  __PK_CU_OPERATION(cuCdiv##f, Complex, Real, a / b)                             \
  __PK_HOST_DEVICE Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); }

__PK_CU_COMPLEX(cuFloatComplex, float, f)
__PK_CU_COMPLEX(cuDoubleComplex, double, )
__PK_HOST_DEVICE cuComplex make_cuComplex(float re, float im) { return {re, im}; }
__PK_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
__PK_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return {float(z.x), float(z.y)}; }

#undef __PK_CU_COMPLEX
#undef __PK_CU_OPERATION
#undef __PK_HOST_DEVICE
