/* Linear algebra on Polykern's arrays: factorisations, solvers, eigenvalues and norms. C99.
 * The rules at the top of array.h hold here too, and results follow NumPy.
 *
 * - The last two axes of an array are a matrix, and those before them are a batch. Two operands' batches are broadcast.
 * - Matrices are of float32, float64, complex64 or complex128. Bools and integers become the device's default float.
 * - A function with `info` judges each matrix. With `info` null it waits, and fails with PK_ERROR_LINALG for the first
 *   that it can't handle. Otherwise it does not wait, and `*info` gets an int32 for each matrix, which is 0 on success.
 *   The results for a matrix that failed are then undefined.
 * - Of several outputs, any may be null. */
#ifndef POLYKERN_LINALG_H
#define POLYKERN_LINALG_H

#include <polykern/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A pk_code: a matrix is singular, not positive definite, or not finite. */
enum { PK_ERROR_LINALG = 18 };

enum {
  PK_LINALG_UPPER = 1 << 0,         /* read the upper triangle, and not the lower */
  PK_LINALG_UNIT_DIAGONAL = 1 << 1, /* take the diagonal for ones */
  PK_LINALG_TRANSPOSE = 1 << 2,     /* use the matrix's transpose */
  PK_LINALG_CONJUGATE = 1 << 3,     /* use its conjugate; with PK_LINALG_TRANSPOSE, its adjoint */
  PK_LINALG_RIGHT = 1 << 4,         /* the matrix stands to the right of the other operand */
  PK_LINALG_UNCHECKED = 1 << 5,     /* don't wait: a zero on the diagonal gives infinities or NaN, as in BLAS */
  PK_LINALG_FULL = 1 << 6,          /* make the orthogonal factors square */
  PK_LINALG_KEEP_AXES = 1 << 7      /* the axes that a norm sums over stay, with length 1 */
};

/* ---- Linear systems. A `b` of one axis is a vector, and any other holds matrices of right-hand sides ---- */

/* x with a x = b, and the inverse, by LU with partial pivoting. `info` is k where pivot k, from 1, is exactly zero. */
PK_API pk_status pk_linalg_solve(pk_queue queue, pk_array a, pk_array b, pk_array* x, pk_array* info);
PK_API pk_status pk_linalg_inverse(pk_queue queue, pk_array a, pk_array* inverse, pk_array* info);

/* x with a x = b, or x a = b, where only one triangle of `a` is read. It takes the flags from PK_LINALG_UPPER to
 * PK_LINALG_UNCHECKED. It waits to check the diagonal, unless that is ones or unchecked. */
PK_API pk_status pk_linalg_solve_triangular(pk_queue queue, pk_array a, pk_array b, uint64_t flags, pk_array into,
                                            pk_array* x);

/* `factors` has L below the diagonal, where its own is ones, and U on and above it. For k from 0 on, row k of `a`
 * changed places with row pivots[k], an int32 that counts from 0. With `info`, a singular matrix has its factors too.
 */
PK_API pk_status pk_linalg_lu(pk_queue queue, pk_array a, pk_array* factors, pk_array* pivots, pk_array* info);

/* Solves with those. It takes PK_LINALG_TRANSPOSE, PK_LINALG_CONJUGATE and PK_LINALG_UNCHECKED, and waits to check the
 * factors and pivots unless it has the last. */
PK_API pk_status pk_linalg_lu_solve(pk_queue queue, pk_array factors, pk_array pivots, pk_array b, uint64_t flags,
                                    pk_array* x);

/* The determinant; its sign, which is 0 or has the magnitude 1; and the natural logarithm of its magnitude. */
PK_API pk_status pk_linalg_determinant(pk_queue queue, pk_array a, pk_array* determinant, pk_array* sign,
                                       pk_array* logarithm);

/* L with L L^H = a, from the lower triangle; or with PK_LINALG_UPPER, U with U^H U = a, from the upper. `info` is the
 * size of the first leading block that is not positive definite. */
PK_API pk_status pk_linalg_cholesky(pk_queue queue, pk_array a, uint64_t flags, pk_array* factor, pk_array* info);

/* ---- QR. For m rows and n columns, k is the less of the two ---- */

/* q is m by k and r is k by n; or with PK_LINALG_FULL, m by m and m by n. */
PK_API pk_status pk_linalg_qr(pk_queue queue, pk_array a, uint64_t flags, pk_array* q, pk_array* r);

/* The same in LAPACK's form: `packed` has r on and above the diagonal. q is the product of k reflectors
 * I - taus[j] v v^H, where v is 1 in row j, and has its rest below that in column j of `packed`. */
PK_API pk_status pk_linalg_householder(pk_queue queue, pk_array a, pk_array* packed, pk_array* taus);

/* q b for the square q of such reflectors, one for each of `taus`. It takes PK_LINALG_TRANSPOSE, PK_LINALG_CONJUGATE
 * and PK_LINALG_RIGHT. */
PK_API pk_status pk_linalg_apply_householder(pk_queue queue, pk_array packed, pk_array taus, pk_array b, uint64_t flags,
                                             pk_array* product);

/* ---- Eigenvalues and singular values. `info` is -1 for a matrix with a NaN or an infinity, and 1 where the
 * iteration did not converge ---- */

/* Of a Hermitian matrix, from its lower triangle or with PK_LINALG_UPPER its upper one. The values are real and ascend,
 * and the vectors are orthonormal columns. */
PK_API pk_status pk_linalg_eigh(pk_queue queue, pk_array a, uint64_t flags, pk_array* values, pk_array* vectors,
                                pk_array* info);

/* a = u diag(values) vh, with descending values. u is m by k and vh is k by n; or with PK_LINALG_FULL, both are square.
 */
PK_API pk_status pk_linalg_svd(pk_queue queue, pk_array a, uint64_t flags, pk_array* u, pk_array* values, pk_array* vh,
                               pk_array* info);

/* Of any square matrix, computed on the host in double precision. It waits. Both results are complex, the values are in
 * no order, and the vectors are columns of length 1. */
PK_API pk_status pk_linalg_eig(pk_queue queue, pk_array a, pk_array* values, pk_array* vectors);

/* ---- Built on singular values; these wait. Those up to `tolerance` times the largest count as zero. It is a number or
 * an array over the batch, and null means max(m, n) times the type's epsilon ---- */

/* The int64 count of the other singular values. */
PK_API pk_status pk_linalg_rank(pk_queue queue, pk_array a, const pk_value* tolerance, pk_array* rank);
PK_API pk_status pk_linalg_pseudoinverse(pk_queue queue, pk_array a, const pk_value* tolerance, pk_array* inverse);

/* The shortest x that minimises the length of a x - b; that length squared, for each right-hand side; the rank of `a`;
 * and its singular values. */
PK_API pk_status pk_linalg_least_squares(pk_queue queue, pk_array a, pk_array b, const pk_value* tolerance, pk_array* x,
                                         pk_array* residuals, pk_array* rank, pk_array* values);

/* ---- Powers and norms ---- */

/* By repeated squaring, in the array's own type. A negative power takes the inverse, and waits. */
PK_API pk_status pk_linalg_matrix_power(pk_queue queue, pk_array a, int64_t exponent, pk_array* power);

/* sum(abs(x)^order)^(1/order) over `axes`, or over all if that is null. The order 0 counts the elements that are not
 * zero, and an infinite one gives the largest or smallest magnitude. It takes PK_LINALG_KEEP_AXES. */
PK_API pk_status pk_linalg_vector_norm(pk_queue queue, pk_array x, double order, const int32_t* axes, uint32_t count,
                                       uint64_t flags, pk_array* norm);

typedef uint32_t pk_matrix_norm;
enum {
  PK_NORM_FROBENIUS = 0,
  PK_NORM_LARGEST_COLUMN_SUM = 1, /* of magnitudes */
  PK_NORM_SMALLEST_COLUMN_SUM = 2,
  PK_NORM_LARGEST_ROW_SUM = 3,
  PK_NORM_SMALLEST_ROW_SUM = 4,
  /* These wait */
  PK_NORM_LARGEST_SINGULAR_VALUE = 5,
  PK_NORM_SMALLEST_SINGULAR_VALUE = 6,
  PK_NORM_NUCLEAR = 7 /* the sum of the singular values */
};

/* It takes PK_LINALG_KEEP_AXES. */
PK_API pk_status pk_linalg_matrix_norm(pk_queue queue, pk_array a, pk_matrix_norm kind, uint64_t flags, pk_array* norm);

#ifdef __cplusplus
}
#endif

#endif
