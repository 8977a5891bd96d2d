/* More of NumPy's algorithms over Polykern's arrays: histograms, quantiles, partitions, padding, interpolation,
 * convolution, Einstein sums and random choices. C99. The rules at the top of array.h hold here too. */
#ifndef POLYKERN_ALGORITHMS_H
#define POLYKERN_ALGORITHMS_H

#include <polykern/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Views: these copy nothing ---- */

/* The elements whose index along `column_axis` is that along `row_axis` plus `offset`. They lie along a last axis,
 * which replaces those two. */
PK_API pk_status pk_array_diagonal(pk_array array, int64_t offset, int32_t row_axis, int32_t column_axis,
                                   pk_array* view);

/* Each run of `length` neighbours along `axis`, on a new last axis. The view is read-only. */
PK_API pk_status pk_array_windows(pk_array array, int32_t axis, int64_t length, pk_array* view);

/* ---- Padding ---- */

/* What comes before a line a b c. */
typedef uint32_t pk_padding;
enum {
  PK_PAD_CONSTANT = 0,
  PK_PAD_EDGE = 1,      /* a a */
  PK_PAD_REFLECT = 2,   /* c b */
  PK_PAD_SYMMETRIC = 3, /* b a */
  PK_PAD_WRAP = 4       /* b c */
};

/* Adds widths[2 * i] elements before axis i, and widths[2 * i + 1] after it. `count` is twice the rank. `constants` are
 * null for zeros, or as many numbers or arrays without axes; in a corner, that of the later axis stays. */
PK_API pk_status pk_array_pad(pk_queue queue, pk_array array, pk_padding padding, const int64_t* widths,
                              const pk_value* constants, uint32_t count, pk_array* result);

/* ---- Totals by place. Floats are added in no fixed order, so a total's last bits may vary between runs ---- */

/* How often each number from 0 on occurs in a vector of integers, or with `weights` of the same shape their sum, as the
 * default float. The result has at least `least_length` elements. It waits for the greatest number. */
PK_API pk_status pk_array_bincount(pk_queue queue, pk_array array, pk_array weights, int64_t least_length,
                                   pk_array* result);

/* How many elements lie in each of `bins` even steps from range[0] to range[1], or with `weights` of the same shape
 * their sum. A bin includes its lower edge, and the last one both. A null `range` is that of the elements, for which it
 * waits. `totals` or `edges`, which has bins + 1 elements, may be null. */
PK_API pk_status pk_array_histogram(pk_queue queue, pk_array array, pk_array weights, int64_t bins, const double* range,
                                    pk_array* totals, pk_array* edges);

/* The same between the elements of an ascending vector. It waits for the check of their order. */
PK_API pk_status pk_array_histogram_between(pk_queue queue, pk_array array, pk_array weights, pk_array edges,
                                            pk_array* totals);

/* array[indices] = function(array[indices], value), once for each time that the indices name an element. `function` is
 * add, subtract, multiply, divide, minimum, maximum, or a bitwise and, or, or xor. Complex numbers take the first two.
 * It waits for the check of the indices, and after a bad one nothing has been written. */
PK_API pk_status pk_array_update(pk_queue queue, pk_function function, pk_array array, const pk_index* indices,
                                 uint32_t count, const pk_value* value);

/* ---- Order statistics ---- */

/* NumPy's ways to estimate a quantile that lies between two elements. */
typedef uint32_t pk_quantile_method;
enum {
  PK_QUANTILE_LINEAR = 0,
  PK_QUANTILE_MIDPOINT = 1, /* at 0.5, the median */
  PK_QUANTILE_HAZEN = 2,
  PK_QUANTILE_WEIBULL = 3,
  PK_QUANTILE_MEDIAN_UNBIASED = 4,
  PK_QUANTILE_NORMAL_UNBIASED = 5,
  PK_QUANTILE_INTERPOLATED_INVERTED_CDF = 6,
  PK_QUANTILE_AVERAGED_INVERTED_CDF = 7,
  /* These give one of the elements, in its own type */
  PK_QUANTILE_LOWER = 8,
  PK_QUANTILE_HIGHER = 9,
  PK_QUANTILE_NEAREST = 10,
  PK_QUANTILE_INVERTED_CDF = 11,
  PK_QUANTILE_CLOSEST_OBSERVATION = 12
};

enum {
  PK_QUANTILE_KEEP_AXES = 1 << 0, /* reduced axes stay, with length 1 */
  PK_QUANTILE_SKIP_NAN = 1 << 1   /* without it, a NaN makes all of its line's quantiles NaN */
};

typedef struct pk_quantile_options {
  uint64_t struct_size;
  uint64_t flags;
  const int32_t* axes; /* null means all */
  uint32_t axis_count;
  pk_quantile_method method;
  pk_dtype dtype; /* of an estimate between elements. PK_DTYPE_AUTO is the array's float type, or the default one */
  uint32_t reserved;
} pk_quantile_options;

/* The quantiles at `count` fractions from 0 to 1, along a new first axis. Those of no elements are NaN. `options` may
 * be null. */
PK_API pk_status pk_array_quantile(pk_queue queue, pk_array array, const double* fractions, uint32_t count,
                                   const pk_quantile_options* options, pk_array* result);

/* Reorders each line along `axis`, or PK_AXIS_FLAT, so that index `rank` has the element that a sort would put there,
 * with none greater before it and none less after it. One of `values` and `positions`, which say where the elements
 * were, may be null. The order is the same on every run on one device. */
PK_API pk_status pk_array_partition(pk_queue queue, pk_array array, int64_t rank, int32_t axis, pk_array* values,
                                    pk_array* positions);

/* ---- Signals ---- */

/* The polyline through (known[i], heights[i]) at each element of `points`, in the default float or complex type.
 * `known` ascends. `left` and `right` are its values beyond the ends, or null for those at the ends. */
PK_API pk_status pk_array_interpolate(pk_queue queue, pk_array points, pk_array known, pk_array heights,
                                      const pk_value* left, const pk_value* right, pk_array* result);

typedef uint32_t pk_overlap;
enum {
  PK_OVERLAP_FULL = 0, /* every shift at which the vectors meet */
  PK_OVERLAP_SAME = 1, /* the middle ones, as many as the longer vector has elements */
  PK_OVERLAP_VALID = 2 /* those at which one covers the other */
};

/* Of two vectors, by direct sums. A correlation takes the conjugate of `second`, and does not reverse it. */
PK_API pk_status pk_array_convolve(pk_queue queue, pk_array first, pk_array second, pk_overlap overlap,
                                   pk_array* result);
PK_API pk_status pk_array_correlate(pk_queue queue, pk_array first, pk_array second, pk_overlap overlap,
                                    pk_array* result);

/* ---- Products ---- */

/* The sum of products that NumPy's `subscripts` name, such as "ij,jk->ik" or "...ii". Operands are multiplied in pairs,
 * those that shrink the most first. Of one operand with nothing to sum, the result is a view. */
PK_API pk_status pk_array_einsum(pk_queue queue, const char* subscripts, const pk_array* operands, uint32_t count,
                                 pk_array* result);

/* ---- Random numbers ---- */

/* A vector of `count` numbers below `population`, as int64. Unless `repeats`, they all differ, so that a `count` of
 * `population` gives a permutation. `weights` is null, or a vector to which the numbers' chances are proportional; it
 * then waits for their check. */
PK_API pk_status pk_array_random_choice(pk_queue queue, pk_generator* generator, int64_t population, int64_t count,
                                        pk_array weights, uint32_t repeats, pk_array* result);

#ifdef __cplusplus
}
#endif

#endif
