/* CUDA's number types in a file that a C compiler builds. */
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

cuDoubleComplex quotient_in_c(cuComplex a, cuDoubleComplex b, __half_raw* one) {
  one->x = 0x3c00;
  return cuCdiv(cuComplexFloatToDouble(a), b);
}
