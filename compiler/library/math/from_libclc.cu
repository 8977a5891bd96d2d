// The functions that libclc supplies. import_libclc.cmake extracts those declared here.
#include "arithmetic.h"

// C++ mangles these names as OpenCL does.
#define PK_IMPORT_UNARY(name)                                 \
  __device__ float name(float);                               \
  __device__ double name(double);                             \
  PK_EXPORT float __pk_##name##f(float x) { return name(x); } \
  PK_EXPORT double __pk_##name(double x) { return name(x); }
PK_IMPORT_UNARY(acos)
PK_IMPORT_UNARY(acosh)
PK_IMPORT_UNARY(asin)
PK_IMPORT_UNARY(asinh)
PK_IMPORT_UNARY(atanh)
PK_IMPORT_UNARY(cbrt)
PK_IMPORT_UNARY(cosh)
PK_IMPORT_UNARY(expm1)
PK_IMPORT_UNARY(lgamma)
PK_IMPORT_UNARY(log1p)
PK_IMPORT_UNARY(sinh)

__device__ float nextafter(float, float);
__device__ double nextafter(double, double);
PK_EXPORT float __pk_nextafterf(float x, float y) { return nextafter(x, y); }
PK_EXPORT double __pk_nextafter(double x, double y) { return nextafter(x, y); }
