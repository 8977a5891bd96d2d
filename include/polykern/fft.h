/* Discrete Fourier transforms of arrays. C99. The rules at the top of array.h hold here too, and results follow NumPy.
 */
#ifndef POLYKERN_FFT_H
#define POLYKERN_FFT_H

#include <polykern/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A forward transform sums x[j] * exp(-2 pi i j k / n), and an inverse one has the other sign. Where one side is real,
 * the other is Hermitian, and holds only n / 2 + 1 elements along the last of the transformed axes. */
typedef uint32_t pk_fft_transform;
enum {
  PK_FFT_FORWARD = 0,           /* fft */
  PK_FFT_INVERSE = 1,           /* ifft */
  PK_FFT_FORWARD_FROM_REAL = 2, /* rfft */
  PK_FFT_INVERSE_TO_REAL = 3,   /* irfft */
  PK_FFT_FORWARD_TO_REAL = 4,   /* hfft */
  PK_FFT_INVERSE_FROM_REAL = 5  /* ihfft */
};

/* What is divided by the product of the lengths. */
typedef uint32_t pk_fft_norm;
enum {
  PK_FFT_NORM_BACKWARD = 0, /* inverse transforms */
  PK_FFT_NORM_ORTHO = 1,    /* both directions, by its square root */
  PK_FFT_NORM_FORWARD = 2   /* forward transforms */
};

typedef struct pk_fft_options {
  uint64_t struct_size;
  const int32_t* axes; /* null means the last `axis_count` axes, or all if that is 0 */

  /* Each axis's n, to which the input is cut, or padded with zeros. -1 is the input's length along the axis, and so is
   * each where this is null; but null makes the last 2 * (length - 1) in a transform to real numbers. */
  const int64_t* lengths;
  uint32_t axis_count;
  pk_fft_norm norm;
} pk_fft_options;

/* Any lengths and strides. `options` may be null. The result has the input's precision: single for 16-bit floats, and
 * the device's default for bools and integers. With the input itself as `into`, a complex transform runs in place. */
PK_API pk_status pk_array_fft(pk_queue queue, pk_fft_transform transform, pk_array array, const pk_fft_options* options,
                              pk_array into, pk_array* result);

/* The frequency of each element of a transform of `length` samples that lie `spacing` apart. With `from_real`, only
 * the first length / 2 + 1, none of them negative. `dtype` is a real float type. */
PK_API pk_status pk_array_fft_frequencies(pk_queue queue, pk_dtype dtype, int64_t length, double spacing,
                                          uint32_t from_real, pk_array* result);

/* Moves frequency 0 from the start of each axis to its middle, or with `inverse` back. Null `axes` means all. */
PK_API pk_status pk_array_fft_shift(pk_queue queue, pk_array array, const int32_t* axes, uint32_t count,
                                    uint32_t inverse, pk_array* result);

#ifdef __cplusplus
}
#endif

#endif
