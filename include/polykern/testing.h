/* Polykern's kit for testing device code: comparisons, flattening and checks of derivatives. C99.
 * The rules at the top of polykern.h hold here too.
 *
 * - A test that fails gives PK_ERROR_MISMATCH, with a message that says where and by how much.
 * - These functions wait for the device. They move whole arrays, and never write to the caller's.
 * - Positions are row-major and start at 0. */
#ifndef POLYKERN_TESTING_H
#define POLYKERN_TESTING_H

#include <polykern/array.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pk_layout_t* pk_layout;

/* ---- Comparing values ---- */

enum { PK_TOLERANCE_RELATIVE = 1 << 0, PK_TOLERANCE_ABSOLUTE = 1 << 1 };

/* Frozen. Two floats agree within absolute + relative * |expected|. A member that `given` does not name is chosen to
 * suit the type, so zeros mean the defaults. Without an absolute tolerance, a comparison holds each element to its own
 * size, unless the elements next to it in size show rounding errors as large as its difference. */
typedef struct pk_tolerance {
  uint64_t given; /* PK_TOLERANCE_* */
  double relative;
  double absolute;
} pk_tolerance;

/* Frozen. */
typedef struct pk_difference {
  int64_t position;
  pk_value expected;
  pk_value actual;
} pk_difference;

typedef struct pk_comparison {
  uint64_t struct_size;
  int64_t difference_count; /* of the elements that don't agree */
  pk_difference first;
  pk_difference worst;    /* the furthest outside its tolerance */
  pk_tolerance tolerance; /* the one that was used */
} pk_comparison;

/* Compares two arrays of one shape, or numbers. The arrays may be of different devices and types. Integers must be
 * equal; NaN agrees only with NaN, and an infinity only with itself. `name`, which the message starts with, `tolerance`
 * and `comparison` may be null. `comparison` is filled in for PK_ERROR_MISMATCH too. */
PK_API pk_status pk_compare_values(const char* name, const pk_value* expected, const pk_value* actual,
                                   const pk_tolerance* tolerance, pk_comparison* comparison);

/* ---- Flattening: arrays and numbers as one real vector ---- */

/* Takes a snapshot of `values`, whose arrays are of `queue`'s device. The vector has each float once, in order, and the
 * two parts of a complex number side by side. Integers and bools are kept in the layout. An element that several
 * arrays share counts once. */
PK_API pk_status pk_layout_create(pk_queue queue, const pk_value* values, uint32_t count, pk_layout* layout);
PK_API pk_status pk_layout_get_length(pk_layout layout, uint64_t* length);

/* Writes the snapshot's vector. `length` is the layout's. */
PK_API pk_status pk_layout_flatten(pk_layout layout, double* vector, uint64_t length);

/* Fills `values` with new arrays and numbers of the first ones' types and shapes, rounded from `vector`. They share
 * memory as the first ones did, and are row-major otherwise. Release each array. `queue` may be of any device. */
PK_API pk_status pk_layout_rebuild(pk_queue queue, pk_layout layout, const double* vector, uint64_t length,
                                   pk_value* values, uint32_t count);
PK_API pk_status pk_layout_release(pk_layout layout);

/* ---- Functions under test ---- */

enum {
  PK_TEST_CONSTANT = 1 << 0, /* held fixed, and no output even if the function writes to it */
  PK_TEST_WRITTEN = 1 << 1   /* an output, also where the function leaves its values as they were */
};

/* Frozen. */
typedef struct pk_test_arg {
  pk_value value;   /* an array or a number */
  const char* name; /* for messages; null gives "argument 0" and so on */
  uint64_t flags;   /* PK_TEST_* */
} pk_test_arg;

/* All of it lasts for one call. Its arrays are new each time, share memory as the arguments do, and may be written to.
 * The kit releases them. */
typedef struct pk_test_call {
  uint64_t struct_size;
  pk_queue queue;
  const pk_value* args;
  const pk_value* tangents;   /* for a forward rule: one for each argument, with zeros for constants and integers */
  const pk_value* cotangents; /* for a reverse rule: one for each output */
  const pk_value* gradients;  /* with PK_CHECK_ACCUMULATE: one for each argument, to add to */
  const uint32_t* written;    /* for a rule: the arguments that are the last outputs */
  uint32_t arg_count;
  uint32_t output_count; /* for a rule */
  uint32_t written_count;
  uint32_t reserved;
} pk_test_call;

/* Runs on the thread that started the test, and may call the library. */
typedef pk_status (*pk_test_callback)(void* user_data, const pk_test_call* call);

/* Adds one to the results of a call that is running, and reads it at once. An array is of the queue's device. From a
 * rule, PK_VALUE_NONE stands for zeros. `name` is for messages; null gives "output 0" and so on. */
PK_API pk_status pk_test_return(const pk_test_call* call, const char* name, const pk_value* value);

/* ---- Comparing devices ---- */

/* `device` is a selector, such as "cuda:0". `status` is PK_OK where it agrees with the CPU. */
typedef void (*pk_compare_callback)(void* user_data, const char* device, pk_status status);

typedef struct pk_compare_options {
  uint64_t struct_size;
  pk_tolerance tolerance;
  const char* const* devices; /* selectors; with none, every usable device but the CPU */
  uint64_t device_count;
  pk_compare_callback report; /* called for each of those, or null */
  void* report_user_data;
} pk_compare_options;

/* Calls `function` on the CPU and then on each device, with copies of `args`, which may be of any device. Compares its
 * results, and its arguments afterwards. A device that was not named, and lacks a feature (PK_ERROR_UNSUPPORTED), is
 * left out. Where no device remains, the status is PK_ERROR_INCONCLUSIVE. An error comes before a mismatch.
 * Where a small element's difference could be the rounding of large terms, `function` is called four more times on the
 * CPU, with the floats of `args` changed in their last place, to see whether that moves the element as far. */
PK_API pk_status pk_compare_devices(pk_test_callback function, void* user_data, const pk_test_arg* args, uint32_t count,
                                    const pk_compare_options* options);

/* ---- Checking derivatives by five-point central differences ----
 *
 * The outputs of `function` are what it returns, and then each float argument that it writes to and does not return.
 * A complex number counts as two real ones, so the reverse rule of w * z gives z the gradient conj(w) * cotangent.
 *
 * PK_OK means that an error in any one element's derivative would have shown, if it is 0.01% in float64, 5% in float32
 * or 50% in the 16-bit types, or twice the given tolerance if that is more. The share is of that derivative, or of a
 * quarter of the argument's median one if that is larger. Otherwise the status is PK_ERROR_INCONCLUSIVE. At a kink, any
 * slope between the two sides passes.
 *
 * Where `function` fails at a nearby point with PK_ERROR_INVALID_ARGUMENT, PK_ERROR_OUT_OF_RANGE or
 * PK_ERROR_KERNEL_FAULT, that point counts as outside its domain. Any other failure of a callback ends the check, and
 * is its status. */

enum {
  PK_CHECK_ACCUMULATE = 1 << 0 /* the reverse rule adds to `gradients` */
};

typedef struct pk_check_options {
  uint64_t struct_size;
  uint64_t flags;         /* PK_CHECK_* */
  uint64_t seed;          /* of the random directions */
  pk_tolerance tolerance; /* of a derivative, beyond the estimated error of the differences */
} pk_check_options;

/* `jvp` returns a tangent for each output. It may leave out those of the written arguments, and write them to
 * `tangents` instead. `options` may be null. */
PK_API pk_status pk_check_forward(pk_queue queue, pk_test_callback function, pk_test_callback jvp, void* user_data,
                                  const pk_test_arg* args, uint32_t count, const pk_check_options* options);

/* `vjp` returns a gradient for each argument, and the kit adds up those of arguments that share memory. PK_VALUE_NONE
 * for a number leaves it unchecked. With PK_CHECK_ACCUMULATE, `vjp` adds to `gradients` and need return nothing; a
 * gradient that it does return is the new total. */
PK_API pk_status pk_check_reverse(pk_queue queue, pk_test_callback function, pk_test_callback vjp, void* user_data,
                                  const pk_test_arg* args, uint32_t count, const pk_check_options* options);

#ifdef __cplusplus
}
#endif

#endif
