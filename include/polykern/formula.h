/* Formulas: elementwise computations as lists of typed terms, for bindings that trace their users' functions. C99.
 * The rules at the top of array.h hold here too. */
#ifndef POLYKERN_FORMULA_H
#define POLYKERN_FORMULA_H

#include <polykern/array.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  PK_TERM_VALUE = 1,    /* an array's element, or a number. New numbers and lengths need no new kernel */
  PK_TERM_FUNCTION = 2, /* of its inputs, which are promoted as in pk_array_apply */
  PK_TERM_CONVERT = 3,  /* its one input, converted as in pk_array_copy */
  PK_TERM_CODE = 4,     /* C++ that may assert or print, so the formula runs at once */
  PK_TERM_PURE_CODE = 5 /* C++ that does neither, and whose value depends on its inputs alone */
};

enum { PK_MAX_TERM_INPUTS = 4 };

/* Frozen. A term's value is rounded to its type, and no product contracts with a sum.
 *
 * A value or a function may leave `dtype` as PK_DTYPE_AUTO, and then has its own type. No number is weak: without a
 * type it is bool, int64, or the device's default float or complex type. PK_FUNCTION_POW of integers does not check its
 * exponent, and takes it as a uint64. */
typedef struct pk_term {
  uint32_t kind;        /* PK_TERM_* */
  pk_dtype dtype;       /* what the value is converted to */
  pk_function function; /* of PK_TERM_FUNCTION */
  uint32_t input_count;
  uint32_t inputs[PK_MAX_TERM_INPUTS]; /* the places of earlier terms in the list */
  const char* code;                    /* an expression that calls the inputs x, y, z and w. 16-bit floats are floats */
  pk_value value;                      /* of PK_TERM_VALUE */
} pk_term;

/* Computes the terms in their order for each element, in one pass, and gives the last. Up to 128 are values, which are
 * broadcast together, and to `into`. The work is deferred and fused like that of pk_array_apply. Code that does not
 * compile fails in this call, which for that compiles each new piece of pure code once on its own. */
PK_API pk_status pk_array_evaluate(pk_queue queue, const pk_term* terms, uint32_t count, pk_array into,
                                   pk_array* result);

#ifdef __cplusplus
}
#endif

#endif
