/* The matrix product with a scale and an addend. C99. The rules at the top of array.h hold here too. */
#ifndef POLYKERN_PRODUCT_H
#define POLYKERN_PRODUCT_H

#include <polykern/array.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  PK_PRODUCT_CONJUGATE_LEFT = 1 << 0,
  PK_PRODUCT_CONJUGATE_RIGHT = 1 << 1,
  /* Matrix units may round float32 factors to 11 significant bits. The sums stay float32. */
  PK_PRODUCT_TF32 = 1 << 2,
  /* Computes only that triangle of `into`, with its diagonal. The rest keeps its values. */
  PK_PRODUCT_LOWER = 1 << 3,
  PK_PRODUCT_UPPER = 1 << 4,
  /* You promise that no element of `into` is one of a factor. Blocks of one matrix then need no copy. */
  PK_PRODUCT_DISTINCT = 1 << 5
};

typedef struct pk_product_options {
  uint64_t struct_size;
  uint64_t flags;
  pk_value alpha;  /* a number, or an array without axes; PK_VALUE_NONE is 1 */
  pk_value beta;   /* the same; it needs an addend */
  pk_array addend; /* broadcast to the result, or null. It may be `into` */
  /* The result's type, of the operands' kind or a higher one; PK_DTYPE_AUTO promotes all five. The factors are
   * converted to it, so int8 factors can give int32, and float16 ones float32, without wrapping or rounding. */
  pk_dtype dtype;
  uint32_t reserved;
} pk_product_options;

/* alpha * left @ right + beta * addend, for the shapes that pk_array_matmul takes. As in the BLAS, a term whose number
 * is 0 is left out, even if it holds NaNs. Results have the same bits on every run on one device. `options` may be
 * null. */
PK_API pk_status pk_array_multiply_add(pk_queue queue, pk_array left, pk_array right, const pk_product_options* options,
                                       pk_array into, pk_array* result);

#ifdef __cplusplus
}
#endif

#endif
