/* Polykern's arrays: views, maps, reductions, scans, sorts, random numbers and matrix products. C99.
 * The rules at the top of polykern.h hold here too, and results follow NumPy.
 *
 * - An array is a handle to a view of a buffer. Release every array that a function hands you.
 * - A function that takes a queue enqueues its work there, and waits only where it says so. It compiles its
 *   kernel on first use, and so needs the compiler.
 * - With `into` null, a function makes a new row-major array in `*result`. Otherwise it writes to `into`, and
 *   `result` may be null. `into` has the result's shape, and a type of the same kind or a higher one (bool,
 *   unsigned, signed, float, complex). It may overlap the inputs: the result is what a copy of them would give.
 *   Where its own elements overlap, the last in row-major order stays.
 * - Axes and indices may be negative, to count from the end. Strides are in bytes.
 * - A bad shape is PK_ERROR_INVALID_ARGUMENT, a bad type PK_ERROR_INVALID_TYPE, and a bad index or axis, or a
 *   number that its type can't hold, PK_ERROR_OUT_OF_RANGE. */
#ifndef POLYKERN_ARRAY_H
#define POLYKERN_ARRAY_H

#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pk_array_t* pk_array;

enum { PK_MAX_RANK = 32 };

/* As an axis: all elements, in row-major order. */
enum { PK_AXIS_FLAT = INT32_MIN };

/* ---- Element types ---- */

typedef uint32_t pk_dtype;
enum {
  PK_DTYPE_AUTO = 0, /* chosen from the operands */
  PK_DTYPE_BOOL = 1,
  PK_DTYPE_INT8 = 2,
  PK_DTYPE_INT16 = 3,
  PK_DTYPE_INT32 = 4,
  PK_DTYPE_INT64 = 5,
  PK_DTYPE_UINT8 = 6,
  PK_DTYPE_UINT16 = 7,
  PK_DTYPE_UINT32 = 8,
  PK_DTYPE_UINT64 = 9,
  PK_DTYPE_FLOAT16 = 10,
  PK_DTYPE_BFLOAT16 = 11,
  PK_DTYPE_FLOAT32 = 12,
  PK_DTYPE_FLOAT64 = 13,
  PK_DTYPE_COMPLEX64 = 14,
  PK_DTYPE_COMPLEX128 = 15,
  PK_DTYPE_DEDUCED = 256 /* chosen from an expression's value: see pk_expression */
};

enum {
  PK_VALUE_NONE = 0,
  PK_VALUE_BOOL = 1,
  PK_VALUE_UINT = 2,
  PK_VALUE_INT = 3,
  PK_VALUE_FLOAT = 4,
  PK_VALUE_COMPLEX = 5,
  PK_VALUE_ARRAY = 6,
  PK_VALUE_BIG_INT = 7 /* see pk_value_big_int */
};

typedef struct pk_dtype_info {
  uint64_t struct_size;
  const char* name; /* "float32" */
  uint32_t kind;    /* PK_VALUE_BOOL to PK_VALUE_COMPLEX */
  uint32_t size;
  pk_dtype real; /* of a complex type's parts; else the type itself */
  uint32_t reserved;
  int64_t integer_min; /* of bool and the integers */
  uint64_t integer_max;
  double float_max; /* of the floats, and of a complex type's parts */
  double epsilon;
  double smallest_normal;
} pk_dtype_info;

PK_API pk_status pk_dtype_get_info(pk_dtype dtype, pk_dtype_info* info);
PK_API pk_status pk_dtype_from_name(const char* name, pk_dtype* dtype);

/* ---- Values: an array or a number ---- */

/* Frozen plain data, which a binding may fill in itself. A number with no `dtype` is weak, as Python's are: it takes
 * the type of the other operands where its kind allows. Otherwise it is bool, int64, or the device's default float or
 * complex type, which has doubles only where the device does. */
typedef struct pk_value {
  uint32_t kind;   /* PK_VALUE_* */
  pk_dtype dtype;  /* of a number, or PK_DTYPE_AUTO */
  pk_array array;  /* borrowed */
  int64_t integer; /* a bool, a signed integer, or an unsigned one's bits */
  double real;
  double imag;
} pk_value;

PK_API pk_value pk_value_array(pk_array array);
PK_API pk_value pk_value_bool(uint32_t value);
PK_API pk_value pk_value_int(int64_t value);
PK_API pk_value pk_value_uint(uint64_t value);
PK_API pk_value pk_value_float(double value);
PK_API pk_value pk_value_complex(double real, double imag);

/* An integer that neither int64 nor uint64 holds. `nearest`, kept in `real`, is the nearest double, or an infinity past
 * their range. `side`, kept in `integer`, is the sign of the integer less `nearest`. Comparisons, clipping and searches
 * in arrays of integers are exact. A float type takes it, rounded once, unless `nearest` is infinite. */
PK_API pk_value pk_value_big_int(double nearest, int32_t side);

/* The type that an operation on `values` computes in. A number with a `dtype` stands for that type. With `queue` null,
 * doubles count as available. */
PK_API pk_status pk_result_type(pk_queue queue, const pk_value* values, uint32_t count, pk_dtype* dtype);

/* ---- Values as the arguments of your own kernels ---- */

/* Sets args[i] from values[i], for the kernel's parameter i, and leaves it as it is where that is PK_VALUE_NONE.
 * - A number becomes its parameter's type, which must hold it: no float becomes an integer, and nothing wraps or
 *   overflows. A native image states no types, so its numbers need a `dtype`.
 * - An array goes to a pointer or a slice. It is contiguous, and not read-only unless the elements are const. They
 *   are of its type, or void, or vectors or structs of its type alone. Any struct also takes uint8, as raw bytes.
 * The arguments borrow the arrays, and may keep bytes in `args` and `values`: move neither until they are used. */
PK_API pk_status pk_args_from_values(pk_kernel kernel, pk_value* values, uint32_t count, pk_arg* args);

/* pk_launch with such arguments. `args`, which may be null, is read only where a value is PK_VALUE_NONE. */
PK_API pk_status pk_launch_values(pk_queue queue, pk_kernel kernel, const pk_launch_config* config,
                                  const pk_value* values, const pk_arg* args, uint32_t count);

/* Writes `value` by the same rules as the type->size bytes of a `type`, such as a struct's field. An array gives its
 * address, as pk_buffer_get_address does: keep it alive, and order its use between queues yourself. */
PK_API pk_status pk_value_to_bytes(const pk_value* value, const pk_type* type, void* bytes);

/* A __device__ or __constant__ variable as an array: `float table[4][8]` has the shape [4, 8]. A vector or struct adds
 * an axis of its one type of number, or else of uint8. */
PK_API pk_status pk_module_get_array(pk_module module, const char* name, pk_array* array);

/* ---- Long waits ---- */

/* As pk_thread_set_wait_callback, but for this header's functions on `queue`, from any thread. Null removes it. */
PK_API pk_status pk_array_set_wait_callback(pk_queue queue, pk_wait_callback callback, void* user_data);

/* ---- Making and reading arrays ---- */

typedef struct pk_array_info {
  uint64_t struct_size;
  pk_dtype dtype;
  uint32_t rank;
  int64_t size;         /* in elements */
  const int64_t* shape; /* these two live until the array is released */
  const int64_t* strides;
  uint32_t contiguous; /* row-major, without gaps */
  uint32_t read_only;  /* by pk_array_read_only, or since it is broadcast */
} pk_array_info;

PK_API pk_status pk_array_get_info(pk_array array, pk_array_info* info);
PK_API pk_status pk_array_release(pk_array array);

/* A new handle to the buffer under `array`, and the offset in it of the element at index 0 on every axis. */
PK_API pk_status pk_array_get_buffer(pk_array array, pk_buffer* buffer, uint64_t* offset);

/* An array over `buffer`, whose memory it keeps alive. Null `strides` mean row-major. Elements are aligned to their
 * size. */
PK_API pk_status pk_array_wrap(pk_buffer buffer, uint64_t offset, pk_dtype dtype, const int64_t* shape,
                               const int64_t* strides, uint32_t rank, pk_array* result);

/* The contents are undefined. Here and below, PK_DTYPE_AUTO without operands is the device's default float. */
PK_API pk_status pk_array_create(pk_queue queue, pk_dtype dtype, const int64_t* shape, uint32_t rank, pk_array* result);
PK_API pk_status pk_array_full(pk_queue queue, pk_dtype dtype, const int64_t* shape, uint32_t rank,
                               const pk_value* value, pk_array* result);

/* From `start` up to, but without, `stop`. Null means 0 for `start` and 1 for `step`. */
PK_API pk_status pk_array_arange(pk_queue queue, pk_dtype dtype, const pk_value* start, const pk_value* stop,
                                 const pk_value* step, pk_array* result);
PK_API pk_status pk_array_linspace(pk_queue queue, pk_dtype dtype, const pk_value* start, const pk_value* stop,
                                   int64_t count, uint32_t with_stop, pk_array* result);

/* Ones on the diagonal that starts in column `diagonal`. */
PK_API pk_status pk_array_eye(pk_queue queue, pk_dtype dtype, int64_t rows, int64_t columns, int64_t diagonal,
                              pk_array* result);

/* These take host memory of the array's type and shape, with `host_strides`, or row-major where that is null.
 * `host` may be reused on return; pk_array_read waits. */
PK_API pk_status pk_array_from_host(pk_queue queue, pk_dtype dtype, const int64_t* shape, uint32_t rank,
                                    const void* host, const int64_t* host_strides, pk_array* result);
PK_API pk_status pk_array_write(pk_queue queue, pk_array array, const void* host, const int64_t* host_strides);
PK_API pk_status pk_array_read(pk_queue queue, pk_array array, void* host, const int64_t* host_strides);

/* Waits, and reads the element at row-major `position`. */
PK_API pk_status pk_array_read_element(pk_queue queue, pk_array array, int64_t position, pk_value* value);

/* ---- Views: these copy nothing ---- */

enum {
  PK_INDEX_INTEGER = 1, /* `start` */
  PK_INDEX_SLICE = 2,
  PK_INDEX_NEW_AXIS = 3,
  PK_INDEX_ELLIPSIS = 4,
  PK_INDEX_ARRAY = 5 /* of integers, or a mask; for pk_array_get and pk_array_set */
};

/* Frozen. A slice's ends are clipped to the axis, as in Python, so INT64_MIN and INT64_MAX stand for open ends: they
 * are `start` and `stop` with a positive step, and `stop` and `start` with a negative one. */
typedef struct pk_index {
  uint32_t kind; /* PK_INDEX_* */
  uint32_t reserved;
  int64_t start;
  int64_t stop;
  int64_t step;
  pk_array array; /* borrowed */
} pk_index;

/* NumPy's basic indexing. With no indices, a second handle to the same view. */
PK_API pk_status pk_array_index(pk_array array, const pk_index* indices, uint32_t count, pk_array* view);
PK_API pk_status pk_array_slice(pk_array array, int32_t axis, int64_t start, int64_t stop, int64_t step,
                                pk_array* view);

/* Axis i of the view is axes[i]. Null `axes` reverse the order. */
PK_API pk_status pk_array_transpose(pk_array array, const int32_t* axes, uint32_t count, pk_array* view);
PK_API pk_status pk_array_move_axes(pk_array array, const int32_t* from, const int32_t* to, uint32_t count,
                                    pk_array* view);

/* Reverses the order along `axes`; null means all. Assign the view to its array to reverse in place. */
PK_API pk_status pk_array_flip(pk_array array, const int32_t* axes, uint32_t count, pk_array* view);

/* Adds axes of length 1 at those places of the view; or drops them, with null for all. */
PK_API pk_status pk_array_expand(pk_array array, const int32_t* axes, uint32_t count, pk_array* view);
PK_API pk_status pk_array_squeeze(pk_array array, const int32_t* axes, uint32_t count, pk_array* view);
PK_API pk_status pk_array_broadcast(pk_array array, const int64_t* shape, uint32_t rank, pk_array* view);

/* Fills `views` with `count` arrays of one shape. */
PK_API pk_status pk_array_broadcast_together(const pk_array* arrays, uint32_t count, pk_array* views);

/* Fills `views` with `count` grids from as many vectors, of which vector i runs along axis i. With `cartesian`, the
 * first two change places. */
PK_API pk_status pk_array_meshgrid(const pk_array* vectors, uint32_t count, uint32_t cartesian, pk_array* views);

/* No function here writes to this view, or to the views that are made of it. Its buffer has no such guard. */
PK_API pk_status pk_array_read_only(pk_array array, pk_array* view);

/* The same bytes as another type. Where the sizes differ, the last axis is contiguous and changes its length. */
PK_API pk_status pk_array_reinterpret(pk_array array, pk_dtype dtype, pk_array* view);

enum { PK_COPY_IF_NEEDED = 0, PK_COPY_NEVER = 1, PK_COPY_ALWAYS = 2 };

/* One length may be -1. `queue` is used only for a copy, and may be null with PK_COPY_NEVER. */
PK_API pk_status pk_array_reshape(pk_queue queue, pk_array array, const int64_t* shape, uint32_t rank, uint32_t copy,
                                  pk_array* result);

/* Whether the ranges of bytes that the two span have any in common. */
PK_API pk_status pk_array_may_overlap(pk_array first, pk_array second, uint32_t* overlap);

/* ---- Copies ---- */

/* A row-major copy, converted unless `dtype` is PK_DTYPE_AUTO. `array` may be of another device.
 * Elements convert alike in every function and on every backend. An integer wraps into a narrower one. A float becomes
 * an integer by truncation: past the type's range it gives the nearer end, and a NaN gives 0. A float type gets its
 * nearest value. */
PK_API pk_status pk_array_copy(pk_queue queue, pk_array array, pk_dtype dtype, pk_array* result);

/* Broadcasts `value` to `array` and converts it. A number fills the array. */
PK_API pk_status pk_array_assign(pk_queue queue, pk_array array, const pk_value* value);

/* Along an axis that the arrays have, or PK_AXIS_FLAT; and along a new one. */
PK_API pk_status pk_array_concatenate(pk_queue queue, const pk_array* arrays, uint32_t count, int32_t axis,
                                      pk_array* result);
PK_API pk_status pk_array_stack(pk_queue queue, const pk_array* arrays, uint32_t count, int32_t axis, pk_array* result);

/* Moves elements forward by shifts[i] along axes[i], which may be PK_AXIS_FLAT. */
PK_API pk_status pk_array_roll(pk_queue queue, pk_array array, const int64_t* shifts, const int32_t* axes,
                               uint32_t count, pk_array* result);
PK_API pk_status pk_array_tile(pk_queue queue, pk_array array, const int64_t* repeats, uint32_t count,
                               pk_array* result);

/* Repeats each element along `axis`, or PK_AXIS_FLAT. With an array of counts, it waits. */
PK_API pk_status pk_array_repeat(pk_queue queue, pk_array array, const pk_value* repeats, int32_t axis,
                                 pk_array* result);

/* Keeps each matrix's elements on and above `diagonal` where `upper` is set, else on and below it. The rest are 0. */
PK_API pk_status pk_array_triangle(pk_queue queue, pk_array array, uint32_t upper, int64_t diagonal, pk_array* result);

/* ---- Elementwise functions ---- */

/* Those of the Python array API standard, by its names. Operands are broadcast and promoted. */
typedef uint32_t pk_function;
/* clang-format off */
enum {
  /* One operand */
  PK_FUNCTION_ABS = 0, PK_FUNCTION_ACOS, PK_FUNCTION_ACOSH, PK_FUNCTION_ASIN, PK_FUNCTION_ASINH, PK_FUNCTION_ATAN,
  PK_FUNCTION_ATANH, PK_FUNCTION_BITWISE_INVERT, PK_FUNCTION_CEIL, PK_FUNCTION_CONJ, PK_FUNCTION_COS, PK_FUNCTION_COSH,
  PK_FUNCTION_EXP, PK_FUNCTION_EXPM1, PK_FUNCTION_FLOOR, PK_FUNCTION_IMAG, PK_FUNCTION_ISFINITE, PK_FUNCTION_ISINF,
  PK_FUNCTION_ISNAN, PK_FUNCTION_LOG, PK_FUNCTION_LOG10, PK_FUNCTION_LOG1P, PK_FUNCTION_LOG2, PK_FUNCTION_LOGICAL_NOT,
  PK_FUNCTION_NEGATIVE, PK_FUNCTION_POSITIVE, PK_FUNCTION_REAL, PK_FUNCTION_RECIPROCAL, PK_FUNCTION_ROUND,
  PK_FUNCTION_SIGN, PK_FUNCTION_SIGNBIT, PK_FUNCTION_SIN, PK_FUNCTION_SINH, PK_FUNCTION_SQRT, PK_FUNCTION_SQUARE,
  PK_FUNCTION_TAN, PK_FUNCTION_TANH, PK_FUNCTION_TRUNC,
  /* Two */
  PK_FUNCTION_ADD, PK_FUNCTION_ATAN2, PK_FUNCTION_BITWISE_AND, PK_FUNCTION_BITWISE_LEFT_SHIFT, PK_FUNCTION_BITWISE_OR,
  PK_FUNCTION_BITWISE_RIGHT_SHIFT, PK_FUNCTION_BITWISE_XOR, PK_FUNCTION_COPYSIGN, PK_FUNCTION_DIVIDE, PK_FUNCTION_EQUAL,
  PK_FUNCTION_FLOOR_DIVIDE, PK_FUNCTION_GREATER, PK_FUNCTION_GREATER_EQUAL, PK_FUNCTION_HYPOT, PK_FUNCTION_LESS,
  PK_FUNCTION_LESS_EQUAL, PK_FUNCTION_LOGADDEXP, PK_FUNCTION_LOGICAL_AND, PK_FUNCTION_LOGICAL_OR,
  PK_FUNCTION_LOGICAL_XOR, PK_FUNCTION_MAXIMUM, PK_FUNCTION_MINIMUM, PK_FUNCTION_MULTIPLY, PK_FUNCTION_NEXTAFTER,
  PK_FUNCTION_NOT_EQUAL, PK_FUNCTION_POW, PK_FUNCTION_REMAINDER, PK_FUNCTION_SUBTRACT,
  /* Three. A bound of PK_FUNCTION_CLIP may be PK_VALUE_NONE. */
  PK_FUNCTION_CLIP, PK_FUNCTION_WHERE
};
/* clang-format on */

/* The functions are numbered without gaps: past the last, this gives PK_ERROR_OUT_OF_RANGE. */
PK_API pk_status pk_function_get_info(pk_function function, const char** name, uint32_t* operand_count);

/* PK_FUNCTION_POW of integers refuses negative exponents, and waits for that check on an array of signed ones. */
PK_API pk_status pk_array_apply(pk_queue queue, pk_function function, const pk_value* operands, uint32_t count,
                                pk_array into, pk_array* result);

/* For a language that must let go of a lock before any call that may wait. Does the same if that takes no launch, no
 * wait and no callback, as it usually does once the queue has had the same call on arrays of the same layouts. `result`
 * then gets the new array, or `into` itself. Otherwise it gets null and nothing is done: call pk_array_apply. */
PK_API pk_status pk_array_try_apply(pk_queue queue, pk_function function, const pk_value* operands, uint32_t count,
                                    pk_array into, pk_array* result);

/* Each element less the one before it along `axis`, `order` times over; for bools, whether they differ. `before` and
 * `after`, which may be null, are first joined to the ends. A number there stands for one element of each line. */
PK_API pk_status pk_array_diff(pk_queue queue, pk_array array, int32_t axis, int64_t order, const pk_value* before,
                               const pk_value* after, pk_array* result);

/* A C++ expression over one element of each operand. Where a function takes an array beside it, that array comes first
 * among the operands. New values, lengths and offsets need no new kernel.
 *
 * The value is converted to `dtype`, which may also be one of these:
 * - PK_DTYPE_DEDUCED is the value's own C++ type: bool for "x > 0", and int32 for "x + 1" on uint8. But where the
 *   operands promote to a float or complex type, a float or complex value has that precision, unless it is a double for
 *   another reason than a literal: "0.5 * x" keeps float32, and "double(x) * x" gives float64.
 * - PK_DTYPE_AUTO gives the result the type that it has for the operands' promoted type. If that can't hold the deduced
 *   one, apart from a float's rounding, the function fails with PK_ERROR_INVALID_TYPE.
 * With either, a sort's keys keep their C++ type, and "-x" reverses the order of unsigned numbers too. */
typedef struct pk_expression {
  uint64_t struct_size;
  const char* code;         /* "a * x + sinf(y)" */
  const char* names;        /* "a, x, y"; null: "x, y, z, w", as far as needed */
  const char* preamble;     /* declarations that `code` uses, or null */
  const pk_value* operands; /* broadcast together */
  uint32_t operand_count;
  pk_dtype dtype;
} pk_expression;

/* Evaluates `expression` in one pass. With `into`, the operands are broadcast to it and the value gets its type. Only
 * with a `dtype` of its own does a float go into integers, or a complex number into real ones. */
PK_API pk_status pk_array_map(pk_queue queue, const pk_expression* expression, pk_array into, pk_array* result);

/* ---- Reductions and scans ---- */

typedef uint32_t pk_reduction;
enum {
  PK_REDUCE_SUM = 0, /* sums and products of small integers have 64 bits */
  PK_REDUCE_PRODUCT = 1,
  PK_REDUCE_MIN = 2,
  PK_REDUCE_MAX = 3,
  PK_REDUCE_AND = 4, /* bit by bit */
  PK_REDUCE_OR = 5,
  PK_REDUCE_XOR = 6,
  PK_REDUCE_ANY = 7,
  PK_REDUCE_ALL = 8,
  PK_REDUCE_COUNT = 9, /* of the elements that are not zero */
  PK_REDUCE_CUSTOM = 10,
  /* Not for scans */
  PK_REDUCE_MEAN = 11,
  PK_REDUCE_VARIANCE = 12,
  PK_REDUCE_DEVIATION = 13,
  PK_REDUCE_ARGMIN = 14, /* the first such position, row-major over the reduced axes */
  PK_REDUCE_ARGMAX = 15
};

enum {
  PK_REDUCE_KEEP_AXES = 1 << 0, /* reduced axes stay, with length 1 */
  PK_SCAN_EXCLUSIVE = 1 << 1,   /* each result leaves out its own element */
  PK_SCAN_BOTH_ENDS = 1 << 2    /* exclusive, and the total follows: the axis grows by one */
};

typedef struct pk_reduce_options {
  uint64_t struct_size;
  uint64_t flags;
  const int32_t* axes; /* of a reduction; null means all */
  uint32_t axis_count;
  pk_dtype dtype;           /* what the elements are converted to first, and the result's type */
  const pk_expression* map; /* applied to the elements on the way, or null */
  pk_value initial;         /* a number that is folded in once, on the left; or PK_VALUE_NONE */
  double correction;        /* a variance divides by the count minus this */

  /* For PK_REDUCE_CUSTOM: an associative expression in `a` and `b`, which need not commute; its identity element;
   * and declarations that it uses, or null. PK_DTYPE_DEDUCED, in `dtype` or in `map`, goes by this one's value. */
  const char* combine;
  pk_value identity;
  const char* preamble;
} pk_reduce_options;

/* `options` may be null. Results have the same bits on every run on one device. */
PK_API pk_status pk_array_reduce(pk_queue queue, pk_reduction reduction, pk_array array,
                                 const pk_reduce_options* options, pk_array into, pk_array* result);

/* PK_REDUCE_ARGMIN or PK_REDUCE_ARGMAX, with the values as well. */
PK_API pk_status pk_array_find_extreme(pk_queue queue, pk_reduction reduction, pk_array array,
                                       const pk_reduce_options* options, pk_array* values, pk_array* positions);

/* Reduces over all axes and waits, which is quicker than reading a reduced array. For PK_REDUCE_ARGMIN and
 * PK_REDUCE_ARGMAX, `value` is the extreme and `position` its place; otherwise `position` may be null. */
PK_API pk_status pk_array_reduce_to_host(pk_queue queue, pk_reduction reduction, pk_array array,
                                         const pk_reduce_options* options, pk_value* value, int64_t* position);

/* The running reduction along `axis`, or PK_AXIS_FLAT. */
PK_API pk_status pk_array_scan(pk_queue queue, pk_reduction reduction, pk_array array, int32_t axis,
                               const pk_reduce_options* options, pk_array into, pk_array* result);

/* ---- Sorting: stable, with NaN as the largest ---- */

enum {
  PK_SORT_DESCENDING = 1 << 0,
  PK_SORT_SIGNED_ZEROS = 1 << 1 /* -0 is less than +0, as in Julia */
};

typedef struct pk_sort_options {
  uint64_t struct_size;
  uint64_t flags;           /* PK_SORT_* */
  const pk_expression* key; /* order by this function of the elements, or null */
} pk_sort_options;

/* `axis` may be PK_AXIS_FLAT, and `options` null. */
PK_API pk_status pk_array_sort(pk_queue queue, pk_array array, int32_t axis, const pk_sort_options* options,
                               pk_array into, pk_array* result);
PK_API pk_status pk_array_argsort(pk_queue queue, pk_array array, int32_t axis, const pk_sort_options* options,
                                  pk_array* positions);

/* Orders `values` as `keys`, of the same shape, are sorted. `sorted_keys` may be null. */
PK_API pk_status pk_array_sort_by_key(pk_queue queue, pk_array keys, pk_array values, int32_t axis,
                                      const pk_sort_options* options, pk_array* sorted_keys, pk_array* sorted_values);

/* Where each of `values` would go in the ascending vector `sorted`: before its equals, or with `right` after them.
 * `sorter` is null, or the positions that put the vector in that order; it then waits for their check. */
PK_API pk_status pk_array_search_sorted(pk_queue queue, pk_array sorted, const pk_value* values, uint32_t right,
                                        pk_array sorter, pk_array* positions);

/* ---- Sets: the two zeros are equal, and a NaN equals nothing ---- */

/* Waits. Each output may be null: the distinct elements, ascending; the row-major position of each one's first
 * occurrence; in the array's shape, each element's place among them; and how often each occurs. */
PK_API pk_status pk_array_unique(pk_queue queue, pk_array array, pk_array* values, pk_array* positions,
                                 pk_array* inverse, pk_array* counts);

/* Whether each of `values` equals one of `set`, which has any shape; with `invert`, whether it equals none. */
PK_API pk_status pk_array_isin(pk_queue queue, const pk_value* values, const pk_value* set, uint32_t invert,
                               pk_array* result);

/* ---- Finding and picking: these wait, for a count or for the check of the indices ---- */

/* The row-major positions, ascending, at which `predicate` holds; with null, at which the element is not zero. */
PK_API pk_status pk_array_find_all(pk_queue queue, pk_array array, const pk_expression* predicate, pk_array* positions);

/* The first such position, or -1. */
PK_API pk_status pk_array_find_first(pk_queue queue, pk_array array, const pk_expression* predicate, int64_t* position);

/* Fills `indices` with one vector for each axis: the places of the elements that are not zero. */
PK_API pk_status pk_array_nonzero(pk_queue queue, pk_array array, pk_array* indices, uint32_t count);

/* A vector of the elements for which `predicate` holds. */
PK_API pk_status pk_array_select(pk_queue queue, pk_array array, const pk_expression* predicate, pk_array* result);

/* Sets those elements to `value`, which is broadcast to the array. It does not wait. */
PK_API pk_status pk_array_assign_where(pk_queue queue, pk_array array, const pk_expression* predicate,
                                       const pk_value* value);

/* array[indices] and array[indices] = value, as in NumPy, with masks and arrays of integers too. Without those, they
 * don't wait, and pk_array_get gives a view. After a bad index nothing has been written. Of several writes to one
 * element, the last in row-major order stays. */
PK_API pk_status pk_array_get(pk_queue queue, pk_array array, const pk_index* indices, uint32_t count,
                              pk_array* result);
PK_API pk_status pk_array_set(pk_queue queue, pk_array array, const pk_index* indices, uint32_t count,
                              const pk_value* value);

/* pk_array_set for indices that name no element twice, which spares it the search for the last write. */
PK_API pk_status pk_array_set_distinct(pk_queue queue, pk_array array, const pk_index* indices, uint32_t count,
                                       const pk_value* value);

/* Gathers along `axis`, or PK_AXIS_FLAT. In the second, `indices` has the array's rank and picks within each line. */
PK_API pk_status pk_array_take(pk_queue queue, pk_array array, pk_array indices, int32_t axis, pk_array* result);
PK_API pk_status pk_array_take_along(pk_queue queue, pk_array array, pk_array indices, int32_t axis, pk_array* result);

/* ---- Random numbers ---- */

/* Frozen. Start it as {seed, 0}. Each call moves `position` past what it drew, so give each thread its own. The
 * numbers depend on these two, the type and the element's row-major position alone. */
typedef struct pk_generator {
  uint64_t seed;
  uint64_t position;
} pk_generator;

/* These fill `array`. Floats in [0, 1); floats of mean 0 and variance 1; integers from `low` to `high`, both included,
 * with null for the ends of the type's range. */
PK_API pk_status pk_array_random_uniform(pk_queue queue, pk_generator* generator, pk_array array);
PK_API pk_status pk_array_random_normal(pk_queue queue, pk_generator* generator, pk_array array);
PK_API pk_status pk_array_random_integers(pk_queue queue, pk_generator* generator, const pk_value* low,
                                          const pk_value* high, pk_array array);

/* ---- Products ---- */

/* Of the last two axes, with the others broadcast. A vector counts as a row on the left and a column on the right. */
PK_API pk_status pk_array_matmul(pk_queue queue, pk_array left, pk_array right, pk_array into, pk_array* result);

/* Sums the products over left_axes[i] paired with right_axes[i]. */
PK_API pk_status pk_array_tensordot(pk_queue queue, pk_array left, pk_array right, const int32_t* left_axes,
                                    const int32_t* right_axes, uint32_t count, pk_array* result);

/* Sums conj(left) * right along `axis` of the broadcast shape. */
PK_API pk_status pk_array_vecdot(pk_queue queue, pk_array left, pk_array right, int32_t axis, pk_array* result);

#ifdef __cplusplus
}
#endif

#endif
