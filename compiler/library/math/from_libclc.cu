// The functions that libclc supplies. Before adding one, check that it keeps denormals, and that no table's index comes
// from converting the argument to an integer: on x86 a NaN then reads out of bounds, as in libclc's sinh.
#include "arithmetic.h"

// C++ mangles these names as OpenCL does.
__device__ float lgamma(float);
__device__ double lgamma(double);
__device__ float nextafter(float, float);
__device__ double nextafter(double, double);

namespace pk::math {

using ::nextafter;

// libclc gives -infinity for -infinity, and its reflection formula underflows next to zero.
template <class T>
PK_INLINE T lgamma(T x) {
  if (abs(x) < T(0x1p-56)) return -library::log(abs(x));
  return x == -infinity<T> ? infinity<T> : ::lgamma(x);
}

}  // namespace pk::math

PK_EXPORT_UNARY(lgamma)
PK_EXPORT_BINARY(nextafter)
