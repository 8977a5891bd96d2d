/* The matrix units of a device, on which kernels run nvcuda::wmma. */
#ifndef POLYKERN_MATRIX_H
#define POLYKERN_MATRIX_H

#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  PK_MATRIX_FLOAT16 = 0,
  PK_MATRIX_BFLOAT16 = 1,
  PK_MATRIX_TF32 = 2,
  PK_MATRIX_FLOAT32 = 3,
  PK_MATRIX_FLOAT64 = 4,
  PK_MATRIX_INT8 = 5,
  PK_MATRIX_UINT8 = 6,
  PK_MATRIX_INT32 = 7
};

/* The hardware multiplies an m x k matrix by a k x n one, and adds an m x n accumulator. */
typedef struct pk_matrix_shape {
  uint32_t m;
  uint32_t n;
  uint32_t k;
  uint32_t input_type;       /* PK_MATRIX_* */
  uint32_t accumulator_type; /* PK_MATRIX_* */
} pk_matrix_shape;

/* A product of any shape uses the hardware if one of these has its input type. The others are emulated. */
PK_API pk_status pk_device_get_matrix_shape_count(pk_device device, uint32_t* count);
PK_API pk_status pk_device_get_matrix_shape(pk_device device, uint32_t index, pk_matrix_shape* shape);

/* Such as "float16". It lives as long as the library. */
PK_API pk_status pk_matrix_type_get_name(uint32_t type, const char** name);

#ifdef __cplusplus
}
#endif

#endif
